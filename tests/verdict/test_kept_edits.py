"""What is kept from one question to the next changes no answer, and stays within its bounds."""

import pytest

from indexer.contents.comparison import to_edit
from indexer.contents.text import SCANS, Code
from indexer.verdict import kept_edits
from indexer.verdict.kept_edits import KeptEdits, ReadEdits

from .test_has_by_code import AFTER, BEFORE


@pytest.mark.parametrize(("spare", "is_kept"), [(0, True), (-1, False)])
def test_the_oldest_go_when_it_is_full(monkeypatch, spare, is_kept):
    read = ReadEdits([to_edit("a.c", Code("a.c", BEFORE.encode()), Code("a.c", AFTER.encode()))], is_cut=False)
    monkeypatch.setattr(kept_edits, "MOST_BYTES", 2 * len(BEFORE + AFTER) + spare)
    kept = KeptEdits()
    for name in ("first", "second", "second"):
        kept.add(name, read)
    assert (kept.get("first") is read, kept.get("second") is read) == (is_kept, True)


@pytest.mark.parametrize(
    ("run", "is_there"),
    [(b"one", True), (b"on", False), (b"\none\ntwo", True), (b"\ntwo", False), (b"two\n", True), (b"one\n", False)],
)
def test_a_run_is_found_alike_however_often_it_is_looked_for(run, is_there):
    code = Code("a.c", b"one\ntwo\n")
    assert {run in code for _ in range(SCANS + 1)} == {is_there}


def test_a_kept_fix_is_held_against_each_versions_own_files(repo, local_index):
    repo.commit("Start", {"src/name.c": BEFORE})
    repo.tag("v1.0.0")
    repo.commit("Check a name's length (CVE-2099-0001)", {"src/name.c": AFTER})
    repo.tag("v1.1.0")
    repo.commit("Simplify", {"src/name.c": None, "lib/name.c": BEFORE})
    repo.tag("v1.2.0")
    local_index.add(repo.path, diffs=False)
    audits = [local_index.audit(version) for version in ("v1.0.0", "v1.1.0", "v1.2.0", "v1.0.0")]
    states = [[each["state"] for each in audit["advisories"]] for audit in audits]
    assert states == [["absent"], [], ["reverted"], ["absent"]]
