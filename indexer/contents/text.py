"""A file's code, without what copying and porting change: white space and comments."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import compress

from .comments import Syntax, syntax_of, without_comments, without_whole_comments
from .dependencies import Release, lowest_releases

SPACES = b" \t\r\f\v"
SCANS = 50  # of one file. For more lookups than this, it pays to list its runs
_SIGNS = b"{}()[];,"
_BREAK = b"\n\n"  # between paragraphs


def may_have_any(data: bytes, runs: Iterable[bytes]) -> bool:
    """Is much quicker than reading the file as code. It misses only a run with a comment inside each of its lines."""
    dense = data.translate(None, SPACES)
    return any(line in dense for run in runs for line in run.split(b"\n") if line)


class Code:
    def __init__(self, path: str, data: bytes) -> None:
        self.syntax = syntax_of(path)
        self.data = data.removeprefix(b"\xef\xbb\xbf")
        self._runs: dict[int, set[tuple[bytes, ...]]] = {}  # by their length
        self._lookups = 0

    @property
    def size(self) -> int:
        return len(self.data)

    @cached_property
    def lines(self) -> list[bytes]:
        return _lines_of(without_comments(self.syntax, self.data))

    def __contains__(self, run: bytes) -> bool:
        """A run is lines that follow each other. An empty line stands for the file's start or end."""
        self._lookups += 1
        if self._lookups <= SCANS:
            return b"\n%b\n" % run in self._joined
        lines = tuple(run.split(b"\n"))
        if len(lines) not in self._runs:
            padded = [b"", *self.lines, b""]
            self._runs[len(lines)] = set(zip(*(padded[start:] for start in range(len(lines))), strict=False))
        return lines in self._runs[len(lines)]

    def as_written(self, line: bytes) -> str:
        return self._written.get(line, line).strip().decode(errors="replace")

    @cached_property
    def releases(self) -> dict[bytes, Release]:
        """Of a manifest, the release that it asks for of each dependency."""
        return lowest_releases(self.lines)

    @cached_property
    def _joined(self) -> bytes:
        return b"\n".join([b"", b"", *self.lines, b"", b""])

    @cached_property
    def _written(self) -> dict[bytes, bytes]:
        plain = without_comments(self.syntax, self.data)
        return dict(zip(plain.translate(None, SPACES).split(b"\n"), plain.split(b"\n"), strict=True))


class Versions:
    """Reads many versions of the same files. They share most paragraphs, and each of those is read once."""

    def __init__(self) -> None:
        self._paragraphs = cache(_Paragraphs)

    def code(self, path: str, data: bytes) -> Code:
        code = Code(path, data)
        code.lines = self._paragraphs(code.syntax).lines_of(code.data)
        return code


class _Paragraphs(dict[bytes, list[bytes] | None]):
    """Has the lines of each text, or None if it ends within a comment or a string."""

    def __init__(self, syntax: Syntax | None) -> None:
        self._syntax = syntax

    def __missing__(self, text: bytes) -> list[bytes] | None:
        plain = without_whole_comments(self._syntax, text)
        lines = self[text] = None if plain is None else _lines_of(plain)
        return lines

    def lines_of(self, data: bytes) -> list[bytes]:
        paragraphs = data.split(_BREAK)
        lines: list[bytes] = []
        start = 0
        while start < len(paragraphs):
            own, count = self[paragraphs[start]], 1
            while own is None:
                count *= 2  # so that a long comment is not read again for each of its paragraphs
                text = _BREAK.join(paragraphs[start : start + count])
                is_the_rest = start + count >= len(paragraphs)
                own = _lines_of(without_comments(self._syntax, text)) if is_the_rest else self[text]
            lines += own
            start += count
        return lines


def _lines_of(plain: bytes) -> list[bytes]:
    """A line of brackets alone says nothing, and one style puts them where another does not."""
    dense = plain.translate(None, SPACES)
    return list(compress(dense.split(b"\n"), dense.translate(None, _SIGNS).split(b"\n")))
