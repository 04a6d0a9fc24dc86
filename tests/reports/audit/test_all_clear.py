"""`audit` exits with 0 only when it saw everything and every fix is there."""

import zipfile

import pytest

from indexer.conventions.ecosystems import ecosystem_of_project
from webui.app import create_app

from ...support import git
from .conftest import FIXED, FLAWED, advisory


def of_another_project(ecosystem):
    other = advisory("OSV-2099-9", package="lighthouse")
    other["affected"][0]["package"]["ecosystem"] = ecosystem
    return other


def test_an_undecided_advisory_stops_the_gate_until_it_is_judged(command, harbour, database):
    harbour.commit("Our patches", {"src/acme.c": "int acme_build = 1;\n"}, on="acme")
    command("index", harbour.path, database(advisory(aliases=["CVE-2099-0001"])))
    assert "1 could not be decided. This is no all-clear." in command("audit", "acme", status=2).stdout
    assert command("audit", "acme", "--csv", status=2).stdout.startswith("ids,")
    assert "Left out, as you asked: CVE-2099-0001." in command("audit", "acme", "--ignore", "pysec-2099-1").stdout
    mistyped = command("audit", "acme", "--ignore", "CVE-2099-0010", status=2)
    assert "CVE-2099-0010 is no known advisory" in mistyped.stderr


def test_only_the_named_advisories_are_left_out(index, harbour, flaw, database):
    list(index.update([harbour.path, database(flaw, advisory("PYSEC-2099-2"))]))
    one = create_app(index).test_client().get("/api/v1/audit?version=1.0.0&ignore=PYSEC-2099-1").json
    assert [each["ids"] for each in one["advisories"]] == [["PYSEC-2099-2"]]
    assert (one["ignored"], one["all_clear"]) == (["CVE-2099-0001"], False)
    assert index.audit("1.0.0", ignore=["PYSEC-2099-1", "PYSEC-2099-2"])["all_clear"]


def test_knowing_of_none_is_clear_only_with_a_database_of_the_ecosystem(command, harbour, database):
    harbour.commit("Package it", {"go.mod": "module example.org/harbour\n"})
    command("index", harbour.path)
    assert "No advisory database is indexed" in command("audit", "main", status=2).stderr
    command("index", database(of_another_project("PyPI")))
    assert "No database of Go advisories" in command("audit", "main", status=2).stderr
    command("index", database(of_another_project("Go")))
    assert command("audit", "main").stdout.startswith("No advisory of harbour is known.\n")


@pytest.mark.parametrize(
    ("paths", "ecosystem"),
    [
        (["go.mod", "tools/a.py", "tools/b.py"], "Go"),
        (["package.json", "pyproject.toml", "app/a.py", "app/b.py", "app/c.js"], "PyPI"),
        (["src/a.c", "src/b.c", "docs/conf.py", "docs/package.json"], "GIT"),
        (["lib/a.rb", "vendor/a.c", "vendor/b.c"], "RubyGems"),
    ],
)
def test_a_projects_ecosystem(paths, ecosystem):
    assert ecosystem_of_project(paths) == ecosystem


def test_a_failed_refresh_of_the_advisories_is_no_all_clear(command, harbour, flaw, database, tmp_path):
    def pack():
        with zipfile.ZipFile(tmp_path / "osv.zip", "w") as archive:
            archive.write(database(flaw) / "PYSEC-2099-1.json", "a.json")

    pack()
    command("index", harbour.path, "osv.zip")
    command("audit", "1.1.0")
    (tmp_path / "osv.zip").write_bytes(b"PK")
    command("index", status=2)
    assert "The last refresh of osv failed" in command("audit", "1.1.0", status=2).stderr
    command("audit", "1.0.0", status=1)
    pack()
    command("index")
    command("audit", "1.1.0")


def test_nor_is_a_file_of_advisories_that_cannot_be_read(index, harbour, flaw, database):
    (database(flaw) / "cut.json").write_text('{"id": "PYSEC-2099-2", "affec')
    list(index.update([harbour.path, database()]))
    audit = index.audit("1.1.0")
    assert not audit["all_clear"] and "cut.json" in audit["warnings"][0]


def test_nor_is_a_repository_that_has_moved_or_cannot_be_fetched(command, harbour, flaw, database, tmp_path):
    command("index", harbour.path, database(flaw))
    command("index", "--index", "fetched", harbour.path.as_uri(), database())
    harbour.path.rename(tmp_path / "away")
    assert command.json("audit", "1.1.0", status=2)["undecided"][0]["reason"] == "undecided"
    command("audit", "--index", "fetched", "1.1.0")
    command("index", "--index", "fetched", status=2)
    assert "The last refresh of harbour failed" in command("audit", "--index", "fetched", "1.1.0", status=2).stderr


def test_the_form_of_the_source_makes_no_all_clear(command, harbour, flaw, database):
    harbour.commit("Simplify", {"src/moor.c": FLAWED})
    harbour.tag("v1.2.0")
    harbour.git("config", "uploadpack.allowFilter", "true")
    git(command.cwd, "clone", "--quiet", "--bare", "--filter=blob:none", harbour.path.as_uri(), "partial/harbour.git")
    forms = {"path": (harbour.path, 1), "url": (harbour.path.as_uri(), 1), "blobless": ("partial/harbour.git", 2)}
    for name, (source, status) in forms.items():
        command("index", "--index", name, source, database(flaw))
        command("audit", "--index", name, "1.2.0", status=status)


def test_a_pull_request_whose_fixing_commit_was_reverted_is_lacking(index, repo):
    base = repo.commit("Start", {"src/moor.c": FLAWED})
    fix = repo.commit("Bound the copy", {"src/moor.c": FIXED}, on=None, parents=[base])
    other = repo.commit("Paint the pier", {"src/pier.c": "int colour = BLUE;\n"}, on=None, parents=[fix])
    files = {"src/moor.c": FIXED, "src/pier.c": "int colour = BLUE;\n"}
    repo.commit(
        "Merge pull request #9 from crew/board\n\nGuard the board, fixes CVE-2099-5555", files, parents=[base, other]
    )
    repo.tag("v1.1.0")
    repo.commit(f'Revert "Bound the copy"\n\nThis reverts commit {fix}.', {"src/moor.c": FLAWED})
    repo.tag("v1.2.0")
    index.add(repo.path)
    assert index.audit("1.1.0")["all_clear"]
    assert [each["reason"] for each in index.audit("1.2.0")["advisories"]] == ["partly"]
    assert not index.has("#9", "1.2.0")["has"]
    assert index.search("pr:9 is:merge included:v1.2.0")["total"] == 0
