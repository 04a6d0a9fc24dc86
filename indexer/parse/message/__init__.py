"""Reads the fields out of one commit message. Pure functions; a change here is a format change."""

import re
from typing import NamedTuple

from ...conventions.advisories import advisories_in, names_an_advisory
from ...conventions.forges import MIRROR_TRAILER
from ...conventions.kubernetes import is_banner
from ...conventions.patterns import lazy_pattern
from ...conventions.pulls import NO_TITLE, PRIVATE_FIX
from ...model.record import number_for
from .labels import Labels, read_labels
from .note import breaking_change
from .references import Closings, References, read_closings, read_references
from .sections import split_sections
from .subject import Pull, batch_numbers, read_pull

_ESCAPES = lazy_pattern(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_CONTROLS = lazy_pattern(r"[\x00-\x08\x0b-\x1f\x7f]")
_CO_AUTHOR = lazy_pattern(r"^co-authored-by: {0,3}(\S.{0,200})", re.IGNORECASE | re.MULTILINE)
TRAILER = lazy_pattern(rf"{MIRROR_TRAILER} *([0-9a-fA-F]{{7,64}})\s*")


class Message(NamedTuple):
    title: str
    untitled: bool  # a merge that says nothing of its own, so `title` is only its subject
    banner: str | None
    body: str
    note: str | None
    action_required: bool
    upstream: str | None
    pull: Pull | None
    labels: Labels
    references: References
    closings: Closings = Closings()
    co_authors: tuple[str, ...] = ()
    declines_note: bool = False

    def message_fingerprint(self, occurrence: int = 0) -> int:
        """Equal for copies of a bot's merge, whatever a log kept of its subject and blank lines; else 0."""
        if not self.banner or self.untitled:
            return 0
        # A log of bodies may run another commit's text into the end, so use no more of it than it takes.
        _, _, batch = self.banner.partition("(")
        text = batch.partition(")")[0] or self.note or self.body
        return number_for(f"{occurrence} {''.join(f'{self.title}{text}'.split())}")


class _Head(NamedTuple):
    title: str
    untitled: bool
    rest: list[str]  # the lines below the title


def parse(message: str) -> Message:
    lines = _plain_lines(message)
    upstream = _pop_upstream(lines) if MIRROR_TRAILER in message else None
    at = _next_filled(lines, 0)
    subject = "" if at is None else lines[at].strip()
    pull = read_pull(subject, message)
    at, banner = _find_title(lines, at, pull)
    is_private_fix = bool(pull and PRIVATE_FIX.fullmatch(subject))
    title, untitled, rest = _read_head(lines, at, subject, pull, banner, is_private_fix)
    sections = split_sections(rest)
    batch = batch_numbers(subject)
    references = References(batch=batch) if batch else read_references(title, sections.prose, pull)
    if is_private_fix:
        references = references._replace(is_private_fix=True)
    if names_an_advisory(message):
        references = references._replace(advisories=advisories_in(f"{subject} {title} {sections.note} {sections.body}"))
    breaking = breaking_change(sections.body) if "BREAKING" in sections.prose else None
    return Message(
        title=title,
        untitled=untitled,
        banner=banner,
        body=sections.body,
        note=sections.note or breaking,
        declines_note=sections.declines_note,
        action_required=sections.action_required or bool(breaking),
        upstream=upstream,
        pull=pull,
        labels=read_labels(sections.prose),
        references=references,
        closings=read_closings(title, sections.prose),
        co_authors=tuple(dict.fromkeys(_CO_AUTHOR.findall(sections.prose))) if "-by:" in message.lower() else (),
    )


def _next_filled(lines: list[str], start: int) -> int | None:
    for number in range(start, len(lines)):
        if lines[number].strip():
            return number
    return None


def _find_title(lines: list[str], at: int | None, pull: Pull | None) -> tuple[int | None, str | None]:
    """Passes over a forge's subject and a bot's banners. Gives the line that it comes to, and the last banner."""
    if at is not None and pull and pull.merge and not pull.title:
        at = _next_filled(lines, at + 1)
    banner = None
    while at is not None and is_banner(lines[at]):
        banner = lines[at].strip()
        at = _next_filled(lines, at + 1)
    return at, banner


def _read_head(
    lines: list[str], at: int | None, subject: str, pull: Pull | None, banner: str | None, is_private_fix: bool
) -> _Head:
    pull_title = pull.title if pull else None
    if at is not None and not (pull and pull.merge and NO_TITLE.match(lines[at])):
        title = pull_title or lines[at].strip()
        if is_private_fix:  # squashed, its body is the list of its commits
            title = title.removeprefix("* ")
        return _Head(title, False, lines[at + 1 :])
    if is_private_fix:
        title = "Fix from a security advisory's private fork"
    elif banner and not pull:
        title = ""
    else:
        title = subject
    return _Head(title, not pull_title, [] if at is None else lines[at:])


def _plain_lines(message: str) -> list[str]:
    if _CONTROLS.search(message):
        message = message.replace("\r\n", "\n").replace("\r", "\n")
        message = _CONTROLS.sub(" ", _ESCAPES.sub("", message))
    return message.split("\n")


def _pop_upstream(lines: list[str]) -> str | None:
    for number in reversed(range(len(lines))):
        if found := TRAILER.fullmatch(lines[number]):
            del lines[number]
            return found[1].lower()
    return None
