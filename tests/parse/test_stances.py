import pytest

from indexer.conventions.advisories import stances

CVE = "CVE-2099-0001"


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (f"[{CVE}] Fix a leak caused by loops", "fixes"),
        (f"Break out of an endless loop ({CVE})", "fixes"),
        (f"{CVE}: don't apply a stranger's template", "fixes"),
        (f"Mend a regression caused by the fix for {CVE}", None),
        (f"{CVE}: not fixed yet", None),
        (f"Deal with {CVE}", "fixes"),
        (f"Do not crash on an interpreter with the fix for {CVE}", None),
        (f"Say that {CVE} does not apply to us", None),
    ],
)
def test_what_a_title_says_of_an_advisory(title, expected):
    assert stances(title, "", "", ["parse.c"]).get(CVE) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"This fixes {CVE}.", "fixes"),
        (f"Bug: https://example.org/docs/{CVE}.html", "names"),
        (f"More on it in {CVE}", "names"),
        (f"There is more on it in {CVE}", None),
        (f"A long name could overflow the arrival board ({CVE}).", "names"),
        (f"The flaw in the arrival board was assigned {CVE} last week.", "names"),
        (f"Limit the length of each name to prevent the overflow of {CVE} on the board.", "names"),
        (f"Rope 2.6.1 no longer sends the header to another host ({CVE}).", None),
        (f"The authors of Rope told us about it in {CVE} last week.", None),
        (f"Add a workaround for {CVE}.", None),
    ],
)
def test_what_a_body_says_of_an_advisory(body, expected):
    assert stances("Check the fare", "", body, ["parse.c"]).get(CVE) == expected
