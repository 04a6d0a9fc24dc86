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
        (f"Say that {CVE} does not apply to us", None),
    ],
)
def test_what_a_title_says_of_an_advisory(title, expected):
    assert stances(title, "", "", ["parse.c"]).get(CVE) == expected
