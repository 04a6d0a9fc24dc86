"""A project with one flaw, fixed on two lines by commits that name no advisory."""

import json

import pytest

SAFE = "int moor(char *name) {\n    log_arrival(name);\n    return reserve_berth(name);\n}\n"
FLAWED = SAFE.replace("    return", "    strcpy(board_line, name);\n    return")
FIXED = FLAWED.replace("strcpy(board_line, name)", "strlcpy(board_line, name, sizeof board_line)")
HOME = "https://github.com/example/harbour"
OTHERS = {
    f"src/{name}.c": f"int {name}(void) {{ return read_gauge_of_{name}(); }}\n" for name in ("tide", "wind", "fog")
}


def advisory(
    name="PYSEC-2099-1", events=("introduced", "1.0.0", "fixed", "1.0.1"), package="harbour", links=(), **more
):
    """`events` has names and versions in turn."""
    pairs = [{event: value} for event, value in zip(events[::2], events[1::2], strict=True)]
    affected = {"package": {"ecosystem": "PyPI", "name": package}, "ranges": [{"type": "ECOSYSTEM", "events": pairs}]}
    return {
        "id": name,
        "modified": "2099-01-01T00:00:00Z",
        "summary": "A long ship name overflows the board",
        "affected": [affected],
        "references": [{"type": kind, "url": url} for kind, url in links],
        **more,
    }


@pytest.fixture
def harbour(repo):
    repo.git("remote", "add", "origin", HOME)
    repo.commit("Start the harbour", {"src/moor.c": SAFE, **OTHERS})
    repo.tag("v0.9.0")
    repo.named["cause"] = repo.commit("Show arrivals on the board", {"src/moor.c": FLAWED})
    repo.tag("v1.0.0")
    for branch in ("release-1.0", "acme"):
        repo.git("branch", branch)
    repo.named["fix"] = repo.commit("Some fixes", {"src/moor.c": FIXED})
    repo.commit("Tidy up", {"src/moor.c": FIXED}, on="release-1.0")
    repo.tag("v1.0.1", "release-1.0")
    repo.commit("Paint the pier", {"src/pier.c": "int pier_colour = BLUE;\n"})
    repo.tag("v1.1.0")
    return repo


@pytest.fixture
def flaw(harbour):
    return advisory(links=[("FIX", f"{HOME}/commit/{harbour.named['fix']}")], aliases=["CVE-2099-0001"])


@pytest.fixture
def database(tmp_path):
    """Writes advisories into a folder, and gives that."""

    def written(*advisories):
        (folder := tmp_path / "osv").mkdir(exist_ok=True)
        for each in advisories:
            (folder / f"{each['id']}.json").write_text(json.dumps(each))
        return folder

    return written


def events(*names_and_values):
    return [{name: value} for name, value in zip(names_and_values[::2], names_and_values[1::2], strict=True)]


def by_semver(name, *names_and_versions, ecosystem="Go", **more):
    ranges = [{"type": "SEMVER", "events": events(*names_and_versions)}]
    return {"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges, **more}


@pytest.fixture
def released(repo):
    """Makes a commit for each tag, and gives them by tag."""
    repo.git("remote", "add", "origin", HOME)

    def release(*tags):
        commits = {}
        for tag in tags:
            folder = tag.rpartition("/")[0] or "src"
            commits[tag] = repo.commit(f"Work on step {repo.clock}", {f"{folder}/step.go": f"step({repo.clock})\n"})
            repo.tag(tag)
        return commits

    return release


@pytest.fixture
def states(local_index, repo, database):
    """Indexes an advisory with these `affected`, and gives its state in each version."""

    def ask(versions, *affected, **more):
        list(local_index.update([repo.path, database(advisory(affected=affected, **more))]))
        return " ".join(local_index.has("PYSEC-2099-1", version)["state"] for version in versions.split())

    return ask
