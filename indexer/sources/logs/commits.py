"""Reads the forms of `git log` that start each commit with a `commit HASH` line and headers."""

import email.utils
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from ...errors import SourceError
from ...model.record import Entry
from ...types import Warn
from .common import (
    GRAPH,
    ONLY_GRAPH,
    USE_GIT_LOG,
    ChangedFiles,
    MessageLines,
    is_next_commit,
    is_shell_prompt,
    tells_of_changes,
)

# After the hash come --parents, --source, "(from HASH)" and --decorate.
_COMMIT = re.compile(rf"{GRAPH}commit (?P<hash>[0-9a-f]{{4,64}})(?: [0-9a-f]{{4,64}}\b)*(?:\s[^\s(]++)?(?: \(.*\))?\s*")
_HEADER = re.compile(
    r"(Merge|Author|AuthorDate|Date|Commit|CommitDate|Reflog)[:] +(.*)|(tree|parent|author|committer) (.*)"
)
_PERSON = re.compile(r"([^<]*)<([^<>]*)>(?: ([0-9]+ [-+][0-9]{4}))?")
_RAW_DATE = re.compile(r"(?![0-9]{2,8}$)([0-9]{1,11})(?: ([-+][0-9]{4}))?")  # 20170324 is no count of seconds
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}$")
_SPELLED_DATE = re.compile(r"\w{3},? (?:\w{3} +[0-9]+ [0-9:]{8} [0-9]{4}|[0-9]+ \w{3} [0-9]{4} [0-9:]{8})")
_NOTES = re.compile(r"Notes(?: \(.*\))?:")


def starts_commit(line: str, following: str) -> bool:
    found = _COMMIT.fullmatch(line)
    header = following[len(found["graph"]) :].lstrip("|\\/ ") if found else ""
    return _HEADER.match(header) is not None or header.startswith("gpg")


def read_commits(lines: Iterable[str], warn: Warn) -> Iterator[Entry]:
    indented: Counter[bool | None] = Counter()
    unread: str | None = None  # the first date that could not be read
    for commit in _commits(lines):
        indented[commit.is_indented] += 1
        entry = commit.entry()
        yield entry
        if not unread and not entry.date:
            unread = commit.date
    if unread:
        warn(f"has dates such as {unread[:40]!r}, which name no exact day, and are left out. Save it with --date=iso.")
    # One such commit proves nothing: it looks the same as an empty message above the paths of --name-only.
    if indented[False] > indented[True]:
        raise SourceError(f"has lost the indentation that marks its messages. {USE_GIT_LOG}")


def _commits(lines: Iterable[str]) -> Iterator["_Commit"]:
    commit: _Commit | None = None
    for line in lines:
        found = _COMMIT.fullmatch(line) if "commit " in line else None
        if found and (not commit or is_next_commit(found["graph"], commit.graph_width)):
            if commit:
                yield commit
            commit = _Commit(found["hash"], len(found["graph"]))
        elif commit:
            commit.take(line)
    if commit:
        yield commit


class _Commit:
    """Headers, a blank line, the message indented by four, and then whatever else was asked for."""

    def __init__(self, commit: str, graph_width: int) -> None:
        self._hash = commit
        self.graph_width = graph_width
        self.is_indented: bool | None = None  # the first line below the headers; None if there is none
        self._headers: dict[str, str] = {}
        self._parents: list[str] = []
        self._message = MessageLines()
        self._changed = ChangedFiles()
        self._part = "headers"
        self._is_signed = False
        self._follows_text = False

    def take(self, whole_line: str) -> None:
        line = whole_line[self.graph_width :]
        if self._part == "headers":
            self._take_header(line)
        if self._part == "message":
            self._take_message(line, whole_line)
        if self._part == "rest":
            self._changed.take(line)

    def _take_header(self, line: str) -> None:
        # A raw log continues a signature with one space, and has lines of just that.
        if not line or (line.startswith("    ") and not self._is_signed):
            self._part = "message"
        elif found := _HEADER.fullmatch(line):
            name = found[1] or found[3]
            value = found[2] or found[4] or ""
            self._headers[name] = value.strip()
            if name in ("Merge", "parent"):
                self._parents += value.split()
        elif line.startswith(("gpgsig", "mergetag")):
            self._is_signed = True

    def _take_message(self, line: str, whole_line: str) -> None:
        if not line.strip():
            self._message.add("")  # a graph pads its blank lines
        elif line.startswith("    "):
            self._message.add(line[4:])
            self.is_indented = True
        elif _follows_a_message(line):
            self._part = "rest"
        elif self._follows_text:  # an editor or a shell broke the line, as PowerShell does at a lone CR
            self._message.add(whole_line.lstrip("| ") if self.graph_width else line)
        elif self.is_indented or not self._is_signed:  # else more of a signature whose blank line was trimmed
            self.is_indented = bool(self.is_indented)
            self._part = "rest"
        self._follows_text = bool(line and self.is_indented)

    @property
    def date(self) -> str | None:
        committer = _PERSON.match(self._headers.get("committer", ""))
        return self._headers.get("CommitDate") or (committer and committer[3]) or self._headers.get("Date")

    def entry(self) -> Entry:
        headers = self._headers
        date = self.date
        author = _PERSON.match(headers.get("Author") or headers.get("author", ""))
        return Entry(
            key=self._hash,
            message=self._message.text(),
            parents=[parent for parent in self._parents if re.fullmatch("[0-9a-f]{4,64}", parent)],
            author=(author[1].strip() if author else headers.get("Author")) or None,
            email=(author and author[2]) or None,
            date=_iso_date(date) if date else None,
            paths=list(self._changed.paths),
        )


def _follows_a_message(line: str) -> bool:
    return bool(tells_of_changes(line) or _NOTES.fullmatch(line) or ONLY_GRAPH.fullmatch(line) or is_shell_prompt(line))


def _iso_date(text: str) -> str | None:
    """Reads git's default, iso, rfc, short, raw and unix dates. "2 weeks ago" is no date."""
    try:
        if found := _RAW_DATE.fullmatch(text):
            date = datetime.fromtimestamp(int(found[1]), datetime.strptime(found[2] or "+0000", "%z").tzinfo)
        elif _ISO_DATE.match(text):
            date = datetime.fromisoformat(text.replace(" ", "T", 1).replace(" ", ""))
        elif _SPELLED_DATE.match(text):
            date = email.utils.parsedate_to_datetime(text)
        else:
            return None
    except (ValueError, OverflowError, IndexError):
        return None
    return date.isoformat() + ("" if date.tzinfo else "+00:00")
