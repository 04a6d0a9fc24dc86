"""Which packages are a repository's own, and which of its tags are their versions."""

import json

import pytest

from indexer import Index

from ...support import everything, git
from .conftest import HOME, advisory, by_semver

CRATE = '[package]\nname = "{}"\nversion = "{}"\n'
POM = '<project xmlns="http://maven.apache.org/POM/4.0.0">{}</project>'
PARENT = "<parent><groupId>org.port</groupId><artifactId>all</artifactId><version>{}</version></parent>"
QUAY = "<artifactId>quay</artifactId>"
PROJECT = "<Project><PropertyGroup>{}</PropertyGroup></Project>"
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
        ("Maven", "org.port:quay", "pom.xml", POM.format(f"<name>Kai&oslash;</name><groupId>org.port</groupId>{QUAY}")),
        ("Maven", "org.port:quay", "core/pom.xml", POM.format(PARENT.format("1.1.1-SNAPSHOT") + QUAY)),
        ("Maven", "org.port:quay", "core/pom.xml", POM.format(PARENT.format("${revision}") + QUAY)),
        ("Maven", "org.port:quay", "quay/build.gradle", "group 'org.port'\n"),
        ("Maven", "org.port:harbour-quay", "quay/build.gradle.kts", 'group = "org.port"\n'),
        ("Maven", "org.port:quay", "core/gradle.properties", "GROUP=org.port\nPOM_ARTIFACT_ID=quay\n"),
        ("NuGet", "Port.Quay", "src/Port.Quay/Port.Quay.csproj", PROJECT.format("")),
        ("NuGet", "Port.Quay", "src/Core/Core.fsproj", PROJECT.format("<PackageId>port.quay</PackageId>")),
        ("NuGet", "Port.Quay", "src/Port.Quay.csproj", PROJECT.format("<PackageId>$(AssemblyName)</PackageId>")),
        ("NuGet", "Port.Quay", "build/a.nuspec", "<package><metadata><id>Port.Quay</id></metadata></package>"),
        ("Packagist", "port/quay", "composer.json", '{"name": "port/quay"}'),
        ("Pub", "quay", "pubspec.yaml", "name: quay\n"),
        ("Hex", "quay", "mix.exs", "def project, do: [app: :quay]\n"),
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


GROUPED = {"build.gradle": "allprojects {\n  group = 'org.port'\n}\n", "quay/build.gradle": "\n"}
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("files", "flaw", "expected"),
    [
        (GROUPED, flaw_of("org.port:quay", "Maven"), ["absent"]),
        (GROUPED | {"settings.gradle": "rootProject.name = 'pier'\n"}, flaw_of("org.port:pier", "Maven"), ["absent"]),
        (GROUPED, flaw_of("org.port:quay", "Maven", fixed="0.7.3"), ["unknown"]),
        (GROUPED, flaw_of("org.port:crane", "Maven", OURS), []),
        (GROUPED, flaw_of("org.stranger:quay", "Maven"), []),
        ({"quay/build.gradle": "\n"}, flaw_of("org.port:quay", "Maven", OURS), ["absent"]),
        ({"a/pom.xml": POM.format(PARENT.format("7.0.0") + QUAY)}, flaw_of("org.port:quay", "Maven"), ["unknown"]),
        ({"pom.xml": POM.format(PARENT.format("1.1.0") + QUAY)}, flaw_of("org.port:all", "Maven"), []),
        ({"pom.xml": POM.format(PARENT.format("1.1.0") + QUAY)}, flaw_of("org.stranger:quay", "Maven", OURS), []),
        ({"pom.xml": "<project>"}, flaw_of("org.port:quay", "Maven"), []),
        ({"pom.xml": f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e12;</a>'}, flaw_of("org.port:quay", "Maven"), []),
        ({"src/Quay.csproj": PROJECT.format("")}, flaw_of("Quay", "NuGet", fixed="0.7.3"), ["unknown"]),
        ({"src/Quay.csproj": PROJECT.format("<IsPackable>False</IsPackable>")}, flaw_of("Quay", "NuGet"), []),
        (
            {"src/Quay.csproj": PROJECT.format("")},
            flaw_of("Quay", "NuGet", [("WEB", "https://github.com/stranger/wharf/pull/3")]),
            [],
        ),
    ],
)
def test_a_build_may_leave_out_a_part_of_the_name_or_the_version(
    local_index, repo, released, database, files, flaw, expected
):
    repo.commit("Start", files)
    released("v1.0.0", "v1.1.0")
    list(local_index.update([repo.path, database(flaw)]))
    assert outcome(local_index, "v1.0.0") == expected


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


def test_the_projects_last_release_is_upgraded_to_one_of_the_package(index, repo, split, database):
    split("quay-1.3.0 crane-7.0.0", "quay-1.3.1", "crane-7.0.1")
    early = flaw_of("quay", fixed="1.2.0") | {"id": "PYSEC-2099-2"}
    list(index.update([repo.path, database(early, flaw_of("quay", fixed="1.3.1"))]))
    assert [index.audit(tag)["upgrade"] for tag in ("v1.1.0", "v1.2.1")] == ["quay-1.3.1", "quay-1.3.1"]
    assert index.has("PYSEC-2099-2", "v1.1.0")["upgrade"] == "v1.2.0"
    assert index.has("PYSEC-2099-1", "v1.2.1")["shipped_in"] == ["quay-1.3.1"]


@pytest.mark.parametrize(("folders", "upgrade"), [(["quay"], "quay-1.3.1"), (["quay", "crane"], None)])
def test_so_it_is_for_a_change_of_one_package(local_index, repo, split, folders, upgrade):
    split("quay-1.3.0 crane-7.0.0")
    fix = repo.commit("Check the load", {f"{name}/load.rs": "check(load);\n" for name in folders})
    repo.tag("quay-1.3.1")
    repo.tag("crane-7.0.1")
    local_index.add(repo.path)
    assert local_index.has(fix, "v1.2.1")["upgrade"] == upgrade


@pytest.mark.parametrize(
    ("fixed", "expected"),
    [("1.0.1", "present present"), ("1.2.1", "absent present"), ("1.3.0", "absent absent")],
)
def test_two_tags_may_spell_one_version(released, states, fixed, expected):
    released("v1.0.0", "v1.1.0", "v1.2.0", "v1.2.1", "harbour-1.2.1", "harbour-1.3.0")
    flaw = by_semver("harbour", "introduced", "0", "fixed", fixed, ecosystem="crates.io", versions=["1.0.0"])
    assert states("v1.2.1 harbour-1.2.1", flaw) == expected


def test_a_packages_first_tag_outranks_the_projects_on_that_commit(repo, split, states):
    split("harbour-1.2.1 quay-1.2.2", "quay-1.2.3 crane-7.0.0")
    flaw = by_semver("quay", "introduced", "0", "fixed", "1.2.2", ecosystem="crates.io", versions=["1.2.0"])
    assert states("v1.2.1 quay-1.2.2", flaw) == "absent present"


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
