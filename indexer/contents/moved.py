"""Says which of some paths is a given file, after it was moved, copied or installed elsewhere.

`Namesakes` finds the candidates by their paths, and `best_fit` chooses among them by what they hold.
"""

from collections.abc import Callable, Iterable

from .comparison import Edit
from .text import Code

SAME_FILE_FROM = 0.3  # of the lines of the smaller one


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    """Gives the same for `src/_pool.js` and `lib/pool.ts`."""
    return file_name(path).lstrip("._").partition(".")[0].lower()


def shared_steps(path: str, other: str) -> int:
    """Counts the steps at their ends that are equal."""
    shared = 0
    for one, two in zip(reversed(path.split("/")), reversed(other.split("/")), strict=False):
        if one != two:
            break
        shared += 1
    return shared


class Namesakes:
    """Paths, to be found by the name of a file. Those that are equally likely keep their order."""

    def __init__(self, paths: Iterable[str], name_of: Callable[[str], str] = file_name) -> None:
        self._name_of = name_of
        self.by_name: dict[str, list[str]] = {}
        for path in paths:
            self.by_name.setdefault(name_of(path), []).append(path)

    def has(self, path: str) -> bool:
        return path in self.by_name.get(self._name_of(path), ())

    def of(self, path: str) -> list[str]:
        """Lists them all. The more of the path one shares, the earlier it comes."""
        return sorted(self.by_name.get(self._name_of(path), ()), key=lambda other: -shared_steps(path, other))

    def nearest(self, path: str) -> list[str]:
        """Lists only those that share most of the path."""
        ranked = self.of(path)
        return [other for other in ranked if shared_steps(path, other) == shared_steps(path, ranked[0])]


def best_fit(candidates: Iterable[str], fit: Callable[[str], float]) -> str | None:
    """Gives the first of those that fit best. A fit of 0 means another file."""
    fits = {path: fit(path) for path in candidates}
    return max((path for path in fits if fits[path]), key=fits.__getitem__, default=None)


def resemblance(edit: Edit, code: Code) -> float:
    """Measures how well the code fits the file that an edit was made in."""
    known, lines = {*edit.before.lines, *edit.after.lines}, set(code.lines)
    shared = len(known & lines)
    return shared / len(known | lines) if shared and shared >= SAME_FILE_FROM * min(len(known), len(lines)) else 0
