"""Every answer about an invented project agrees with its files, and so with every other answer."""

import os

import pytest

from indexer import Index

from ..support import everything
from .simulation import Project

SEEDS = range(int(os.environ.get("COMMITDEX_TEST_SEEDS", 2)))


@pytest.fixture(scope="module", params=[(seed, traceless) for seed in SEEDS for traceless in (False, True)], ids=str)
def invented(request, tmp_path_factory, new_location):
    seed, traceless = request.param
    project, index = (
        Project(tmp_path_factory.mktemp("invented") / "bicycle", seed, traceless=traceless),
        Index(new_location()),
    )
    index.add(project.repo.path)
    return project, index


def first_releases(project, edits):
    """Of each line that has the edits, leaving out one that inherits them from the line before."""
    firsts = [
        next((tag for tag, ref in project.refs.items() if tag.startswith(f"v1.{minor}.") and ref.has(edits)), None)
        for minor in range(len(project.lines))
    ]
    opens = [False, *(bool(tag and tag.endswith(".0")) for tag in firsts)]
    return [tag for minor, tag in enumerate(firsts) if tag and not (opens[minor] and opens[minor + 1])]


def test_every_asker_gives_the_same_state(invented):
    project, index = invented
    asked = " OR ".join(f"hash:{change.hash}" for change in project.changes)
    for turn, (name, ref) in enumerate(project.refs.items()):
        hits = index.search(asked, version=name, limit=0, fold=False)["hits"]
        marks = {hit["hash"]: hit["state"] for hit in hits}
        included = {record["hash"] for record in everything(index, f"included:{name}").values()}
        for number, change in enumerate(project.changes):
            state = marks[change.hash]
            assert state in ("present", "reverted", "absent"), (change, name)
            assert state == "reverted" or ref.hidden.isdisjoint(change.edits), (change, name)
            assert (change.hash in included) == (state == "present") == ref.has(change.edits), (change, name)
            if (number + turn) % int(os.environ.get("COMMITDEX_TEST_EVERY", 3)) == 0:  # it starts git several times
                answer = index.has(change.hash, name)
                assert answer["state"] == state, (change, name, answer["evidence"])
                assert answer["shipped_in"] == first_releases(project, change.edits), (change, name)
                assert not answer["upgrade"] or project.refs[answer["upgrade"]].has(change.edits)


def test_included_by_the_hash_of_any_copy(invented):
    project, index = invented
    for name, ref in project.refs.items():
        found = {record["hash"] for record in everything(index, f"included:{name}").values()}
        for commit, edits in project.brings.items():
            is_reland = project.subjects[commit].startswith("Reland")  # it may do more than what it lands again
            is_unknown = commit in project.vendors and len(edits) > 1  # so may a bundle on a topic branch
            if not ((is_reland or is_unknown) and commit not in found):
                assert (commit in found) == ref.has(edits), (name, commit, project.subjects[commit])


def test_the_badge_and_the_rows_of_a_story(invented):
    project, index = invented
    for change in project.changes:
        (story,) = index.show(change.hash)
        assert story["shipped_in"] == first_releases(project, change.edits), change
        assert set(story["branches"]) == {
            each.name for each in (project.main, *project.lines) if each.has(change.edits)
        }
        rows = {row["line"]: row for row in story["lines"]}
        assert all(rows[tag[1:4]]["release"] == tag for tag in story["shipped_in"]), change
        for row in rows.values():
            tip = project.refs[row["branch"] or f"release-{row['line']}"]
            assert (row["state"] in ("shipped", "unreleased")) == tip.has(change.edits), (change, row["line"])
            assert row["state"] != "partly" and not (row["via"] and row["via"]["partly"]), (change, row["line"])
        assert not any(copy["partly"] for copy in story["backports"]), change


def test_missing(invented):
    project, index = invented
    for line in (*project.lines, project.refs["acme"]):
        listed = [project.brings.get(change["hash"], ()) for change in index.missing(line.name)["changes"]]
        assert set().union(*listed) >= project.main.edits.keys() - line.edits.keys(), line.name
        assert all(project.main.has(edits) and not line.has(edits) for edits in filter(None, listed)), line.name


def whole_changes(project, commit):
    """The notes list a change once, even if it was picked commit by commit."""
    own = set(project.brings.get(commit, ()))
    return own.union(*(change.edits for change in project.changes if own & set(change.edits)))


def test_notes(invented):
    project, index = invented
    for tag in (name for name in project.refs if name.startswith("v") and name != "v1.0.0"):
        answer = index.notes(tag)
        start, end = (project.refs[name] for name in answer["range"].split(".."))
        entries = [entry for entry in answer["changes"] if not project.subjects[entry["hash"]].startswith("Reland")]
        listed = [whole_changes(project, entry["hash"]) for entry in entries]
        new = end.edits.keys() - start.edits.keys()
        assert set().union(*listed) >= new - start.touched, tag
        assert all(new & set(edits) for edits in filter(None, listed)), tag
