"""Whatever the user has told git, the answers are the same."""

import contextlib
import shutil

import pytest

from indexer import Index
from indexer.git import process as running_git

from ..reports.picks.conftest import GIT_VERSION
from ..support import Command, Repo

DOCK = "def moor():\n" + "".join(f"    rope_{number} = {number}\n\n" for number in range(12))
# In a value, {files} is a folder of the files that the fixture writes.
SETTINGS = {
    "attr.tree": "refs/hidden/attributes",
    "blame.ignoreRevsFile": "{files}/commits",
    "blame.showRoot": "true",
    "color.diff": "always",
    "color.grep": "always",
    "color.ui": "always",
    "core.abbrev": "4",
    "core.attributesFile": "{files}/attributes",
    "core.bigFileThreshold": "1",
    "core.ignoreCase": "true",
    "core.quotePath": "true",
    "core.useReplaceRefs": "true",
    "diff.algorithm": "patience",
    "diff.context": "9",
    "diff.default.binary": "true",
    "diff.external": "false",
    "diff.indentHeuristic": "false",
    "diff.interHunkContext": "30",
    "diff.noprefix": "true",
    "diff.orderFile": "{files}/absent",
    "diff.relative": "true",
    "diff.renames": "false",
    "diff.suppressBlankEmpty": "true",
    "diff.tides.binary": "true",
    "diff.tides.textconv": "false",
    "diff.tides.xfuncname": "rope.*",
    "format.pretty": "oneline",
    "grep.column": "true",
    "grep.lineNumber": "true",
    "grep.patternType": "perl",
    "i18n.commitEncoding": "ISO-8859-1",
    "i18n.logOutputEncoding": "UTF-16",
    "log.abbrevCommit": "true",
    "log.decorate": "full",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "mailmap.file": "{files}/mailmap",
    "merge.conflictStyle": "diff3",
    "merge.default": "union",
    "merge.directoryRenames": "false",
    "merge.renames": "false",
    "submodule.recurse": "true",
    "trace2.normalTarget": "/dev/stdout",
}
VARIABLES = {
    "GIT_ALLOC_LIMIT": "1",
    "GIT_ATTR_SOURCE": "refs/hidden/attributes",
    "GIT_DIFF_OPTS": "--unified=9",
    "GIT_EXTERNAL_DIFF": "false",
    "GIT_GLOB_PATHSPECS": "1",
    "GIT_GRAFT_FILE": "{files}/commits",
    "GIT_ICASE_PATHSPECS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NAMESPACE": "other",
    "GIT_NOGLOB_PATHSPECS": "1",
    "GIT_SHALLOW_FILE": "{files}/commits",
    "GIT_TRACE": "/dev/stdout",
    "GIT_TRACE2": "/dev/stdout",
}


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("settings") / "harbour")
    lamp = "".join(f"wick_{number} = {number}\n" for number in range(12))
    start = {"dock.py": DOCK, "DOCK.py": "", "lamp.py": lamp, "tidé.c": DOCK, ".gitattributes": "*.c diff=tides\n"}
    root = repo.commit("Add the dock", start)
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    counted = DOCK.replace("rope_3 = 3", "rope_3 = count_berths()").replace("rope_9 = 9", "rope_9 = 90")
    feature = repo.commit("feat: count berths (#2)", {"dock.py": counted, "tidé.c": counted})
    fixed = counted.replace("count_berths()", 'fail("no berth is free for the ferry")')
    repo.commit("fix: count berths right (#3)", {"dock.py": fixed})
    repo.commit("Move the lamp (#4)", {"lamp.py": None, "light/lamp.py": lamp, "DOCK.py": "loud = 1\n"})
    repo.commit("fix: trim the wick (#5)", {"light/lamp.py": lamp.replace("= 5", "= trimmed()")})
    repo.tag("v1.1.0")
    repo.git("replace", feature, root)
    repo.git("update-ref", "refs/hidden/attributes", repo.commit("Hide", {".gitattributes": "* binary\n"}, on=None))
    repo.git("checkout", "--quiet", "--force", "main")
    (repo.path.parent / "commits").write_text(f"{feature}\n")
    (repo.path.parent / "attributes").write_text("* binary linguist-generated\n")
    (repo.path.parent / "mailmap").write_text("Somebody Else <else@example.org> <zoe@example.org>\n")
    return repo


def answers(repo):
    """From an index that is built anew."""
    shutil.rmtree(repo.path / ".git" / "commitdex", ignore_errors=True)
    running_git._driver_settings.cache_clear()
    with contextlib.chdir(repo.path):
        index = Index.at_hand()
        queries = (
            "",
            "follow:dock.py",
            "follow:light/lamp.py",
            "added:count_berths",
            "removed:rope_4",
            "function:moor",
        )
        found = {query: list(index.records(query)) for query in queries}
        found["lines"] = index.show("dock.py:1-20")
        found["message"] = index.search('"no berth is free for the ferry"', version="1.1.0")
        found["verdicts"] = [index.has(pr, version) for pr in ("#3", "#5") for version in ("1.0.0", "HEAD", "./")]
        found["missing"] = index.missing("release-1.0", apply_check=GIT_VERSION >= (2, 38))
    return found


@pytest.fixture(scope="module")
def usual(harbour):
    found = answers(harbour)
    assert [len(found[query]) for query in ("follow:dock.py", "added:count_berths", "lines")] == [3, 1, 3]
    return found


@pytest.mark.parametrize("place", ["user's file", "repository's file", "git -c", "numbered variables"])
def test_no_setting_changes_an_answer(harbour, usual, place, tmp_path, monkeypatch, request):
    settings = {name: value.format(files=harbour.path.parent) for name, value in SETTINGS.items()}
    if place == "git -c":
        monkeypatch.setenv("GIT_CONFIG_PARAMETERS", " ".join(f"'{name}={value}'" for name, value in settings.items()))
    elif place == "numbered variables":
        monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(settings)))
        for number, (name, value) in enumerate(settings.items()):
            monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", name)
            monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    else:
        for name, value in settings.items():
            harbour.git("config", "--file", tmp_path / ".gitconfig", name, value)
        if place == "user's file":
            monkeypatch.setenv("HOME", str(tmp_path))
        else:
            harbour.git("config", "include.path", tmp_path / ".gitconfig")
            request.addfinalizer(lambda: harbour.git("config", "--unset", "include.path"))
    assert answers(harbour) == usual


@pytest.mark.parametrize("name", VARIABLES)
def test_no_variable_changes_an_answer(harbour, usual, name, monkeypatch):
    monkeypatch.setenv(name, VARIABLES[name].format(files=harbour.path.parent))
    assert answers(harbour) == usual


def test_a_folder_that_the_user_calls_safe_is_read(harbour, tmp_path):
    dex = Command("", cwd=harbour.path)
    harbour.git("config", "--file", tmp_path / ".gitconfig", "safe.directory", harbour.path)
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "HOME": str(tmp_path)}
    assert "Add the dock" in dex("search", "follow:dock.py", env=dex.env | foreign).stdout
