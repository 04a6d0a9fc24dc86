"""The messages in lines of code, and whether one of them can have printed a line of a log.

A *message* is a string literal. Its *pieces* lie between its blanks: the `%s` of C, Go and Java, the `%(name)s` and
`{name}` of Python, the `{}` of Rust and of Java's loggers, the `${name}` of JavaScript, the `#{name}` of Ruby,
and the `$name` of shells.
"""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

_STRING = re.compile(r""" "((?:[^"\\]|\\.)*)" | (?<!\w)[rbfuRBFU]{0,2}'((?:[^'\\]|\\.)*)' | `([^`]*)` """, re.VERBOSE)
_BLANK = re.compile(
    r"%p[a-zA-Z0-9]*|% [difxX](?![a-z])|%$"
    r"|%(?:\(\w+\)|\[[0-9]+\]|[0-9]+\$)?[-+#0,']*[0-9*]*(?:\.[0-9*]+)?(?:hh|ll|[hlzjL](?=[cdiosuxXf]))?[a-zA-Z]"
    r"|[$#]?\{[^{}]{0,80}\}|\$(?:[A-Za-z_]\w*|[0-9@])|\\[nrt]|\\(?:x1b|033|e)\[[0-9;]*m"
    r"|^[-+](?=[A-Z]{2})"  # the sign of a protocol's reply, which its clients do not print
)
_ESCAPE = re.compile(r"\\(.)")
_WORD = re.compile("[A-Za-z]{2,}")
_LONE_WORD = 5  # letters that make one word enough for a key


def messages_in(code: str) -> Iterator[str]:
    for found in _STRING.finditer(code.replace('"""', '"')):
        if " " in (text := found[1] or found[2] or found[3] or ""):
            yield text


def pieces_of(message: str) -> list[str]:
    # A doubled sign stands for itself, and must not start a blank.
    guarded = message.replace("%%", "\0").replace("{{", "\1").replace("}}", "\2")
    pieces = _BLANK.split(guarded)
    if not guarded.isprintable():
        pieces = [piece.translate({0: "%", 1: "{", 2: "}"}) for piece in pieces]
    return [_ESCAPE.sub(r"\1", piece) if "\\" in piece else piece for piece in pieces]


def message_keys(code: str) -> set[int]:
    return {key for key in map(_key_of, messages_in(code)) if key is not None}


@lru_cache(maxsize=1 << 12)  # the line around a message changes more often than the message
def _key_of(message: str) -> int | None:
    """One key that every line that the message prints has too: its longest two words in a row."""
    runs = _runs_of_whole_words(pieces_of(message))
    if sum(map(len, runs)) < 2:
        return None
    pairs = [f"{one} {two}" for run in runs for one, two in pairwise(run)]
    candidates = pairs or [word for run in runs for word in run if len(word) >= _LONE_WORD]
    return zlib.crc32(max(candidates, key=len).encode()) if candidates else None


def _runs_of_whole_words(pieces: list[str]) -> list[list[str]]:
    """The words of each piece. One that touches a blank is left out: it may be only part of what is printed."""
    runs = []
    for place, piece in enumerate(pieces):
        follows_blank = place > 0
        precedes_blank = place < len(pieces) - 1
        # A letter stands in for each blank, so that even a single letter beside it makes a word to drop.
        before = "x" if follows_blank else ""
        after = "x" if precedes_blank else ""
        words = _WORD.findall(f"{before}{piece}{after}".lower())
        if follows_blank and piece[:1].isalpha():
            words = words[1:]
        if precedes_blank and piece[-1:].isalpha():
            words = words[:-1]
        runs.append(words)
    return runs


def log_keys(line: str) -> list[int]:
    words = _WORD.findall(line.lower())
    return sorted({zlib.crc32(text.encode()) for text in (*words, *map(" ".join, pairwise(words)))})


def printed_part(message: str, line: str) -> list[str]:
    """The message's pieces, if the line has them all in order. Runs of spaces in the line are single."""
    found = []
    at = 0
    for piece in filter(None, (" ".join(piece.split()) for piece in pieces_of(message))):
        if (at := line.find(piece, at)) < 0:
            return []
        found.append(piece)
        at += len(piece)
    return found
