"""Writing to a terminal: colour, links, the pager and progress. Text from commits is never a control sequence."""

import json
import os
import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Sequence
from typing import Any

import click

# C0 and C1 controls but tab and newline, and the marks that reorder text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"red": "31", "green": "32", "yellow": "33", "magenta": "35", "cyan": "36"}
_CODES = {"bold": "1", "dim": "2", "reverse": "7", **_COLOURS}
TONES = {"yes": "green", "unsure": "yellow", "no": "red"}
_WORK_AFTER = {"reading": 3, "writing": 0.3}  # as a multiple of that stage's own time, in a usual build
_WIDEST, _BAR = 120, 20


def plain(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return plain(" ".join(text.split()))


def to_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def write(text: str) -> None:
    ProgressLine.clear()
    sys.stdout.buffer.write(text.encode())


def say(message: str) -> None:
    ProgressLine.clear()
    click.echo(plain(message), err=True)


def complain(message: str) -> None:
    say(f"commitdex: {message}")


def cells(text: str) -> int:
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(char) in "WF" for char in text))


def fitted(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    end = width - 1
    while cells(text[:end]) >= width:
        end -= 1
    return text[:end] + "…"


class Screen:
    """Standard output, as a person sees it."""

    def __init__(self) -> None:
        self.is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._coloured = self.is_terminal and not os.environ.get("NO_COLOR")
        columns, self._height = shutil.get_terminal_size()
        self.width = max(40, min(columns, _WIDEST))

    def paint(self, text: str, *styles: str) -> str:
        if not (self._coloured and styles and text):
            return text
        codes = ";".join(_CODES[style] for style in styles)
        return f"\x1b[{codes}m{text}\x1b[0m"

    def link(self, text: str, url: str | None) -> str:
        return f"\x1b]8;;{plain(url)}\x1b\\{text}\x1b]8;;\x1b\\" if self._coloured and url else text

    def marked(self, text: str, spans: Sequence[Sequence[int]], *styles: str) -> str:
        pieces, done = [], 0
        for start, end in (*spans, (len(text), len(text))):
            start, end = min(max(start, done), len(text)), min(max(end, done), len(text))
            if start > done:
                pieces.append(self.paint(plain(text[done:start]), *styles))
            if end > start:
                pieces.append(self.paint(plain(text[start:end]), "bold", "red"))
            done = end
        return "".join(pieces)

    def show(self, lines: Sequence[str]) -> None:
        ProgressLine.clear()
        text = "".join(f"{line}\n" for line in lines)
        if self.is_terminal and text.count("\n") >= self._height - 1:
            _page(text.rstrip("\n"))
        else:
            write(text)
            sys.stdout.flush()


def _page(text: str) -> None:
    os.environ["LESS"] = f"-R {os.environ.get('LESS', '-FX')}"  # without it, less spells out each colour's code
    if "GIT_PAGER" in os.environ:
        # It is a line for the shell. The versions of click read quotation marks differently, so this has none.
        os.environ["PAGER"] = "sh -c eval${IFS}${GIT_PAGER:-cat}"
    click.echo_via_pager(text, color=True)


def time_left(stage: str, pace: float, done: int, total: int | None) -> str:
    """`pace` is in seconds for a record."""
    seconds = pace * (total - done + total * _WORK_AFTER.get(stage, 0)) if total else 0
    if seconds < 1:
        return ""
    return f", about {round(seconds / 60)} minutes left" if seconds >= 90 else f", about {round(seconds)} s left"


def _amount(done: int, total: int | None) -> str:
    if total:
        return f" {done:,} of {total:,} records"
    return f" {done:,} records" if done else "…"


class ProgressLine:
    """One line that is redrawn on a terminal; elsewhere, a line now and then."""

    _is_drawn = False

    def __init__(self, heading: str = "") -> None:
        """The heading is printed when the work starts, if it does."""
        self._heading = heading
        self._redraws = sys.stderr.isatty()
        self._interval = 0.1 if self._redraws else 5.0
        self._shown_at = time.monotonic() - (self._interval if self._redraws else 0)
        self._stage = self._last_line = ""
        self._started: dict[object, tuple[float, int]] = {}

    def __call__(self, name: str, stage: str, done: int, total: int | None) -> None:
        if self._heading:
            say(f"{self._heading}…")
            self._heading = ""
        since, done_then = self._started.setdefault((name, stage, total), (time.monotonic(), done))
        if time.monotonic() - self._shown_at < self._interval and not (self._redraws and stage != self._stage):
            return
        self._shown_at = time.monotonic()
        self._stage = stage
        pace = (time.monotonic() - since) / (done - done_then) if done > done_then else 0
        line = one_line(f"{name}: {stage}{_amount(done, total)}{time_left(stage, pace, done, total)}")
        if line == self._last_line and not self._redraws:
            return
        self._last_line = line
        if self._redraws:
            filled = _BAR * done // total if total else 0
            bar = f"[{'#' * filled:<{_BAR}}] " if total else ""
            line = fitted(bar + line, max(shutil.get_terminal_size().columns - 1, 20))
            ProgressLine._is_drawn = True
        sys.stderr.write(f"\r{line}\x1b[K" if self._redraws else f"{line}\n")
        sys.stderr.flush()

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    @classmethod
    def clear(cls) -> None:
        if cls._is_drawn:
            cls._is_drawn = False
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
