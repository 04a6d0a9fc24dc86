"""The fields of a message. The cases here and in cases/messages.jsonl are invented, and model-labelled."""

import json

import pytest

from indexer import Index
from indexer.parse.message import parse

from ..support import BANNER, ROOT, Repo, everything, note, titles

CASES = [json.loads(line) for line in (ROOT / "tests" / "cases" / "messages.jsonl").read_text().splitlines()]
HASH = "0123456789abcdef" * 2 + "01234567"


def below_title(text):
    return parse(f"Moor the ferry\n\n{text}\n")


@pytest.fixture(scope="module")
def case_records(tmp_path_factory):
    base = tmp_path_factory.mktemp("cases")
    repo, index = Repo(base / "cases"), Index(base / "index")
    hashes = repo.commits([case["message"] for case in CASES])
    index.add(repo.path)
    records = everything(index)
    return [records[f"cases:{commit}"] for commit in hashes]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case["kind"] for case in CASES])
def test_fields_of_an_indexed_commit(case_records, number):
    record, case = case_records[number], CASES[number]
    found = record | {"fixes": [int(issue[1:]) for issue in record["fixes"]]}
    assert {key: found[key] for key in case["expect"]} == case["expect"]
    assert record["message"] == case["message"]


@pytest.mark.parametrize(
    "text",
    [
        *("NONE", "none.", "`NONE`", "'None'", "**NONE**", "- NONE", "N/A", "NA", "No", "", "NONE\nNONE", "Not needed"),
        *("release-note-none", "/release-note-none", "No release note needed.", "<!-- Write it here -->\nNONE"),
        *("NONE (tests only)", "None - internal refactoring", "N/A, docs only", "No user-facing change."),
    ],
)
def test_ways_of_saying_none(text):
    assert below_title(note(text)).note is None


@pytest.mark.parametrize(
    "text",
    [
        *("Nonexistent berths are an error.", "No ferry docks twice.", "NA regions get lanterns.", "None is a policy."),
        *("`None` is now the default policy.", "Use <berth-name> & `--dock=*`.", "- One\n  - Two\n\nThree", "港を追加"),
        *(
            "Run:\n```sh\nferry dock\n```\nThen wait.",
            "#12 is fixed.",
            "/healthz answers sooner.",
            "None (the policy) is gone.",
            "None, Some and All are policies.",
        ),
    ],
)
def test_a_note_is_kept_whole(text):
    assert below_title(note(text)).note == text


@pytest.mark.parametrize(
    "shape",
    [
        *(
            "```Release-Note\n{}\n```",
            "```releasenote\n{}\n```",
            "```release note  \n{}\n```",
            "~~~release-note\n{}\n~~~",
        ),
        *(
            "````release-note\n{}\n````",
            "```release-note {}```",
            "```release-note\n{}```",
            "  ```release-note\n  {}\n  ```",
        ),
        *(
            "```release-note\n{}",
            "**Release note**:\n```\n{}\n```",
            "**Release note**: {}",
            "Release note:\n\n{}\n\ncc @a",
        ),
        f"#### Does this PR introduce a user-facing change?\n<!--\n{note('NONE')}\n-->\n{note('{}')}",
        *("```go\nx := 1\n```\n```release-note\n{}\n```\n```docs\nA guide\n```", "```release-note\r{}\r```"),
    ],
)
def test_ways_of_marking_a_note(shape):
    assert below_title(shape.format("Ferries dock once.")).note == "Ferries dock once."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (note("[action required] Export anchors."), True),
        (note("Anchors are gone. **Action Required**: export them."), True),
        ("```release-note-action-required\nExport anchors.\n```", True),
        (note("Anchors moved; no action required."), False),
        (note("Anchors moved. No further action is required."), False),
        (note("A transaction required two locks."), False),
        (f'<!-- include the string "action required" -->\n{note("Anchors moved.")}', False),
    ],
)
def test_action_required(text, expected):
    assert below_title(text).action_required is expected


@pytest.mark.parametrize(
    ("text", "sigs", "kinds", "areas"),
    [
        ("/sig node storage\n/area kubelet\n/kind\tbug", "node storage", "bug", "kubelet"),
        ("cc @kubernetes/sig-api-machinery-pr-reviews, @kubernetes/sig-cli-misc.", "api-machinery cli", "", ""),
        ("/kind bug\n/kind flake\n/remove-kind bug\n/area a/b\n/remove-area c", "", "flake", "a/b"),
        ("/sig node\n/remove-sig node\n/sig node", "node", "", ""),
        ("> /kind feature\n```\n/sig node\n```\nSee pkg/sig node and /kind bug.", "", "", ""),
        ("/kind bug <!-- or /kind feature -->\n/sig\nnode", "", "bug", ""),
    ],
)
def test_labels(text, sigs, kinds, areas):
    assert [" ".join(names) for names in below_title(text).labels] == [sigs, kinds, areas]


@pytest.mark.parametrize(
    ("text", "fixes"),
    [
        ("fixed #1, resolves #2 and Closed: #3. Fixes #1", "#1 #2 #3"),
        ("Fixes example/docks#4\nCloses https://github.com/example/docks/issues/5", "example/docks#4 example/docks#5"),
        ("It leaked.\n\nCloses gh-12", "#12"),
        ("See #6, ref #7, hotfixes #8, discloses #9.\nFixes #\n<!-- Fixes #10 -->\n```\nfixes #11\n```", ""),
    ],
)
def test_closed_issues(text, fixes):
    assert " ".join(below_title(text).closings.issues) == fixes


@pytest.mark.parametrize(
    ("message", "number", "title"),
    [
        (f"Merge pull request #7 from a/b\n\n{BANNER}. If you want to cherry-pick this, ask.\n\nMoor it", 7, "Moor it"),
        ("Merge branch 'b' into 'main'\n\nMoor it\n\nSee merge request example/harbour!7", 7, "Moor it"),
        ("Merged PR 7: Moor it", 7, "Moor it"),
        ("Auto merge of #7 - a:b, r=c\n\nMoor it", 7, "Moor it"),
        ("Moor it (#5) (#7)\r\n\r\nAs in (#6)", 7, "Moor it (#5) (#7)"),
        ("Moor it (#5) again", None, "Moor it (#5) again"),
        ("Moor it\n\nMerge pull request #7 from a/b", None, "Moor it"),
        ("", None, ""),
    ],
)
def test_pull_request_and_title(message, number, title):
    found = parse(message)
    assert (found.pull and found.pull.number, found.title) == (number, title)


@pytest.mark.parametrize(
    ("branch", "text", "picked"),
    [
        ("automated-cherry-pick-of-#3-#4-origin-release-1.5", "Automated cherry pick of #2", "#3 #4"),
        ("work", "Moor it\n\nCherry pick of #3 and #4 on release-1.5.", "#3 #4"),
        ("work", "[release-1.5] Backport #3", "#3"),
        ("work", "Moor it\n\nWe may later cherry pick #3.", ""),
        ("revert-8-automated-cherry-pick-of-#3-release-1.5", 'Revert "Automated cherry pick of #3"', ""),
    ],
)
def test_backported_pull_requests(branch, text, picked):
    said = parse(f"Merge pull request #9 from a/{branch}\n\n{text}").references
    assert " ".join(said.branch_picks or said.picked_pulls) == picked


def test_only_a_whole_trailer_line_names_the_upstream():
    assert below_title(f"Kubernetes-commit: {HASH.upper()} \r").upstream == HASH
    assert below_title(f"It adds Kubernetes-commit: {HASH}\nKubernetes-commit: soon").upstream is None


def test_boilerplate_is_kept_but_not_searched(local_index, repo):
    repo.commit("Start")
    repo.pull(7, "Moor it", "<!-- Thanks, sailor -->\n**Special notes for your reviewer**: mind the tide")
    local_index.add(repo.path)
    assert [titles(local_index, word) for word in ("submit", "sailor", "reviewer", "tide")] == [[], [], [], ["Moor it"]]
    assert "Thanks, sailor" in local_index.show("#7")[0]["message"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"```release-note\n{word}\n```", None) for word in ("NOTE", "Non", "TBD", "``")),
        ("```release-note\nnone\nFerries dock once.\n```", "Ferries dock once."),
        ("```release-note\nFerries dock once.\n``\n```", "Ferries dock once."),
        ("```\nrelease-note\nFerries dock once.\n```", "Ferries dock once."),
        ("BREAKING-CHANGE: Dock once,\nand no more.\n\nSigned-off-by: A <a@example.org>", "Dock once,\nand no more."),
    ],
)
def test_what_is_left_of_a_carelessly_written_note(text, expected):
    assert parse(f"Dock\n\n{text}\n").note == expected
