"""What the forms of a saved log have in common: the graph, changed files, and the size of a message."""

import re

from ... import limits
from ...errors import SourceError

USE_GIT_LOG = "Save the history with `git log --all > history.txt`, or index the repository itself."
GRAPH = r"(?P<graph>(?:[|/\\ ] ){0,400}\*[-.|/\\_ ]{1,900}+|)"
ONLY_GRAPH = re.compile(r"[-.|/\\_ ]*")

_CHANGED_FILE = re.compile(
    r"(?::[0-7 ]{14}\S+ \S+ )?[ACDMRT][0-9]{0,3}\t(?P<listed>[^\"].*)|[-0-9]+\t[-0-9]+\t(?P<counted>[^\"{=]+)"
    r"|(?:--- a|\+\+\+ b)/(?P<patched>[^\t]+)\t?| (?!\.\.\.)(?P<stat>[^\s|{\"]++) ++\| .*"
)
_SUMMARY = re.compile(
    r"---$|diff --| [0-9]+ files? changed| (?:create|delete|rename|copy|rewrite|mode) | \S[^|]*+\| +(?:[0-9]|Bin)"
)


def is_shell_prompt(line: str) -> bool:
    return line.rstrip().endswith(("$", ">", "%", "#")) and len(line.split()) <= 3


def is_next_commit(graph: str, width_so_far: int) -> bool:
    """A new commit stands at most one column right of the graph. A star further on is in a message or a patch."""
    return graph.find("*") <= width_so_far


def tells_of_changes(line: str) -> bool:
    return _SUMMARY.match(line) is not None or _CHANGED_FILE.fullmatch(line) is not None


class MessageLines:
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


class ChangedFiles:
    """Collects paths from --stat, --numstat, --name-status, --raw and --patch."""

    def __init__(self) -> None:
        self.paths: dict[str, None] = {}
        self.in_patch = False

    def take(self, line: str) -> None:
        self.in_patch = self.in_patch or line.startswith("diff --")
        found = _CHANGED_FILE.fullmatch(line) if len(line) <= limits.PATH_CHARACTERS else None
        # Within a patch, a line of the file can look like a line of --stat.
        if found and found.lastgroup and (found["patched"] or not self.in_patch):
            self.paths.update(dict.fromkeys(filter(None, found[found.lastgroup].split("\t"))))
