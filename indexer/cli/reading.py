"""Reads what is piped into a command."""

import json
import sys

from indexer import QueryError, limits

from .output.terminal import say


def read_text() -> str:
    return _read(limits.PASTED_CHARACTERS).replace("\r\n", "\n").strip()


def read_references() -> list[str]:
    """Gives one for each line that is not blank. None at all is an error, so that an empty list never passes a gate."""
    if sys.stdin and sys.stdin.isatty():
        say("Give one reference a line, and end with Ctrl-D.")
    lines = [line.strip() for line in _read(limits.PIPED_REFERENCE_CHARACTERS).split("\n") if line.strip()]
    if not lines:
        raise QueryError("Standard input is empty. Pipe in one reference a line.")
    return lines


def _read(most_characters: int) -> str:
    most_bytes = 4 * most_characters
    data = sys.stdin.buffer.read(most_bytes + 1) if sys.stdin else b""
    text = data.decode(json.detect_encoding(data), "replace")
    if len(text) > most_characters or len(data) > most_bytes:
        raise QueryError(f"The text is over the limit of {most_characters:,} characters. Give a part of it.")
    return text
