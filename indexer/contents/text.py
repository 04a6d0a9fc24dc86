"""A file's code, without what copying and porting change: white space and comments."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import compress

from .dependencies import Release, lowest_releases

# No group is possessive, since Python before 3.11.5 gets those wrong. None needs to be.
_STRINGS = rb""""(?:[^"\\\n]++|\\.)*"|'(?:[^'\\\n]++|\\.)*'"""
_SLASHES = rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*(?:\*/)?"
_HASH = rb"\#(?<![^\s]\#)[^\n]*+"
_TRIPLE = rb'"""(?:[^"]++|"(?!""))*(?:""")?'
_DOCSTRING = rb"(?:(?<=[\n\t])|(?<=  )|(?<=  r))" + _TRIPLE


@cache
def _up_to_a_comment(openers: bytes, kept: bytes, comment: bytes) -> re.Pattern[bytes]:
    """What is kept may hold a comment's sign. Text without openers is passed over at once, which is much faster."""
    return re.compile(rb"((?:[^%b]++|(?!%b)(?:%b|.))*)(?:%b)?" % (openers, comment, kept, comment))


_FORMS = {
    "c cc cpp cs css cu cxx dart go gradle groovy h hh hpp java js jsx kt kts m mjs mm mts php proto rs scala scss "
    "swift ts tsx vue zig": (b"\"'`/", rb"`[^`]*+`|" + _STRINGS, _SLASHES),
    "py pyi pyx pxd": (b"\"'#", _TRIPLE + b"|" + _STRINGS, _HASH + b"|" + _DOCSTRING),
    "ac am bash cfg cmake conf dockerfile ex exs makefile mk nix pl pm r rb sh tcl tf toml yaml yml": (
        b"\"'#",
        _STRINGS,
        _HASH,
    ),
    "hs lua sql": (b"\"'-", _STRINGS, rb"--[^\n]*+"),
    "htm html svg xml xsl": (b"<", b"<", rb"<!--(?s:.*?)(?:-->|\Z)"),
}
_FORM_OF = {ending: form for endings, form in _FORMS.items() for ending in endings.split()}
SPACES = b" \t\r\f\v"
SCANS = 50  # of one file. For more lookups than this, it pays to list its runs
_SIGNS = b"{}()[];,"


def may_have_any(data: bytes, runs: Iterable[bytes]) -> bool:
    """Is much quicker than reading the file as code. It misses only a run with a comment inside each of its lines."""
    dense = data.translate(None, SPACES)
    return any(line in dense for run in runs for line in run.split(b"\n") if line)


class Code:
    def __init__(self, path: str, data: bytes) -> None:
        form = _FORM_OF.get(path.replace("/", ".").rpartition(".")[2].lower())
        data = data.removeprefix(b"\xef\xbb\xbf")
        self._plain = b"".join(_up_to_a_comment(*form).findall(b"\n" + data)) if form else data
        # A line of brackets alone says nothing, and one style puts them where another does not.
        dense = self._plain.translate(None, SPACES)
        self.lines = list(compress(dense.split(b"\n"), dense.translate(None, _SIGNS).split(b"\n")))
        self._runs: dict[int, set[tuple[bytes, ...]]] = {}  # by their length
        self._lookups = 0
        self.size = len(data)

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
        return dict(zip(self._plain.translate(None, SPACES).split(b"\n"), self._plain.split(b"\n"), strict=True))
