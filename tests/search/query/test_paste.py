import pytest

from indexer import limits, split_query
from indexer.search.query.paste import Paste, as_paste

from ..ranking.tides import REPORT, TRACE


@pytest.mark.parametrize(
    ("query", "paste"),
    [
        ("one line sig:node", None),
        ("one line\n\n", None),
        ("two\nlines", Paste("two\nlines", "")),
        ("sig:node\r\nabove", Paste("sig:node\nabove", "")),
        ("text\nsig:node -is:merge\n", Paste("text", "sig:node -is:merge")),
        ("text\nsig:node and a word", Paste("text\nsig:node and a word", "")),
        ("text\npath: /home/me", Paste("text\npath: /home/me", "")),
        ("text\nError:1", Paste("text\nError:1", "")),
    ],
)
def test_only_a_last_line_of_qualifiers_filters(query, paste):
    assert as_paste(query) == paste


def test_a_line_that_is_too_long_for_a_query_is_a_paste():
    assert as_paste("a " * limits.QUERY_WORDS) is None
    assert as_paste("a " * (limits.QUERY_WORDS + 1)).text.count("a") == limits.QUERY_WORDS + 1
    assert as_paste("船" * limits.QUERY_CHARACTERS) is None
    assert as_paste("船" * (limits.QUERY_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("text", "is_report"),
    [
        (REPORT, True),
        (f"It fails today:\n{TRACE}", True),
        (f"It fails:\n{TRACE}", False),
        (f"depth_at()\n```\n{TRACE}```", True),
        (f"```\n{TRACE}```", False),
        (f"{TRACE}I saw this when we sailed out at low water", True),
        (f"{TRACE}I saw this when we sailed at low water", False),
        (f"{TRACE}It says ebb=3 and then I get this one when we sail out", False),
        (f"{TRACE}It then says ebb=3 and I get this when we sail out", False),
        (f"{TRACE}It then says ebb=3 and I get this when we sail out late", True),
        (TRACE, False),
        ("====== test session starts ======\n>       return [depth(at) for at in hours if at is not None]", False),
        ("Traceback \x1b[36m(most recent call last)\x1b[39m:\n  File tides.py:2 in depth", False),
        ('Exception in thread "main" java.lang.NullPointerException\n\tat org.Tides.depth(Tides.java:2)', False),
        (f"{TRACE}Shadow bytes around the buggy address:\nThe legend of the shadow bytes follows:", False),
        ("Thread 1 received signal SIGSEGV, Segmentation fault.\n#0  depth () at tides.c:2", False),
        ("thread 'main' panicked at src/tides.rs:2:5:\nattempt to subtract with overflow", False),
        ("10:01:02 the ferry did not dock\n10:01:03 the ferry will be sent away again", False),
    ],
)
def test_a_report_has_words_of_a_person(text, is_report):
    assert as_paste(text).is_report == is_report


def test_the_clauses_of_a_paste_can_be_dropped_and_joined_again():
    text, *filters = (clause["text"] for clause in split_query("a - b\n(c\nsig:node is:merge"))
    assert filters == ["sig:node", "is:merge"]
    assert as_paste(f"{text} is:merge") == Paste("a - b\n(c", "is:merge")
