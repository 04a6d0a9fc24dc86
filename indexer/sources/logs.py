"""Splits a saved log into entries: `git log` in its usual forms, or message bodies alone."""

import email.utils
import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice, pairwise

from .. import limits
from ..errors import SourceError
from ..message import TRAILER
from ..message.boilerplate import is_banner
from ..record import Entry

USE_GIT_LOG = "Save the history with `git log --all > history.txt`, or index the repository itself."

_LOOK_AHEAD = 5000  # lines in which a log must show its form
_MOST_EMPTY_LINES = 2 * limits.MESSAGE_BYTES
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,32}m")
_GRAPH = r"(?P<graph>(?:[|/\\ ] ){0,400}+\*[-.|/\\_ ]{1,900}+|)"
_HASH = r"(?P<hash>[0-9a-f]{4,64})"
_COMMIT = re.compile(rf"{_GRAPH}commit {_HASH}(?:\s(?:\(.*\)|\S+))?\s*")
_ONELINE = re.compile(rf"{_GRAPH}{_HASH}(?: (?P<subject>.*))?")
_ONLY_GRAPH = re.compile(r"[-.|/\\_ ]*")
_DECORATION = re.compile(
    r"\((?:HEAD(?: -> [^\s,()]+)?|tag: [^\s,()]+|grafted|[^\s,()]+)(?:, (?:tag: |HEAD -> )?[^\s,()]+)*\) "
)
_HEADER = re.compile(
    r"(Merge|Author|AuthorDate|Date|Commit|CommitDate|Reflog)[:] +(.*)|(tree|parent|author|committer) (.*)"
)
_PERSON = re.compile(r"([^<]*)<([^<>]*)>(?: ([0-9]+ [-+][0-9]{4}))?")
_RAW_DATE = re.compile(r"([0-9]{1,11})(?: ([-+][0-9]{4}))?")
_CHANGED_FILE = re.compile(
    r"(?::[0-7 ]{14}\S+ \S+ )?[ACDMRT][0-9]{0,3}\t(?P<listed>[^\"].*)|[-0-9]+\t[-0-9]+\t(?P<counted>[^\"{=]+)"
    r"|(?:--- a|\+\+\+ b)/(?P<patched>[^\t]+)\t?| (?!\.\.\.)(?P<stat>[^\s|{\"]++) ++\| .*"
)


def read_log(lines: Iterator[str]) -> Iterator[Entry]:
    head = list(islice(lines, _LOOK_AHEAD))
    plain = [line for line in map(_uncoloured, head) if line.strip()]
    everything = chain(head, lines)
    first_body = next((number for number, line in enumerate(plain) if _is_boundary(line)), len(plain))
    for line, following in pairwise(plain[: first_body + 1]):
        if (found := _COMMIT.fullmatch(line)) and _starts_headers(following[len(found["graph"]) :]):
            return _read_commits(map(_uncoloured, everything))
    listed = [line for line in plain if not _ONLY_GRAPH.fullmatch(line)]
    onelines = [found for found in map(_ONELINE.fullmatch, listed) if found and len(found["hash"]) >= 7]
    if onelines and 2 * len(onelines) >= len(listed) and first_body == len(plain):
        return _read_onelines(map(_uncoloured, everything))
    if first_body < len(plain):
        return _read_bodies(everything)
    raise SourceError(
        f"has nothing that tells its commits apart: no `commit HASH` lines, and no merge banners. {USE_GIT_LOG}"
    )


def _uncoloured(line: str) -> str:
    return _COLOUR.sub("", line) if "\x1b" in line else line


def _starts_headers(line: str) -> bool:
    return _HEADER.match(line.lstrip("|\\/ ")) is not None or line.startswith("gpg")


def _is_boundary(line: str) -> bool:
    return (is_banner(line) and not line[0].isspace()) or TRAILER.fullmatch(line) is not None


class _Message:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._size = 0

    def add(self, line: str) -> None:
        self._size += len(line) + 1
        if self._size > limits.MESSAGE_BYTES:
            raise SourceError(
                f"has a message over the limit of {limits.MESSAGE_BYTES:,} bytes. Index its repository instead."
            )
        self.lines.append(line)

    def text(self) -> str:
        return "\n".join(self.lines).strip("\n") + "\n"


def _read_bodies(lines: Iterable[str]) -> Iterator[Entry]:
    """A merge's subject or banner starts a record, and the mirror's trailer ends one.

    Nothing marks where the body of a plain commit starts, so it stays with the merge above it.
    """
    message, filled, last = _Message(), 0, ""
    for line in chain(lines, [None]):
        if line is not None and (not line or line.isspace()):
            message.add(line)
            continue
        is_subject = line is not None and line.startswith("Merge pull request #")
        follows_subject = filled == 1 and last.startswith("Merge pull request #")
        starts = line is None or is_subject or (is_banner(line) and not follows_subject)
        if filled and (starts or TRAILER.fullmatch(last)):
            text = message.text()
            yield Entry(f"m{hashlib.sha256(''.join(text.split()).encode()).hexdigest()[:12]}", text)
            message, filled = _Message(), 0
        if line is not None:
            message.add(line)
            filled, last = filled + 1, line


def _read_onelines(lines: Iterable[str]) -> Iterator[Entry]:
    started, empty = False, 0
    for number, line in enumerate(lines, 1):
        found = _ONELINE.fullmatch(line)
        empty = 0 if found else empty + 1
        if found:
            started, subject, message = True, found["subject"] or "", _Message()
            # "(docs) Fix a typo" is a subject; a decoration names HEAD, a tag, a remote or several refs.
            decoration = _DECORATION.match(subject)
            if decoration and re.search(r"HEAD|tag: |/|, |^\((?:main|master|grafted)\)", decoration[0]):
                subject = subject[decoration.end() :]
            message.add(subject)
            yield Entry(found["hash"], message.text())
        elif empty > _MOST_EMPTY_LINES or (started and not _ONLY_GRAPH.fullmatch(line) and not _is_shell_prompt(line)):
            raise SourceError(f"looks like `git log --oneline`, but line {number:,} has no hash. {USE_GIT_LOG}")


def _is_shell_prompt(line: str) -> bool:
    return line.rstrip().endswith(("$", ">", "%", "#")) and len(line.split()) <= 3


def _read_commits(lines: Iterable[str]) -> Iterator[Entry]:
    commit: _Commit | None = None
    for line in lines:
        if "commit " in line and (found := _COMMIT.fullmatch(line)):
            if commit:
                yield commit.entry()
            commit = _Commit(found["hash"], len(found["graph"]))
        elif commit:
            commit.take(line)
    if commit:
        yield commit.entry()


class _Commit:
    """Headers, a blank line, the message indented by four, and then whatever else was asked for."""

    def __init__(self, commit: str, graph_width: int) -> None:
        self._hash, self._graph_width = commit, graph_width
        self._headers: dict[str, str] = {}
        self._parents: list[str] = []
        self._paths: dict[str, None] = {}
        self._message = _Message()
        self._part = "headers"

    def take(self, line: str) -> None:
        line = line[self._graph_width :]
        if self._part == "headers":
            # A raw log continues a signature with one space, and has lines of just that.
            if not line or (line.startswith("    ") and not self._headers.get("signed")):
                self._part = "message"
            elif found := _HEADER.fullmatch(line):
                name, value = found[1] or found[3], found[2] or found[4] or ""
                self._headers[name] = value.strip()
                self._parents += value.split() if name in ("Merge", "parent") else ()
            elif line.startswith(("gpgsig", "mergetag")):
                self._headers["signed"] = "yes"
        if self._part == "message":
            if line.startswith("    ") or not line.strip():
                self._message.add(line[4:])
                return
            if (
                not any(self._message.lines)
                and not line.startswith((" ", "diff "))
                and not _CHANGED_FILE.fullmatch(line)
            ):
                raise SourceError(
                    f"has lost the indentation that marks the message of {self._hash[:12]}. {USE_GIT_LOG}"
                )
            self._part = "rest"
        if self._part == "rest":
            self._take_path(line)

    def _take_path(self, line: str) -> None:
        if line.startswith("diff "):
            self._headers["patched"] = "yes"
        found = _CHANGED_FILE.fullmatch(line)
        # Within a patch, a line of the file can look like a line of --stat.
        if found and found.lastgroup and (found["patched"] or "patched" not in self._headers):
            self._paths.update(dict.fromkeys(found[found.lastgroup].split("\t")))

    def entry(self) -> Entry:
        headers = self._headers
        author = _PERSON.match(headers.get("Author") or headers.get("author", ""))
        committer = _PERSON.match(headers.get("committer", ""))
        date = headers.get("CommitDate") or (committer and committer[3]) or headers.get("Date")
        return Entry(
            key=self._hash,
            message=self._message.text(),
            parents=[parent for parent in self._parents if re.fullmatch("[0-9a-f]{4,64}", parent)],
            author=(author[1].strip() if author else headers.get("Author")) or None,
            email=(author and author[2]) or None,
            date=_iso_date(date) if date else None,
            paths=list(self._paths),
        )


def _iso_date(text: str) -> str | None:
    """Reads git's default, iso, rfc, short, raw and unix dates. "2 weeks ago" is no date."""
    try:
        if found := _RAW_DATE.fullmatch(text):
            date = datetime.fromtimestamp(int(found[1]), datetime.strptime(found[2] or "+0000", "%z").tzinfo)
        elif text[:4].isdigit():
            date = datetime.fromisoformat(text.replace(" ", "T", 1).replace(" ", ""))
        else:
            date = email.utils.parsedate_to_datetime(text)
    except (ValueError, OverflowError, IndexError):
        return None
    return date.isoformat() + ("" if date.tzinfo else "+00:00")
