"""Which packages are a repository's own, and which of its tags are their versions."""

import json

import pytest

from indexer import Index

from ...support import everything, git
from .conftest import HOME, advisory, by_semver

CRATE = '[package]\nname = "{}"\nversion = "{}"\n'
OURS = [("WEB", f"{HOME}/issues/9")]


def flaw_of(package, ecosystem="crates.io", links=(), fixed="1.1.0"):
    return advisory(affected=[by_semver(package, "introduced", "0", "fixed", fixed, ecosystem=ecosystem)], links=links)


def outcome(index, version):
    audit = index.audit(version)
    return [row["state"] for row in (*audit["advisories"], *audit["undecided"])]


@pytest.mark.parametrize(
    ("ecosystem", "package", "path", "text"),
    [
        ("crates.io", "quay-side", "Cargo.toml", CRATE.format("quay_side", "1.1.0")),
        ("crates.io", "quay", "quay/Cargo.toml", CRATE.format("quay", "1.1.4")),
        ("crates.io", "quay", "quay/Cargo.toml", '[package]\nname = "quay"\nversion.workspace = true\n'),
        ("crates.io", "harbour", "harbour/Cargo.toml", CRATE.format("harbour", "1.2.0")),
        ("npm", "@port/quay", "package.json", '{"author": {"name": "Ada"}, "name": "@port/quay"}'),
        ("PyPI", "quay-side", "pyproject.toml", '[project]\nname = "Quay.Side"\n'),
        ("PyPI", "quay", "pyproject.toml", '[tool.poetry]\nname = "quay"\n'),
        ("PyPI", "quay", "setup.cfg", "[metadata]\nname = quay\n"),
        ("PyPI", "quay", "setup.py", "setup(author_name='Ada', name='quay')\n"),
        ("RubyGems", "quay", "quay.gemspec", "spec.name = 'quay'\n"),
    ],
)
def test_a_manifest_names_the_package(local_index, repo, released, database, ecosystem, package, path, text):
    repo.commit("Start", {path: text})
    released("v1.0.0", "v1.1.0")
    list(local_index.update([repo.path, database(flaw_of(package, ecosystem))]))
    assert (outcome(local_index, "v1.0.0"), outcome(local_index, "v1.1.0")) == (["absent"], [])


@pytest.mark.parametrize(
    ("path", "text", "links"),
    [
        ("package.json", '{"name": "quay"}', [("WEB", "https://github.com/stranger/wharf/pull/3")]),
        ("package.json", '{"name": "quay", "private": true}', []),
        ("package.json", '{"name": "@port/quay"}', []),
        ("Cargo.toml", CRATE.format("quay", "1.1.0"), []),
        ("node_modules/quay/package.json", '{"name": "quay", "version": "1.1.0"}', []),
        ("tests/quay/package.json", '{"name": "quay", "version": "1.1.0"}', []),
        ("demo/package.json", '{"name": "quay", "version": "1.0.0"}', []),
        ("package.json", '{"name": ["quay"]}', []),
        ("package.json", '["quay"]', []),
        ("package.json", '{"name": "quay"', []),
    ],
)
def test_a_strangers_package_stays_out(local_index, repo, released, database, path, text, links):
    repo.commit("Start", {path: text})
    released("v1.0.0", "v1.1.0")
    list(local_index.update([repo.path, database(flaw_of("quay", "npm", links))]))
    assert local_index.audit("v1.0.0")["checked"] == 0


@pytest.mark.parametrize(("top", "expected"), [("3.0.0", []), ("1.1.0", ["unknown"])])
def test_our_tags_say_nothing_of_a_package_with_its_own_numbers(local_index, repo, released, database, top, expected):
    repo.commit("Start", {"Cargo.toml": CRATE.format("harbour", top), "quay/Cargo.toml": CRATE.format("quay", "3.0.0")})
    released("v1.0.0", "v1.1.0")
    list(local_index.update([repo.path, database(flaw_of("quay", links=OURS))]))
    assert (local_index.audit("v1.1.0")["checked"], outcome(local_index, "v1.1.0")) == (1, expected)


def test_the_refresh_that_names_a_package_joins_its_advisory(index, repo, released, database, tmp_path):
    released("v1.0.0", "v1.1.0")
    list(index.update([repo.path, database(flaw_of("quay", "npm"))]))
    checked = []
    for files in ({"package.json": json.dumps({"name": "quay"})}, None, {"package.json": None}):
        repo.commit("Go on", files)
        index.add(repo.path)
        checked.append(index.audit("v1.0.0")["checked"])
    fresh = Index(tmp_path / "fresh")
    list(fresh.update([repo.path, database()]))
    assert (checked, everything(index)) == ([1, 1, 0], everything(fresh))


def test_a_partial_clone_lacks_the_name_and_gives_no_all_clear(repo, released, database, command):
    repo.commit("Start", {"Cargo.toml": CRATE.format("quay", "1.1.0")})
    released("v1.0.0", "v1.1.0")
    repo.git("config", "uploadpack.allowFilter", "true")
    git(command.cwd, "clone", "--quiet", "--bare", "--filter=blob:none", repo.path.as_uri(), "partial.git")
    command("index", "partial.git", database(flaw_of("quay")))
    assert "lacks the manifests" in command("audit", "v1.0.0", status=2).stderr


@pytest.fixture
def split(repo, released):
    """The project is tagged as a whole, and then each package by itself."""

    def release(*tags):
        released("v1.0.0", "v1.1.0", "v1.2.0", "v1.2.1")
        for together in tags:
            repo.commit("Work on both", {f"{name}/step.rs": f"step({repo.clock});\n" for name in ("quay", "crane")})
            for tag in together.split():
                repo.tag(tag)

    return release


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        *((first, "unaffected absent present") for first in ("1.2.2", "1.3.0", "2.0.0")),
        *((first, "unknown unknown unknown") for first in ("1.2.3", "1.4.0")),
    ],
)
def test_a_package_had_the_projects_numbers_if_it_carries_them_on(split, states, first, expected):
    split(f"quay-{first}", "quay-3.0.0")
    flaw = by_semver("quay", "introduced", "1.1.0", "fixed", "1.2.0", ecosystem="crates.io", versions=["3.0.0"])
    assert states("v1.0.0 v1.1.0 v1.2.1", flaw) == expected


def test_an_upgrade_is_of_the_package_that_was_asked_about(local_index, repo, split, database):
    split("quay-4.0.0 crane-7.0.0", "quay-4.0.1 crane-7.0.1")
    list(local_index.update([repo.path, database(flaw_of("quay", fixed="4.0.1"))]))
    assert [local_index.audit(tag)["upgrade"] for tag in ("quay-4.0.0", "crane-7.0.0")] == ["quay-4.0.1", "crane-7.0.1"]


def test_a_list_of_tolerated_flaws_is_about_dependencies(local_index, repo, released):
    repo.commit("Start", {"deny.toml": 'ignore = ["RUSTSEC-2099-0001"]\n'})
    released("v1.0.0")
    repo.commit("Take RUSTSEC-2099-0001 off the list", {"deny.toml": "ignore = []\n"})
    local_index.add(repo.path)
    audit = local_index.audit("v1.0.0")
    assert (audit["checked"], len(audit["dependencies"])) == (0, 1)


@pytest.mark.parametrize(
    ("link", "fixed", "expected"),
    [
        (("PACKAGE", HOME), "1.1.0", (["absent"], [])),
        (("PACKAGE", f"{HOME}/tree/main/quay"), "7.3.0", (["unknown"], ["unknown"])),
        (("PACKAGE", f"{HOME}-tools"), "1.1.0", ([], [])),
        (("WEB", HOME), "1.1.0", ([], [])),
    ],
)
def test_a_package_whose_home_is_here_needs_no_manifest(local_index, repo, released, database, link, fixed, expected):
    released("v1.0.0", "v1.1.0")
    list(local_index.update([repo.path, database(flaw_of("org.port:quay-core", "Maven", [link], fixed))]))
    assert (outcome(local_index, "v1.0.0"), outcome(local_index, "v1.1.0")) == expected
