"""An audit lists the project's own flaws, and none that its history only mentions."""

import pytest

from ...support import DAY
from .conftest import HOME, advisory

CVE, GHSA = "CVE-2099-0007", "GHSA-2222-3333-4444"
CODE = {"src/fare.c": "int fare = checked_add(base, extra);\n"}


def listed(index, *sources):
    list(index.update(sources))
    audit = index.audit("v1.1.0")
    own = [each["ids"][0] for each in (*audit["advisories"], *audit["undecided"])]
    return own, [each["ids"][0] for each in audit["dependencies"]]


@pytest.mark.parametrize(
    ("message", "alone", "with_its_advisory"),
    [
        (f"Check the fare\n\nThis fixes {CVE}.", [CVE], [CVE]),
        (f"Check the fare\n\nSee {CVE}.", [CVE], []),
        (f"Check the fare\n\nThe rope library 2.6.1 now drops the header on a redirect ({CVE}).", [], []),
        (f"Survive on systems with the {CVE} patch", [], []),
        (f"Check the fare\n\nhttps://github.com/another/rope/security/advisories/{GHSA}", [], []),
        (f"Check the fare\n\n{HOME}/security/advisories/{GHSA}", [GHSA], [GHSA]),
    ],
)
def test_a_commit_counts_if_it_says_that_it_is_the_fix(
    local_index, harbour, flaw, database, message, alone, with_its_advisory
):
    harbour.clock += 100 * DAY
    harbour.commit(message, CODE)
    assert listed(local_index, harbour.path) == (alone, [])
    anothers = advisory("PYSEC-2099-7", package="rope", aliases=[CVE])
    assert listed(local_index, database(flaw, anothers)) == (with_its_advisory, [])


@pytest.mark.parametrize(
    ("entry", "own"),
    [
        (f"Fixed an overflow of the fare ({CVE}).", [CVE]),
        (f"Fast writes are back. They were off due to {CVE}, which the interpreter has mended.", []),
    ],
)
def test_so_does_an_entry_of_a_changelog(local_index, harbour, entry, own):
    harbour.clock += 100 * DAY
    harbour.commit("Work on the fare", CODE | {"CHANGELOG.md": f"# Changes\n\n## 1.2.0\n\n- {entry}\n"})
    harbour.tag("v1.2.0")
    assert listed(local_index, harbour.path) == (own, [])


def test_a_tag_tells_of_the_flaws_of_dependencies_too(local_index, harbour, flaw, database):
    harbour.clock += 100 * DAY
    harbour.commit("Work on the fare", CODE)
    lines = [
        "* CVE-2099-0002",
        "* Update rope to 2.1 for CVE-2099-0003",
        f"* [CVE-2099-0004](https://github.com/another/rope/security/advisories/{GHSA})",
        "* We are not affected by CVE-2099-0005",
        f"* {CVE}",
    ]
    harbour.git(
        "-c", "user.name=Tagger", "-c", "user.email=t@example.org", "tag", "v1.2.0", "main", "-m", "\n".join(lines)
    )
    anothers = advisory("PYSEC-2099-7", package="rope", aliases=[CVE])
    assert listed(local_index, harbour.path, database(anothers)) == (["CVE-2099-0002", CVE], [])
    assert listed(local_index, database(flaw)) == (["CVE-2099-0002"], [CVE])


@pytest.mark.parametrize(
    ("written", "rows"),
    [
        (f"[{CVE}](https://example.org/a) ([{GHSA}](https://example.org/b))", [[CVE, GHSA]]),
        (f"{GHSA} ({CVE})", [[CVE, GHSA]]),
        (f"{CVE} and {GHSA}", [[CVE], [GHSA]]),
        (f"{CVE} (CVE-2099-0008)", [[CVE], ["CVE-2099-0008"]]),
    ],
)
def test_an_id_in_brackets_is_another_name_of_the_flaw(index, harbour, written, rows):
    harbour.clock += 100 * DAY
    fix = harbour.commit(f"Check the fare ({CVE})", CODE)
    harbour.commit("Release 1.2.0", {"CHANGELOG.md": f"# Changes\n\n## 1.2.0\n\n- Security fix for {written}\n"})
    harbour.tag("v1.2.0")
    harbour.commit(f"Go back\n\nThis reverts commit {fix}.", dict.fromkeys(CODE))
    index.add(harbour.path)
    assert sorted(each["ids"] for each in index.audit("v1.1.0")["advisories"]) == rows
    assert [index.has(name, "main")["state"] for name in rows[0]] == ["reverted"] * len(rows[0])


@pytest.mark.parametrize(
    ("entries", "is_joined"),
    [
        ([f"{CVE}: a long ship name overflows the board [3]"], True),
        ([f"{CVE}: a long ship name overflows the log"], False),
        ([f"{name}: a long ship name overflows the board" for name in (CVE, "CVE-2099-0001")], False),
    ],
)
def test_a_changelog_may_mistype_an_id(local_index, harbour, database, entries, is_joined):
    harbour.clock += 100 * DAY
    notes = "".join(f"- {entry}\n" for entry in entries)
    harbour.commit("Release 1.2.0", {"CHANGELOG.md": f"# Changes\n\n## 1.2.0\n\n{notes}"})
    harbour.tag("v1.2.0")
    flaw = advisory(events=("introduced", "1.0.0", "fixed", "1.2.0"), aliases=["CVE-2099-0001"])
    own, _ = listed(local_index, harbour.path, database(flaw))
    assert sorted(own) == (["CVE-2099-0001"] if is_joined else ["CVE-2099-0001", CVE])


@pytest.mark.parametrize(
    ("message", "has_manifest", "is_own"),
    [
        (f"Drop rope to calm govulncheck\n\nFixes {CVE}.", True, False),
        (f"Move to cable to resolve {CVE}\n\nRope is flagged by `cargo audit` as {CVE}.", True, False),
        (f"Replace a vulnerable dependency ({CVE})", True, False),
        (f"Replace a vulnerable dependency ({CVE})", False, True),
        (f"Parse fares with cable ({CVE})", True, True),
        (f"Parse fares with cable ({CVE})\n\nThe tests and govulncheck pass.", True, True),
    ],
)
def test_a_dependency_may_be_dropped_or_replaced(local_index, harbour, message, has_manifest, is_own):
    harbour.clock += 100 * DAY
    harbour.commit(message, CODE | ({"go.mod": "require example.org/cable v1.0.0\n"} if has_manifest else {}))
    assert listed(local_index, harbour.path) == (([CVE], []) if is_own else ([], [CVE]))


def test_a_pull_request_may_leave_it_to_its_commit_to_say_so(local_index, harbour):
    harbour.clock += 100 * DAY
    files = CODE | {"go.mod": "require example.org/cable v1.0.0\n"}
    harbour.pull(7, f"Move to cable ({CVE})", commits=[f"Use cable\n\ngovulncheck flags rope as {CVE}."], files=files)
    assert listed(local_index, harbour.path) == ([], [CVE])
