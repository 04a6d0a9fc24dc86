"""Turns the bytes of a file into text, the same way for saved logs and for changelogs."""

import io
import json
import re
from collections.abc import Iterable
from typing import IO

from ..types import Warn


def as_text(file: IO[bytes], head: bytes) -> IO[str]:
    """`head` is the start of the file."""
    # A lone CR is part of a message, unless it is the file's only line end.
    return io.TextIOWrapper(file, json.detect_encoding(head), "replace", "\n" if b"\n" in head else None)


def decoded(data: bytes) -> str:
    return as_text(io.BytesIO(data), data).read()


def uncoloured(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]{0,32}m", "", text) if "\x1b" in text else text


def warn_if_garbled(name: str, texts: Iterable[str], warn: Warn) -> None:
    if any("\ufffd" in text for text in texts):
        warn(f"Some bytes of {name} are not valid UTF-8, and show as \ufffd. Save the file as UTF-8 to keep them.")
