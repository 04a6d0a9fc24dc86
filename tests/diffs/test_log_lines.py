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
