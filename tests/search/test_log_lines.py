"""From a line as it was printed to the commit that added its format string."""

import pytest

from indexer import Index

from ..support import Repo

PRINTED = {
    "dock.c": (
        'log("Could not sync the berth dir: %s (%zu%% full)\\n", why, n);',
        "Could not sync the berth dir: EIO (97% full)",
    ),
    "tide.go": (
        'return fmt.Errorf("tide table %q is stale by %v: %w", name, age, err)',
        'tide table "north" is stale by 3h: EOF',
    ),
    "raw.go": ('log.Printf(`unknown buoy "%s" in the channel`, id)', 'unknown buoy "7" in the channel'),
    "winch.py": (
        """raise ValueError(f'the winch {name!r} slipped {count:d} times')""",
        "the winch 'aft' slipped 3 times",
    ),
    "rope.py": ('LOG.warning("Rope %(name)s has frayed beyond repair", rope)', "Rope r1 has frayed beyond repair"),
    "crane.rs": (
        'error!("crane {} cannot lift {:?} tonnes {{max}}", id, load);',
        "crane 4 cannot lift 80 tonnes {max}",
    ),
    "Gate.java": (
        'log.error("Gate {} refused the \\"manifest\\" of {}", gate, ship);',
        'Gate 2 refused the "manifest" of Ada',
    ),
    "fog.js": ("throw new Error(`fog horn ${horn.id} is out of steam`);", "fog horn 12 is out of steam"),
    "reply.c": ('addReply(c, "-MOORING The ferry is still at sea\\r\\n");', "MOORING The ferry is still at sea"),
    "Hold.java": ('format("holds %,d crates of % x too many", n, id)', "holds 1,200 crates of 1f too many"),
    "kernel.c": (
        'pr_err("lamp failed with %pe on deck %ls today", e, name);',
        "lamp failed with -EIO on deck aft today",
    ),
    "sail.rb": ('raise "the sail #{sail.name} cannot be hoisted"', "the sail jib cannot be hoisted"),
    "pump.sh": ('echo "the pump $pump has run dry again"', "the pump p4 has run dry again"),
}


@pytest.fixture(scope="module")
def logged(tmp_path_factory, new_location):
    repo, index = Repo(tmp_path_factory.mktemp("code") / "harbour"), Index(new_location())
    for path, (code, _) in PRINTED.items():
        repo.commit(f"Add {path}", {path: f"{code}\n"})
    repo.tag("v1.0.0")
    repo.commit("Indent", {"fog.js": f"  {PRINTED['fog.js'][0]}\n"})
    repo.commit("Reword", {"fog.js": "throw new Error('no steam');\n"})
    repo.commit("Top up the boiler\n\nIt logged: ERROR crane 4 cannot lift 80 tonnes {max}")
    index.add(repo.path, diffs=True)
    return index


@pytest.mark.parametrize("path", PRINTED)
def test_each_languages_format_string(logged, path):
    results = logged.search(f"Mar 4 04:17:04 node4 app[4252]: {PRINTED[path][1]}")
    first = results["code"][0]
    assert (first["path"], first["added"]["title"], first["added"]["shipped_in"]) == (path, f"Add {path}", ["v1.0.0"])
    assert first["text"] in PRINTED[path][0]


def test_it_leads_on_to_the_later_changes_of_that_line(logged):
    results = logged.search("12:00:41 fog horn 12 is out of steam")
    assert results["best"] == "code"
    assert [(link["title"], link["removed"]) for link in results["code"][0]["changed"]] == [
        ("Indent", False),
        ("Reword", True),
    ]


def test_a_message_that_quotes_the_line_is_the_better_answer(logged):
    results = logged.search("12:00:41 ERROR crane 9 cannot lift 75 tonnes {max}")
    assert (results["best"], results["near"][0]["title"], len(results["code"])) == ("near", "Top up the boiler", 1)


@pytest.mark.parametrize("query", ["frayed beyond repair", "fog horn", "steam of out is horn fog, he said"])
def test_keywords_and_other_lines_show_no_code(logged, query):
    assert logged.search(query)["code"] == []


def test_it_leads_with_the_code_as_the_version_has_it(repo, index):
    code, line = 'log("could not lower the gangway of %s", ship)\n', "12:00:41 could not lower the gangway of Osprey"
    repo.commit("Test it", {"tests/test_gangway.py": 'assert log == "could not lower the gangway of Osprey"\n'})
    repo.commit("Log it", {"old/gangway.py": code})
    repo.tag("v1.0.0")
    repo.commit("Move it", {"old/gangway.py": None, "src/deck.py": code})
    repo.commit("Try without it", {"src/deck.py": ""}, on="topic", parents=[repo.tip()])
    index.add(repo.path, diffs=True)
    now, then = index.search(line)["code"][0], index.search(line, version="1.0.0")["code"][0]
    assert (now["path"], now["present"], then["path"]) == ("src/deck.py", True, "old/gangway.py")
    assert then["added"]["included"] and [link["title"] for link in now["changed"] if link["removed"]] == []
    repo.commit("Drop it", {"src/deck.py": ""})
    index.add(repo.path)
    gone = index.search(line)["code"][0]
    assert (gone["present"], gone["changed"][-1]["title"], gone["changed"][-1]["removed"]) == (False, "Drop it", True)
