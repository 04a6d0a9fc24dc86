"""Seeded fuzzing. For a long run with new seeds: COMMITDEX_FUZZ_EXAMPLES=50000 pytest tests/test_fuzz.py"""

import json
import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import QUALIFIERS, Index, QueryError, SourceError
from indexer.parse.message import parse
from indexer.sources.files import Files
from indexer.sources.logs import read_log
from indexer.store.schema.document import to_document

from .linked import records_of
from .support import BANNER, EXAMPLE_LOG

EXAMPLES = int(os.environ.get("COMMITDEX_FUZZ_EXAMPLES", 0))
fuzzing = settings(max_examples=EXAMPLES or 200, derandomize=not EXAMPLES)

QUERY_PIECES = (
    *(f"{name}:" for name in QUALIFIERS),
    *' ()"-*,#/:.',
    *(
        " ",
        " ",
        " OR ",
        " AND ",
        "NOT ",
        "..",
        "ferry",
        "syncFerry",
        "lant",
        "v1.0.0",
        "v1.1.0",
        "11",
        "abcdef0",
        "merge",
    ),
    *("2017", "0001", "9999-12-31", "T23:59-23:59", "9" * 30, "https://forge.example.org/a/b/pull/", "harbour", "a/b#"),
    *("\0", "\ud800", "\u201c", "\u0130", "\u00b2", "\u0663", "\u0301", "\u6e2f", "\ufdfa", "\x1c", "\x85", "\n", "\\"),
)
MESSAGE_PIECES = (
    *(
        "\n",
        "\n",
        "\n\n",
        "\r",
        " ",
        "`",
        "```",
        "~~~",
        "```release-note",
        "\n```\n",
        "<!--",
        "-->",
        "NONE",
        "ferry",
        '"',
    ),
    *(
        "**Release note**:",
        "Release note",
        "What this PR does:",
        BANNER,
        "Merge pull request #7 from a/",
        "#8",
        " (#9)",
    ),
    *(
        "/sig ",
        "/remove-kind ",
        "@kubernetes/sig-",
        "-misc",
        "Fixes ",
        "Revert ",
        "This reverts commit ",
        "abcdef0",
        "-",
    ),
    *("cherry-pick-of-", "Cherry pick of ", "revert-", "Kubernetes-commit: ", "\x1b[31m", "\u0130", "\u017f", "\u0663"),
)
LOG_PIECES = (
    *("\n", "\n", "\n\n", "\n    ", "\r", " ", "\t", "| ", "* ", "|\\", "commit abcdef0\n", "commit abcd", "abcdef1 "),
    *(
        "Author: A <a@b>\n",
        "Date: ",
        "Merge: abcdef0 abcd\n",
        "parent abcdef0\n",
        "committer C <c> ",
        "gpgsig ",
        "1 +9999",
    ),
    *(
        "Fri Jul 14 03:40:00 ",
        "0001-01-01",
        "9999",
        "99999999999",
        " +2359",
        " -2359",
        "(HEAD -> a) ",
        "diff --git",
        "M\t",
    ),
    *("+++ b/", " a | 1", BANNER, "Kubernetes-commit: abcdef0", "Merge pull request #7 from a/b", "\x1b[m", "ferry"),
)


def texts(pieces, most=30):
    piece = st.one_of(*[st.sampled_from(pieces)] * 2, st.sampled_from(pieces[:12]), st.text(max_size=2))
    return st.integers(0, most).flatmap(lambda size: st.lists(piece, min_size=size, max_size=size)).map("".join)


@pytest.fixture(scope="module")
def searched(story, tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("fuzz"))
    index.add(story.path)
    index.add(EXAMPLE_LOG)
    return index


@fuzzing
@given(query=texts(QUERY_PIECES, 10))
def test_any_query_is_answered_or_refused(searched, query):
    json.dumps(searched.complete(query), ensure_ascii=False).encode()
    with suppress(QueryError):
        json.dumps(searched.show(query), ensure_ascii=False).encode()
    try:
        result = searched.search(query, limit=0)
    except QueryError as error:
        assert any(f"{name}:" in query.lower() for name in QUALIFIERS), error  # plain text is never an error
        str(error).encode()
    else:
        matches = {record["id"] for record in searched.records(query, fold=False)}
        assert result["total"] == len(matches)
        assert matches <= {listed for hit in result["hits"] for listed in (hit["id"], *hit["also"])}
        json.dumps(result, ensure_ascii=False, allow_nan=False).encode()


@fuzzing
@given(message=texts(MESSAGE_PIECES))
def test_any_message_has_sound_fields(message):
    found = parse(message)
    assert "\n" not in found.title and "\r" not in found.title + found.body + (found.note or "")
    assert found.note is None or found.note == found.note.strip() != ""
    assert all(name and name == name.lower() for names in found.labels for name in names)
    if "\r" not in message:
        assert parse(message.replace("\n", "\r\n")) == found


@fuzzing
@given(text=texts(LOG_PIECES), start=st.sampled_from(["", "commit abcdef2\nDate: ", "abcdef2 ", f"{BANNER}\n"]))
def test_any_log_gives_records_or_is_refused(tmp_path_factory, start, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_bytes((start + text).encode())
    source = Files(path)
    source.inspect(path.parent)
    try:
        entries = list(source.read(None, lambda warning: None).entries)
    except SourceError as error:
        assert str(error).startswith("fuzzed.txt ")
        return
    assert 0 < len(entries) == len({entry.key for entry in entries})
    for record in records_of(entries):
        numbers = to_document(record).numbers
        assert all(abs(number) < 2**63 for number in numbers.values())


@fuzzing
@given(text=texts(MESSAGE_PIECES))
def test_a_log_of_bodies_loses_no_line(text):
    lines = f"{BANNER}\n{text}".split("\n")
    kept = [line for entry in read_log(iter(lines), print) for line in entry.message.split("\n")]
    assert [line for line in kept if line.strip()] == [line for line in lines if line.strip()]
