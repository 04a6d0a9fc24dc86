"""Tells the form of a saved log, and splits one of message bodies alone into entries."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, starmap

from ...conventions.kubernetes import is_banner
from ...errors import SourceError
from ...model.record import Entry
from ...parse.message import TRAILER
from ...types import Warn
from ..decoding import uncoloured
from .commits import read_commits, starts_commit
from .common import USE_GIT_LOG, MessageLines
from .onelines import is_oneline, read_onelines

_EMAIL = re.compile(r"[*|\\/ ]*From [0-9a-f]{7,64} Mon Sep 17 00:00:00 2001")
_MERGE_SUBJECT = "Merge pull request #"
_LOOK_AHEAD = 5000  # lines in which a log must show its form


def read_log(lines: Iterator[str], warn: Warn) -> Iterator[Entry]:
    """Newest first. A warning, like an error, goes on from the name of the file."""
    head = list(islice(lines, _LOOK_AHEAD))
    plain = [line for line in map(uncoloured, head) if line.strip()]
    everything = chain(head, lines)
    first_body = next((number for number, line in enumerate(plain) if _is_boundary(line)), len(plain))
    starts = starmap(starts_commit, pairwise(plain[: first_body + 1]))
    first_commit = next((number for number, is_start in enumerate(starts) if is_start), None)
    # Either form may quote the other in a message, so the first one counts.
    if any(map(_EMAIL.fullmatch, plain[:first_body][:first_commit])):
        raise SourceError(f"is in the form of --pretty=email or format-patch, which rewrites subjects. {USE_GIT_LOG}")
    if first_commit is not None:
        return read_commits(map(uncoloured, everything), warn)
    if first_body < len(plain):
        return _read_bodies(everything)
    if is_oneline(plain):
        return read_onelines(plain, map(uncoloured, everything), warn)
    raise SourceError(
        f"has nothing that tells its commits apart: no `commit HASH` lines, and no merge banners. {USE_GIT_LOG}"
    )


def _is_boundary(line: str) -> bool:
    return (is_banner(line) and not line[0].isspace()) or TRAILER.fullmatch(line) is not None


def _read_bodies(lines: Iterable[str]) -> Iterator[Entry]:
    """A merge's subject or banner starts a record, and the mirror's trailer ends one.

    Nothing marks where the body of a plain commit starts, so it stays with the merge above it.
    """
    message = MessageLines()
    filled = 0  # how many of its lines are not blank
    last = ""  # the last of those
    for line in lines:
        if not line or line.isspace():
            message.add(line)
            continue
        follows_subject = filled == 1 and last.startswith(_MERGE_SUBJECT)
        starts_record = line.startswith(_MERGE_SUBJECT) or (is_banner(line) and not follows_subject)
        if filled and (starts_record or TRAILER.fullmatch(last)):
            yield _keyed_by_text(message.text())
            message = MessageLines()
            filled = 0
        message.add(line)
        filled += 1
        last = line
    if filled:
        yield _keyed_by_text(message.text())


def _keyed_by_text(text: str) -> Entry:
    digest = hashlib.sha256("".join(text.split()).encode()).hexdigest()
    return Entry(f"m{digest[:12]}", text)
