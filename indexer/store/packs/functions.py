"""The functions that a patch changes. Each is stored as one more changed line: a mark, and its name."""

import re
import zlib
from functools import lru_cache

from ...conventions.functions import function_started, language_of

FUNCTION_MARK = b"\x01"

# A hunk's heading, and its first line that is not blank and not what stands above a function.
_HUNK = re.compile(rb"\n@@ [^@\n]*@@ ([^\n]+)(?:\n[-+][ \t]*(?:(?:@|/\*|\*[ /])[^\n]*|\*)?(?=\n))*\n[-+]([ \t#][^\n]*)")
# The lines that may start one. Most lines of C and Go are passed over at their first character.
_AT_THE_MARGIN = re.compile(rb"\n[-+]([A-Za-z_][^\n]*\([^\n]*)")
_CANDIDATES = {
    "cpp": _AT_THE_MARGIN,
    "golang": _AT_THE_MARGIN,
    **dict.fromkeys(("python", "ruby"), re.compile(rb"\n[-+]([ \ta-z]*def [^\n]*)")),
}
_ANYWHERE = re.compile(rb"\n[-+]([ \t]*[A-Za-z_$<][^\n(]*\([^\n]*)")
_NAME = re.compile(rb"[A-Za-z_$][\w$]*")


def function_line(name: str) -> bytes:
    return FUNCTION_MARK + name.encode()


def function_key(line: bytes) -> int:
    return zlib.crc32(line)


def function_lines(path: str, hunks: bytes) -> list[bytes]:
    """`hunks` has no context, and git has put the name of a function in each heading."""
    if not (language := language_of(path)):
        return []
    starts = {line: _name_started(language, line) for line in _CANDIDATES.get(language, _ANYWHERE).findall(hunks)}
    names = set(starts.values())
    for heading, first in set(_HUNK.findall(hunks)):
        if not starts.get(first):  # else the hunk only follows the function of its heading
            names.add(heading if _NAME.fullmatch(heading) else _name_started(language, heading))
    return [FUNCTION_MARK + name for name in sorted(names) if name]


@lru_cache(maxsize=1 << 12)
def _name_started(language: str, line: bytes) -> bytes:
    return (function_started(language, line.decode()) or "").encode()
