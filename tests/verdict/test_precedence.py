"""Which witness wins, and that the one who lost is still heard."""

import json
import re
from itertools import product

from indexer.model.ref_set import RefSet
from indexer.verdict.precedence import TABLE, decide, refs_where_present

from ..support import ROOT


def test_no_row_is_hidden_by_an_earlier_one():
    for number, row in enumerate(TABLE):
        assert not any(set(earlier.findings) <= set(row.findings) for earlier in TABLE[:number]), row


def test_the_docs_show_this_table():
    shown = (
        (ROOT / "docs/changes.md").read_text().partition("| Evidence | `state` | `reason` |")[2].partition("\n\n")[0]
    )
    rows = [re.findall("`(.*?)`", line.replace(" or `tag`", "")) for line in shown.splitlines()[2:]]
    assert rows == [[*row.findings, row.state, row.reason] for row in TABLE]


def test_all_refs_at_once_are_decided_as_each_alone():
    findings = ("history:present", "project:fixed", "project:fixed-later", "database:fixed", "database:affected")
    refs = [[each for each, holds in zip(findings, held, strict=True) if holds] for held in product((0, 1), repeat=5)]
    evidence = {each: RefSet.of(place for place, own in enumerate(refs) if each in own) for each in findings}
    alone = RefSet.of(place for place, own in enumerate(refs) if decide(own).state == "present")
    assert alone and refs_where_present(evidence) == alone


def said_of_one_flaw(repo, index, folder, *, by_project, by_database):
    repo.git("remote", "add", "origin", "https://github.com/example/ferry")
    for release in ("1.0.0", "1.0.1", "1.0.2", "1.1.0"):
        repo.commit(f"Release {release}")
        message = "Fixes CVE-2099-0001" if release == by_project else release
        repo.git("-c", "user.name=Tagger", "-c", "user.email=t@example.org", "tag", "-m", message, release, "main")
    events = [{"introduced": "0"}, {"fixed": by_database}]
    affected = {"package": {"ecosystem": "PyPI", "name": "ferry"}, "ranges": [{"type": "ECOSYSTEM", "events": events}]}
    links = [{"type": "PACKAGE", "url": "https://github.com/example/ferry"}]
    folder.mkdir()
    (folder / "flaw.json").write_text(json.dumps({"id": "CVE-2099-0001", "affected": [affected], "references": links}))
    index.add(repo.path)
    index.add(folder)
    return lambda release: index.has("CVE-2099-0001", release)


def test_a_database_that_names_too_early_a_release_is_outranked(repo, index, tmp_path):
    has = said_of_one_flaw(repo, index, tmp_path / "flaws", by_project="1.0.2", by_database="1.0.1")
    answer = has("1.0.1")
    assert (answer["state"], answer["has"], answer["upgrade"]) == ("absent", False, "1.0.2")
    assert "The database calls 1.0.1 fixed" in answer["conflict"] and answer["conflict"] in answer["warnings"]
    assert has("1.0.0")["upgrade"] == "1.0.2"
    assert (has("1.0.2")["state"], has("1.0.2")["conflict"]) == ("present", None)


def test_so_is_one_that_names_too_late_a_release(repo, index, tmp_path):
    answer = said_of_one_flaw(repo, index, tmp_path / "flaws", by_project="1.0.1", by_database="1.0.2")("1.0.1")
    assert (answer["state"], answer["reason"]) == ("present", "tag")
    assert "the database calls 1.0.1 affected" in answer["conflict"]


def test_the_projects_silence_about_a_line_is_no_denial(repo, index, tmp_path):
    answer = said_of_one_flaw(repo, index, tmp_path / "flaws", by_project="1.1.0", by_database="1.0.2")("1.0.2")
    assert (answer["state"], answer["reason"], answer["conflict"]) == ("present", "database", None)
