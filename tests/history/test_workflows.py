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


def known(project):
    """The refs whose every edit the index can know, with the edits that were undone there without a word."""
    return {name: ref for name, ref in project.refs.items() if not (project.traceless and name == "acme")}


def first_releases(project, edits):
    """Of each line that has the edits, leaving out one that inherits them from the line before."""
    firsts = [
        next((tag for tag, ref in project.refs.items() if tag.startswith(f"v1.{minor}.") and ref.has(edits)), None)
        for minor in range(len(project.lines))
    ]
    opens = [False, *(bool(tag and tag.endswith(".0")) for tag in firsts)]
    return [tag for minor, tag in enumerate(firsts) if tag and not (opens[minor] and opens[minor + 1])]


def plainly_told(project):
    hidden = set().union(*(ref.hidden for ref in project.refs.values()))
    return [change for change in project.changes if hidden.isdisjoint(change.edits)]


def test_has_and_its_upgrade(invented):
    project, index = invented
    for number, change in enumerate(project.changes):
        for name, ref in list(project.refs.items())[number % 3 :: 3]:
            answer = index.has(change.hash, name)
            assert answer["has"] == ref.has(change.edits), (change, name, answer["reason"])
            assert (
                not answer["upgrade"]
                or project.refs[answer["upgrade"]].has(change.edits)
                or change not in plainly_told(project)
            )


def test_included_by_the_hash_of_any_copy(invented):
    project, index = invented
    for name, ref in known(project).items():
        found = {record["hash"] for record in everything(index, f"included:{name}").values()}
        for commit, edits in project.brings.items():
            is_reland = project.subjects[commit].startswith("Reland")  # it may do more than what it lands again
            is_unknown = commit in project.vendors and project.traceless  # only `has` reads a topic branch's files
            if ref.hidden.isdisjoint(edits) and not ((is_reland or is_unknown) and commit not in found):
                assert (commit in found) == ref.has(edits), (name, commit, project.subjects[commit])


def test_the_badge_and_the_rows_of_a_story(invented):
    project, index = invented
    for change in plainly_told(project):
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
    for line in project.lines:
        listed = [project.brings.get(change["hash"], ()) for change in index.missing(line.name)["changes"]]
        lacking, unknowable = project.main.edits.keys() - line.edits.keys(), line.hidden | project.main.hidden
        assert set().union(*listed) >= lacking - unknowable, line.name
        assert all(not line.has(edits) or unknowable & set(edits) for edits in filter(None, listed)), line.name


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
        new = end.edits.keys() - start.edits.keys() - start.hidden
        assert set().union(*listed) >= new - start.touched, tag
        assert all(new & set(edits) or (start.hidden | end.hidden) & set(edits) for edits in filter(None, listed)), tag
