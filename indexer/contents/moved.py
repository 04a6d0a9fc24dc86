"""Finds a file that has moved, by its name and what it holds."""

from .comparison import Edit
from .text import Code

SAME_FILE_FROM = 0.3  # of the lines of the smaller one


def stem(path: str) -> str:
    """Equal for `src/_pool.js` and `lib/pool.ts`."""
    return path.rpartition("/")[2].lstrip("._").partition(".")[0].lower()


def resemblance(edit: Edit, code: Code) -> float:
    """0 for another file."""
    known, lines = {*edit.before.lines, *edit.after.lines}, set(code.lines)
    shared = len(known & lines)
    return shared / len(known | lines) if shared and shared >= SAME_FILE_FROM * min(len(known), len(lines)) else 0


def shared_steps(path: str, other: str) -> int:
    """How many steps at their ends are equal."""
    pairs = zip(reversed(path.split("/")), reversed(other.split("/")), strict=False)
    return next((at for at, (one, two) in enumerate([*pairs, ("", "/")]) if one != two))
