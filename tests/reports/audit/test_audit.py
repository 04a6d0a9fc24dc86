"""`has`, `audit` and search, with a database beside the history."""

import subprocess

import pytest

from indexer import Index, QueryError, wording
from webui.app import create_app

from ...support import DAY, everything, titles
from ...webui.conftest import visit
from .conftest import FIXED, FLAWED, HOME, advisory

RELEASES = ("v0.9.0", "v1.0.0", "v1.0.1", "v1.1.0")


def added(index, *sources):
    for source in sources:
        assert index.add(source)["warnings"] == []
    return index


def answers(index, name="PYSEC-2099-1"):
    return [(answer["has"], answer["reason"]) for answer in (index.has(name, release) for release in RELEASES)]


def ids(audit, key="advisories"):
    return [each["ids"][0] for each in audit[key]]


def test_every_id_leads_to_the_fix_that_no_message_names(index, harbour, flaw, database):
    added(index, harbour.path, database(flaw))
    for name in ("PYSEC-2099-1", "CVE-2099-0001", "pysec-2099-1"):
        assert answers(index, name) == [
            (True, "not-affected"),
            (False, "predates"),
            (True, "present"),
            (True, "present"),
        ]
        assert index.has(name, "1.0.0")["upgrade"] == "v1.0.1"
        assert index.show(name)[0]["hash"] == index.search(name)["hits"][0]["hash"] == harbour.named["fix"]
    [hit] = index.search("ship name overflows")["hits"]
    assert (hit["hash"], hit["snippet_field"]) == (harbour.named["fix"], "advisory_summary")


def test_on_a_fork_the_code_decides(local_index, harbour, flaw, database):
    added(local_index, harbour.path, database(flaw))
    assert ids(local_index.audit("acme")) == ["CVE-2099-0001"]
    harbour.commit("Our patches", {"src/moor.c": FIXED + "int acme_build = 1;\n"}, on="acme")
    local_index.refresh("harbour")
    assert ids(local_index.audit("acme")) == []
    assert local_index.has("CVE-2099-0001", "acme")["code"] == "holds"


@pytest.mark.parametrize(
    ("events", "having"),
    [
        (("introduced", "0", "fixed", "1.0.1"), [False, False, True, True]),
        (("fixed", "1.1", "introduced", "1.0"), [True, False, False, True]),
        (("introduced", "1.0.0", "last_affected", "1.0.1"), [True, False, False, True]),
        (("introduced", "0", "limit", "1.0.1"), [False, False, True, True]),
        (("introduced", "0", "fixed", "1.0.0", "introduced", "1.1.0"), [False, True, True, False]),
    ],
)
def test_with_no_commit_the_ranges_decide(local_index, harbour, database, events, having):
    added(local_index, harbour.path, database(advisory(events=events, links=[("WEB", f"{HOME}/releases/1")])))
    assert [has for has, _ in answers(local_index)] == having
    assert [not local_index.audit(release)["advisories"] for release in RELEASES] == having


def test_a_range_says_nothing_of_a_fork(local_index, harbour, database):
    harbour.commit("Our patches", {"src/acme.c": "int acme_build = 1;\n"}, on="acme")
    audit = added(local_index, harbour.path, database(advisory())).audit("acme")
    assert (ids(audit), ids(audit, "undecided"), wording.audit_tone(audit)) == ([], ["PYSEC-2099-1"], "unsure")


def test_a_git_range_joins_a_repository(local_index, harbour, database):
    events = [{"introduced": harbour.named["cause"]}, {"fixed": harbour.named["fix"]}]
    by_commits = advisory(affected=[{"ranges": [{"type": "GIT", "repo": f"{HOME}.git", "events": events}]}])
    added(local_index, harbour.path, database(by_commits))
    assert [has for has, _ in answers(local_index)] == [True, False, True, True]
    assert "calls v1.0.1 affected" in local_index.has("PYSEC-2099-1", "v1.0.1")["warnings"][0]


def test_a_database_that_cites_the_cause_gives_no_yes(local_index, harbour, database):
    mistaken = advisory(links=[("FIX", f"{HOME}/commit/{harbour.named['cause']}")])
    answer = added(local_index, harbour.path, database(mistaken)).has("PYSEC-2099-1", "v1.0.0")
    assert (answer["has"], answer["upgrade"]) == (False, "v1.0.1")
    assert "not taken for the fix" in answer["warnings"][0]


def test_a_fix_that_was_undone_is_lacking_whatever_the_database_says(local_index, harbour, flaw, database):
    fix = harbour.named["fix"]
    harbour.commit(
        f'Revert "Some fixes"\n\nThis reverts commit {fix}.', {"src/moor.c": harbour.git("show", "v1.0.0:src/moor.c")}
    )
    harbour.tag("v1.2.0")
    [lacking] = added(local_index, harbour.path, database(flaw)).audit("v1.2.0")["advisories"]
    assert lacking["reason"] == "reverted"
    assert "The database calls v1.2.0 fixed" in lacking["warnings"][0]


def test_an_earlier_release_is_no_remedy_for_a_reverted_fix(command, repo):
    repo.commit("Start", {"src/moor.c": FLAWED})
    fix = repo.commit("Bound the name (CVE-2099-0001)", {"src/moor.c": FIXED})
    repo.tag("v1.0.0")
    repo.commit(f"Go back\n\nThis reverts commit {fix}.", {"src/moor.c": FLAWED})
    repo.tag("v1.1.0")
    command("index", repo.path)
    shown = command("audit", "1.1.0", status=1).stdout
    assert "no later fix is known" in shown and "fixed in" not in shown


@pytest.mark.parametrize(
    "foreign",
    [
        advisory(package="lighthouse", links=[("WEB", HOME), ("REPORT", f"{HOME}/issues/3")]),
        advisory(links=[("FIX", f"https://github.com/another/wharf/commit/{'a' * 40}")]),
        advisory(events=("introduced", "0", "fixed", "7.7.7")),
    ],
    ids=["a mere link", "a namesake elsewhere", "a namesake with other versions"],
)
def test_the_flaws_of_other_projects_stay_out(local_index, harbour, database, foreign):
    added(local_index, harbour.path, database(foreign))
    assert titles(local_index, "overflows") == []
    assert "nothing can be said" in wording.audit_verdict(local_index.audit("v1.0.0"))


def test_a_withdrawn_advisory_is_not_audited(local_index, harbour, flaw, database):
    added(local_index, harbour.path, database(flaw | {"withdrawn": "2099-02-02T00:00:00Z"}))
    assert local_index.audit("v1.0.0")["checked"] == 0
    with pytest.raises(QueryError, match="withdrawn"):
        local_index.has("CVE-2099-0001", "v1.0.0")


def test_an_audit_says_what_it_had_and_lists_bumps_apart(index, harbour, flaw, database):
    harbour.clock += 100 * DAY
    harbour.commit("Check the fare (CVE-2099-0002)", {"src/fare.c": "int fare = checked_add(base, extra);\n"})
    harbour.commit("Bump rope to 2.1 for CVE-2099-0003", {"go.mod": "require rope v2.1.0\n"})
    harbour.commit("Replace the chain, fixes GO-2099-4", {"go.mod": "require cable v1.0.0\n", "src/tie.c": "tie();\n"})
    harbour.tag("v1.2.0")
    alone = added(index, harbour.path).audit("1.0.0")
    assert ids(alone) == ["GO-2099-4", "CVE-2099-0002"]
    assert "no advisory database is indexed" in wording.audit_basis(alone)
    audit = added(index, database(flaw, advisory("GO-2099-4", package="chain"))).audit("1.0.0")
    assert (ids(audit), ids(audit, "dependencies")) == (
        ["CVE-2099-0002", "CVE-2099-0001"],
        ["GO-2099-4", "CVE-2099-0003"],
    )
    assert (audit["known_from"], audit["databases"]) == ({"history": 1, "changelog": 0, "database": 1}, ["osv"])
    assert wording.audit_verdict(audit) == "v1.0.0 lacks the fixes of 2 of 2 known advisories. v1.2.0 has them all."


def test_a_folder_is_audited_by_its_code(local_index, harbour, flaw, database, tmp_path):
    uncited = advisory("PYSEC-2099-2", ("introduced", "0", "fixed", "1.1.0"))
    added(local_index, harbour.path, database(flaw, uncited))
    (copy := tmp_path / "product" / "third_party").mkdir(parents=True)
    subprocess.run(f"git archive v1.0.0 | tar -x -C {copy}", shell=True, cwd=harbour.path, check=True)
    audit = local_index.audit(str(tmp_path / "product"))
    assert (ids(audit), ids(audit, "undecided"), audit["resembles"]) == (["CVE-2099-0001"], ["PYSEC-2099-2"], "v1.0.0")
    (copy / "src" / "moor.c").write_text(FIXED)
    assert ids(local_index.audit(str(copy))) == []
    with pytest.raises(QueryError, match="No copy of harbour"):
        local_index.audit(str(database()))


def test_any_order_of_updates_equals_a_fresh_build(index, harbour, flaw, database, tmp_path):
    added(index, database(flaw), harbour.path)
    late = harbour.commit(
        "More fixes", {"src/fare.c": "int fare = checked_add(base, extra);\n"}, on=None, parents=[harbour.tip()]
    )
    added(index, database(advisory("PYSEC-2099-2", ("introduced", "0"), links=[("FIX", f"{HOME}/commit/{late}")])))
    harbour.git("update-ref", "refs/heads/main", late)
    index.refresh("harbour")
    fresh = everything(added(Index(tmp_path / "fresh"), harbour.path, database()))
    assert everything(index) == fresh
    assert fresh[f"harbour:{late}"]["advisories"] == ["PYSEC-2099-2"]
    index.rebuild()
    assert everything(index) == fresh
    index.remove("osv")
    assert [key for key, record in everything(index).items() if record["advisories"] or not record["hash"]] == []


def test_the_command_gates_and_exports(command, harbour, flaw, database):
    command("index", harbour.path, database(flaw | {"summary": "=cmd() \x1b[31m<b>red</b>"}))
    shown = command("audit", "1.0.0", status=1).stdout
    assert "CVE-2099-0001" in shown and "fixed in v1.0.1" in shown and "\x1b" not in shown
    assert "no fix was found lacking" in command("audit", "1.0.1").stdout
    assert ",'=cmd()" in command("audit", "1.0.0", "--csv", status=1).stdout
    assert command("audit", "1.0.0", "--format", "{upgrade}", status=1).stdout == "v1.0.1\n"
    assert "does not know" in command("audit", "8.8", status=2).stderr


def test_the_page_keeps_text_as_text_and_takes_no_folder(local_index, harbour, flaw, database):
    added(local_index, harbour.path, database(flaw | {"summary": "<script>alert(1)</script> overflows"}))
    client = create_app(local_index).test_client()
    assert "/audit" in visit(client, "/").links.values()
    for page in (
        visit(client, "/audit", version="1.0.0"),
        visit(client, "/", q="overflows"),
        visit(client, f"/commit/{harbour.named['fix']}"),
    ):
        assert "<script>alert(1)</script> overflows" in page.text
    assert "Only the command line" in visit(client, "/audit", 400, version=str(harbour.path)).text
    assert client.get("/api/v1/audit", query_string={"version": str(harbour.path)}).status_code == 400
    assert client.get("/api/v1/audit?version=1.0.0").json == local_index.audit("1.0.0")
