"""The lines at which a function starts and ends, in each language. Git and Python both read these patterns.

So they are POSIX's extended expressions, whose only group is the function's name. The first that fits a line counts,
and one that starts with `!` rules the line out. Git tries them on millions of lines, so the first rules out most.
"""

import re
from functools import cache

_NAME = "([A-Za-z_$][A-Za-z0-9_$]*)"
_INDENT = "^[ \t]*"
_END = "^([}])"  # it gives no name, so what follows is in no function
_STATEMENT = f"!{_INDENT}(return|new|throw|else|if|for|while|switch|catch|case|assert|await|yield)[ (]"
_PROTOTYPE = "!^[^;]*;[ \t]*$"

# By the name of git's own driver, which a repository's attributes may ask for: its files' endings, and its patterns.
LANGUAGES = {
    "cpp": (
        "c h cc cpp cxx hh hpp",
        ("!^[^A-Za-z_}]", _END, _PROTOTYPE, f"^{_NAME} ?[(]", f"^[^(=]*[ \t*&:~]{_NAME} ?[(]"),
    ),
    "golang": ("go", ("!^[^f}]", _END, f"^func {_NAME}", f"^func [(][^)]*[)] {_NAME}")),
    "python": (
        "py pyx",
        (f"!{_INDENT}[^ \tacd]", f"{_INDENT}c?p?def {_NAME}", f"{_INDENT}async def {_NAME}", f"{_INDENT}class {_NAME}"),
    ),
    "ruby": ("rb rake", (f"{_INDENT}def self[.]{_NAME}", f"{_INDENT}[a-z]* ?def {_NAME}")),
    "rust": ("rs", (_END, f"{_INDENT}fn {_NAME}", f'{_INDENT}[a-z][a-zA-Z()" ]* fn {_NAME}')),
    "java": (
        "java kt scala",
        ("!^ {9}", _STATEMENT, _PROTOTYPE, f"{_INDENT}[A-Za-z<][][A-Za-z0-9_<>,.?& ]* {_NAME} ?[(]"),
    ),
    "javascript": (
        "js mjs cjs jsx ts mts cts tsx",
        (
            _END,
            f"{_INDENT}[a-z ]*function[ *]+{_NAME}",
            _STATEMENT,
            f"!{_INDENT}[a-z ]*function",
            f"{_INDENT}[a-z ]* {_NAME} = [a-z ]*[(][^=]*=>",
            f"{_INDENT}{_NAME} ?[:=] [a-z ]*function",
            f"{_INDENT}[A-Za-z_$.]*[.]{_NAME} = [a-z ]*function",
            f"{_INDENT}{_NAME}[(][^()]*[)][^()=]*[{{] *$",
            f"{_INDENT}[a-z ]*[a-z] #?{_NAME}[(][^;=]*$",
        ),
    ),
}
_LANGUAGE_OF = {ending: name for name, (endings, _) in LANGUAGES.items() for ending in endings.split()}
_LONGEST_LINE = 300


def language_of(path: str) -> str | None:
    return _LANGUAGE_OF.get(path.rpartition(".")[2])


def function_started(language: str, line: str) -> str | None:
    """Empty where the line ends a function, and None where it does neither."""
    found = _matcher(language).match(line[:_LONGEST_LINE])
    return found[found.lastgroup].strip("}") if found and found.lastgroup else None


def function_around(path: str, lines: list[str], number: int) -> str | None:
    """As git names it above a change of that line, which is counted from 1."""
    if not (language := language_of(path)):
        return None
    started = (function_started(language, line) for line in reversed(lines[:number]))
    return next((name for name in started if name is not None), None) or None


@cache
def _matcher(language: str) -> re.Pattern[str]:
    options = []
    for number, pattern in enumerate(LANGUAGES[language][1]):
        if pattern.startswith("!"):
            options.append(pattern[1:])
        else:
            named = re.sub(r"\((?=\[A-Za-z_\$\]|\[}\])", f"(?P<name{number}>", pattern)
            options.append(named.replace("[][", r"[\]\["))
    return re.compile("|".join(options))
