"""Takes the comments out of code, by the syntax that a file's name gives."""

import re
from functools import cache
from typing import NamedTuple

# No group is possessive, since Python before 3.11.5 gets those wrong. None needs to be.
_STRINGS = rb""""(?:[^"\\\n]++|\\.)*"|'(?:[^'\\\n]++|\\.)*'"""
_SLASHES = rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*(?:\*/)?"
_HASH = rb"\#(?<![^\s]\#)[^\n]*+"
_TRIPLE = rb'"""(?:[^"]++|"(?!""))*(?:""")?'
_DOCSTRING = rb"(?:(?<=[\n\t])|(?<=  )|(?<=  r))" + _TRIPLE
_END = b"\n\0 "  # no code ends so


class Syntax(NamedTuple):
    openers: bytes  # the first characters of the two patterns
    kept: bytes  # it may hold a comment's sign
    comment: bytes
    example: bytes  # of a comment. It has any sign without which a long string would not count as one


_SYNTAXES = {
    "c cc cpp cs css cu cxx dart go gradle groovy h hh hpp java js jsx kt kts m mjs mm mts php proto rs scala scss "
    "swift ts tsx vue zig": Syntax(b"\"'`/", rb"`[^`]*+`|" + _STRINGS, _SLASHES, b"//`"),
    "py pyi pyx pxd": Syntax(b"\"'#", _TRIPLE + b"|" + _STRINGS, _HASH + b"|" + _DOCSTRING, b"#"),
    "ac am bash cfg cmake conf dockerfile ex exs makefile mk nix pl pm r rb sh tcl tf toml yaml yml": Syntax(
        b"\"'#", _STRINGS, _HASH, b"#"
    ),
    "hs lua sql": Syntax(b"\"'-", _STRINGS, rb"--[^\n]*+", b"--"),
    "htm html svg xml xsl": Syntax(b"<", b"<", rb"<!--(?s:.*?)(?:-->|\Z)", b"<!--"),
}
_SYNTAX_OF = {ending: syntax for endings, syntax in _SYNTAXES.items() for ending in endings.split()}


def syntax_of(path: str) -> Syntax | None:
    return _SYNTAX_OF.get(path.replace("/", ".").rpartition(".")[2].lower())


def without_comments(syntax: Syntax | None, code: bytes) -> bytes:
    return b"".join(_up_to_a_comment(syntax).findall(b"\n" + code)) if syntax else code


def without_whole_comments(syntax: Syntax | None, code: bytes) -> bytes | None:
    """Gives None if a comment or a string is still open at the end. A mark and a comment behind the code tell."""
    if not syntax:
        return code
    plain = without_comments(syntax, code + _END + syntax.example)
    return plain.removesuffix(_END) if plain.endswith(_END) else None


@cache
def _up_to_a_comment(syntax: Syntax) -> re.Pattern[bytes]:
    """Text without openers is passed over at once, which is much faster."""
    openers, kept, comment, _ = syntax
    return re.compile(rb"((?:[^%b]++|(?!%b)(?:%b|.))*)(?:%b)?" % (openers, comment, kept, comment))
