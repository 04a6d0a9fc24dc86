"""Undoes what terminals, JSON and logs do to a stack trace, and turns the backslashes of its paths into slashes."""

import re

from ..conventions.patterns import lazy_pattern

_COLOUR = lazy_pattern(r"(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033)|#033)?\[[0-9;]{0,40}m(?<!\[m)|\x1b\[[mK]")
_SYSLOG_SPACE = lazy_pattern(r"#01[125]")
# These cannot be a part of a path, so they show how many backslashes an escape has in this line.
_PLAIN_ESCAPE = lazy_pattern(r"(?<!\\)(\\{1,4})(?:n(?![\w.])|tat |t/)|:[0-9]{1,9}(\\{1,4})[nr]")
_BACKSLASHES = lazy_pattern(r'(\\+)(u[0-9][0-9a-fA-F]{3}|[nrt"/])?')


def unescaped(text: str) -> str:
    plain = _SYSLOG_SPACE.sub(" ", _COLOUR.sub("", text))
    return "\n".join(map(_unescaped_line, plain.split("\n")))


def _unescaped_line(line: str) -> str:
    r"""In `tests\new.py` no escape is meant, and in `moor()\ndock.py` one is. The rest of the line tells which."""
    sign = _PLAIN_ESCAPE.search(line)
    of_an_escape = "".join(sign.groups("")) if sign else ""

    def meant(found: re.Match[str]) -> str:
        backslashes, following = found.groups("")
        if following.startswith("u"):
            return chr(int(following[1:], 16))
        if following in ('"', "/"):
            return following
        if following and backslashes == of_an_escape:
            return " "
        return f"/{following}"

    return _BACKSLASHES.sub(meant, line)
