"""diff:, added: and removed:, and the upkeep of what they search."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Index, IndexUnavailableError, QueryError, limits
from indexer.store import open_engine
from indexer.store.packs import builder as packs
from indexer.store.packs.patterns import Pattern

from ..support import EXAMPLE_LOG, Repo, everything, git, titles

PIECES = ("conn->data", "Conn", " = ", "retry(", ")", '"a b"', "\t", "/usr/", "é", "a,b", "+", "-", "x1")


@pytest.fixture(scope="module")
def random_history(tmp_path_factory, new_location):
    """Indexed in steps, into several packs. Gives each commit's changed lines as git shows them."""
    dice, repo, index = random.Random(3), Repo(tmp_path_factory.mktemp("lines") / "random"), Index(new_location())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packs, "_MOST_LINES", 150)
        patch.setattr("indexer.sources.diffs._COMMITS_AT_ONCE", 4)
        patch.setattr("indexer.indexing.packs._SMALL_PACK", 0)
        for step in range(40):
            lines = ("".join(dice.choices(PIECES, k=dice.randint(0, 4))) for _ in range(dice.randint(0, 30)))
            repo.commit(f"Step {step}", {f"f{dice.randrange(4)}": "".join(f"{line}\n" for line in lines)})
            if step in (0, 25, 26, 27, 39):
                index.add(repo.path, diffs=True if step == 0 else None)
    shown = {
        commit: git(repo.path, "show", "--format=", "-U0", commit).decode()
        for commit in repo.git("rev-list", "main").split()
    }
    return index, {
        commit: re.findall(r"^([-+])(.*)", patch.partition("\n@@")[2], re.MULTILINE) for commit, patch in shown.items()
    }


REGEX_PIECES = (
    r"conn",
    r"\w+",
    r"retry\(",
    "^",
    "$",
    "x[0-9]",
    "(Conn|data)",
    "a?",
    "é*",
    " ",
    r"\/usr",
    "|",
    "->{1,2}",
    "(?i:CONN)",
)


@settings(max_examples=120)
@given(
    qualifier=st.sampled_from(["diff", "added", "removed"]),
    text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join),
    expression=st.none() | st.lists(st.sampled_from(REGEX_PIECES), min_size=1, max_size=3).map("".join),
)
def test_the_matches_are_those_of_gits_patches(random_history, qualifier, text, expression):
    index, changed = random_history
    signs, pattern = (
        {"diff": "+-", "added": "+", "removed": "-"}[qualifier],
        re.compile(expression or re.escape(text), re.ASCII),
    )
    quoted = text.replace('"', '\\"')
    query = f"{qualifier}:/{expression}/" if expression else f'{qualifier}:"{quoted}"'
    wanted = {
        commit
        for commit, lines in changed.items()
        if any(sign in signs and pattern.search(line) for sign, line in lines)
    }
    assert {record["hash"] for record in everything(index, query).values()} == wanted
    assert index.search(f"step -{query}", limit=1)["total"] == len(changed) - len(wanted)


def test_a_hit_folds_and_shows_its_lines(repo, index):
    repo.commit("Start", {"a b/dock é.c": "é = wait(1);\r\nstay();\r\n"})
    repo.pull(7, "Wait longer", files={"a b/dock é.c": "é = wait(2);\r\nstay();\r\n"})
    repo.commit("Move it", {"a b/dock é.c": None, "pier.c": "é = wait(2);\r\nstay();\r\n"})
    index.add(repo.path, diffs=True)
    (hit,) = index.search("diff:/wait\\(.\\);$/ longer")["hits"]
    assert hit["pr"] == 7 and hit["changed_lines"] == [
        {"path": "a b/dock é.c", "added": added, "text": f"é = wait({number});", "highlights": [[4, 12]]}
        for added, number in ((False, 1), (True, 2))
    ]
    assert titles(index, "diff:stay()") == ["Start"]


@pytest.mark.parametrize("query", ["diff:/(a/", r"diff:/(a)\1/", "diff:/(?=a)/", 'diff:""', r"diff:/\Aa/"])
def test_a_bad_expression_is_a_clear_error(random_history, query):
    with pytest.raises(QueryError, match=r"no regular expression|within one line|single lines"):
        random_history[0].search(query)


@pytest.mark.parametrize("is_bare", [False, True])
def test_what_is_left_out_and_how_to_change_that(repo, local_index, tmp_path, is_bare):
    def paths():
        return {line["path"] for hit in local_index.search("diff:needle")["hits"] for line in hit["changed_lines"]}

    names = ("main.c", "vendor/x.c", "vendor/ours.c", "go.sum", "api.pb.go", "gen/t.c", "docs/a.md", "raw.dat")
    attributes = "gen/** linguist-generated\nvendor/ours.c -linguist-vendored\n*.dat binary\n"
    awkward = {"logo.png": b"\0needle", "big.c": "needle\n" * (limits.DIFF_FILE_BYTES // 6), "long.c": "needle" * 200}
    repo.commit("Add all", dict.fromkeys(names, "needle\n") | awkward | {".gitattributes": attributes})
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "bare.git")
    source = tmp_path / "bare.git" if is_bare else repo.path
    local_index.add(source, diffs=True)
    assert paths() == {"main.c", "vendor/ours.c", "docs/a.md"}
    left_out = local_index.status()["sources"][0]["diffs"]["left_out"]
    assert left_out == {"binary": 2, "generated": 2, "huge file": 1, "lock file": 1, "long line": 1, "vendored": 1}
    local_index.add(source, diff_include="vendor,*.pb.go", diff_exclude="docs")
    assert paths() == {"main.c", "vendor/ours.c", "vendor/x.c", "api.pb.go"}


def test_a_refresh_reads_only_new_commits_after_publishing_their_messages(repo, index):
    def progress(name, stage, done, total):
        if stage == "reading diffs":
            seen.append((total, Index(index.location).search("winch")["total"]))

    repo.commits(["One", "Two", "Three"])
    index.add(repo.path, diffs=True)
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    seen = []
    index.refresh("harbour", progress=progress)
    assert seen == [(1, 1)] and titles(index, "added:oil()") == ["Oil the winch"]
    repo.git("update-ref", "refs/heads/main", "main~")
    index.refresh("harbour")
    assert titles(index, "added:oil()") == []


def test_an_interrupt_keeps_what_was_read_and_the_next_run_goes_on(repo, index, monkeypatch):
    def interrupt(name, stage, done, total):
        if stage == "reading diffs" and done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(packs, "_MOST_LINES", 0)
    for number in range(4):
        repo.commit(f"Step {number}", {f"{number}.c": f"step({number});"})
    with pytest.raises(KeyboardInterrupt):
        index.add(repo.path, diffs=True, progress=interrupt)
    partial = index.search("diff:step")
    assert partial["total"] == 2 and "Only some" in partial["warnings"][0] and index.check() == []
    index.refresh("harbour")
    assert (index.search("diff:step")["total"], index.search("diff:step")["warnings"]) == (4, [])


def test_rebuild_copy_and_dropping_need_no_source(repo, index, new_location):
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    index.add(repo.path, diffs=True)
    assert "no contents" in index.add(EXAMPLE_LOG, diffs=True)["warnings"][0]
    assert "Skipped invented-log" in index.search("diff:oil")["warnings"][0]
    assert index.search("diff:oil repo:harbour")["warnings"] == []
    os.rename(repo.path, away := repo.path.with_name("away"))
    index.rebuild()
    index.copy_to(copied := new_location())
    assert titles(Index(copied), "diff:oil") == titles(index, "diff:oil") == ["Oil the winch"]
    assert index.check() == Index(copied).check() == []
    os.rename(away, repo.path)
    index.add(repo.path, diffs=False)
    with pytest.raises(QueryError, match="commitdex index --diffs"):
        index.search("diff:oil")


def test_damaged_lines_are_found_and_read_again(repo, local_index):
    repo.commit("Oil the winch", {"winch.c": "oil_the_winch();"})
    local_index.add(repo.path, diffs=True)
    (blob,) = (path for path in Path(local_index.location).glob("*.blob") if b"oil_the_winch();" in path.read_bytes())
    blob.write_bytes(blob.read_bytes().replace(b"oil_", b"wax_"))
    with pytest.raises(IndexUnavailableError, match="damaged"):
        Index(local_index.location).search("diff:oil_the")
    assert "Then index harbour again" in local_index.check()[0]
    local_index.rebuild()
    local_index.refresh("harbour")
    assert titles(local_index, "diff:oil_the") == ["Oil the winch"] and local_index.check() == []


def test_a_url_gets_its_contents_and_a_clone_without_them_says_so(repo, local_index, tmp_path):
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--bare", "--filter=blob:none", repo.path.as_uri(), tmp_path / "thin.git")
    assert "lacks file contents" in local_index.add(tmp_path / "thin.git", diffs=True)["warnings"][0]
    with pytest.raises(QueryError, match="no file contents"):
        local_index.search("diff:oil")
    local_index.add(repo.path.as_uri())
    local_index.add(repo.path.as_uri(), diffs=True)
    repo.commit("Wax the winch", {"winch.c": "wax();"})
    assert local_index.refresh("harbour")["warnings"] == []
    assert titles(local_index, "diff:oil") == ["Oil the winch", "Wax the winch"]


def stored(index, secret):
    if index.location.startswith("http"):
        snapshot = open_engine(index.location, named=True).snapshot()
        return any(secret in snapshot.blob("harbour", name) for name in snapshot.stored["harbour"].blobs)
    return any(secret in path.read_bytes() for path in Path(index.location).glob("*.blob"))


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_force_push_erases_a_commits_lines(repo, index, monkeypatch, is_interrupted):
    repo.commit("Oil the winch", {"winch.c": "oil();\n"})
    repo.commit("Add the key", {"key.c": "oil();\nswordfish\n"})
    index.add(repo.path, diffs=True)
    assert stored(index, b"swordfish")
    repo.git("update-ref", "refs/heads/main", "main~")
    if is_interrupted:
        monkeypatch.setattr("indexer.indexing.update.update_diffs", lambda *_: [])
    index.refresh("harbour")
    assert not stored(index, b"swordfish") and titles(index, "diff:oil") == ["Oil the winch"]


def test_a_refresh_erases_them_from_the_clone_of_a_url_too(repo, local_index):
    repo.commit("Oil the winch")
    leak = repo.commit("Add the key", {"key.c": "swordfish\n"})
    local_index.add(repo.path.as_uri(), diffs=True)
    (clone,) = Path(local_index.location, "clones").iterdir()
    for stale in ("reftable/tables.list.lock", "objects/info/commit-graph.lock", "refs/heads/main.lock"):
        (clone / stale).parent.mkdir(exist_ok=True)
        (clone / stale).touch()
    repo.git("update-ref", "refs/heads/main", "main~")
    local_index.refresh("harbour")
    assert b"missing" in git(clone, "cat-file", "--batch-check", stdin=leak.encode()) and not list(
        clone.rglob("*.lock")
    )


def test_over_a_thousand_edited_renames_add_only_their_edits(repo, local_index):
    texts = ["".join(f"line {line} of file {number}\n" for line in range(6)) for number in range(1100)]
    repo.commit("Add", {f"old/a{number}": text for number, text in enumerate(texts)})
    repo.commit("Move", {"old": None} | {f"new/b{number}": f"{text}edit\n" for number, text in enumerate(texts)})
    local_index.add(repo.path, diffs=True)
    assert (titles(local_index, 'added:"line 3"'), titles(local_index, "added:edit")) == (["Add"], ["Move"])


SYNTAX = (
    *"ab1[]^$.*+?|(){}-:,\\é",
    *("[[:^alpha:]]", "[[:alpha:]]", "[:", ":]", "[^a]", "[]a]", "{2}", "{0}", "{0,1}", "{,1}", "(?i)", "(?:", "(?)"),
    *(r"\b", r"\d", r"\pL", r"\p{^L}", r"\x61", r"\x{61}", r"\141", r"\Q", r"\E", r"\]", r"\.", "(?P<n>", "ab", "ba"),
)


def test_every_match_has_the_text_that_is_required_of_it():
    dice, matches = random.Random(0), 0
    lines = ["".join(dice.choices("aabbAB1]-:é.{,}", k=dice.randint(0, 7))) for _ in range(150)]
    for expression in ("a[[:^alpha:]]b", *("".join(dice.choices(SYNTAX, k=dice.randint(1, 5))) for _ in range(6000))):
        with suppress(QueryError):
            pattern = Pattern(expression, is_regex=True)
            for line in (*lines, "a1b") if pattern.sought.pieces else ():
                if pattern.find(memoryview(line.encode()), 0) >= 0:
                    matches += 1
                    assert all(piece in line for piece in pattern.sought.pieces), (expression, line)
    assert matches > 1000


def test_a_path_limits_the_lines_and_a_regular_expression_says_when_it_is_text(repo, index):
    repo.commit("Both", {"src/dock.py": "Retry = 1\n", "docs/dock.md": "Retry twice\n"})
    repo.commit("Apart", {"src/dock.py": "Retry = 1\nropes = 2\n", "docs/more.md": "Retry often\n"})
    index.add(repo.path, diffs=True)
    (hit,) = index.search("added:Retry path:src")["hits"]
    assert (hit["title"], [line["path"] for line in hit["changed_lines"]]) == ("Both", ["src/dock.py"])
    assert (titles(index, "added:/^retry =/i"), titles(index, "added:/^retry =/")) == (["Both"], [])
    assert "was searched as text" in index.search("added:/^Retry")["warnings"][0]
