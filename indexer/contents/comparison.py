"""The one comparison: do these files have this change?

A change is known by its *marks*: the shortest runs of lines that its files have only after it, or only before it. Most
are a single line. Where code was only removed, the new mark is the two lines that came together.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from .. import limits
from ..types import CodeState
from .dependencies import Requirement, lists_dependencies, requirements
from .text import Code

LONGEST_MARK = 4  # in lines
HOLDS_FROM = 0.6  # of the new marks, so that a line may have been adapted
AS_BEFORE_UP_TO = 0.25


class Place(NamedTuple):
    """The marks between two lines that the change left alone."""

    old: list[bytes]
    new: list[bytes]


class Edit(NamedTuple):
    path: str
    before: Code
    after: Code
    places: list[Place]
    raises: Mapping[bytes, Requirement] = {}  # for the old and the new line of a dependency, what the new one asks for


class Mark(NamedTuple):
    edit: Edit
    run: bytes
    is_found: bool


class Finding(NamedTuple):
    state: CodeState
    new: list[Mark]
    old: list[Mark]
    made: int  # the places that read as after the change

    @property
    def is_exact(self) -> bool:
        return self.state == "holds" and all(mark.is_found for mark in self.new)


def to_edit(path: str, before: Code, after: Code) -> Edit:
    old_counts, new_counts = Counter(before.lines), Counter(after.lines)

    def is_anchor(line: bytes) -> bool:
        return not line or old_counts[line] == 1 == new_counts[line]

    places = [
        Place(_marks(old, after, new_counts), _marks(new, before, old_counts))
        for old, new in _changed_stretches([b"", *before.lines, b""], [b"", *after.lines, b""], is_anchor)
    ]
    return Edit(path, before, after, [place for place in places if place.old or place.new])


def with_later_releases(edit: Edit) -> Edit:
    """Lets any release of a dependency from the one that the edit asks for count as after it, and others as before."""
    if not lists_dependencies(edit.path):
        return edit
    old, new = edit.before.releases, edit.after.releases
    raised = {name for name in old.keys() & new.keys() if old[name] < new[name]}
    every = (*requirements(edit.before.lines), *requirements(edit.after.lines))
    return edit._replace(raises={line: Requirement(name, new[name]) for line, (name, _) in every if name in raised})


def _changed_stretches(
    old: list[bytes], new: list[bytes], is_anchor: Callable[[bytes], bool]
) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """A stretch is the lines from one anchor to the next. Yields both forms of each that differs."""
    old_positions = dict(zip(old[:-1], count()))
    start = 0
    while start < len(new) - 1:
        old_start = old_positions[new[start]]
        equal = _equal_lines(old, old_start, new, start)
        if start + equal == len(new):
            return
        passed = next(step for step in reversed(range(equal)) if is_anchor(new[start + step]))
        stretch = _stretch(new, start + passed, is_anchor)
        yield _stretch(old, old_start + passed, is_anchor), stretch
        start += passed + len(stretch) - 1


def _equal_lines(old: list[bytes], old_start: int, new: list[bytes], new_start: int) -> int:
    """Counts them from these two positions on."""
    olds = map(old.__getitem__, range(old_start, len(old)))
    news = map(new.__getitem__, range(new_start, len(new)))
    return next(compress(count(), map(ne, olds, news)), len(new) - new_start)


def _stretch(lines: list[bytes], start: int, is_anchor: Callable[[bytes], bool]) -> list[bytes]:
    end = next(at for at in range(start + 1, len(lines)) if is_anchor(lines[at]))
    return lines[start : end + 1]


def _marks(stretch: list[bytes], other: Code, other_lines: Mapping[bytes, int]) -> list[bytes]:
    found: dict[bytes, None] = {}
    start = 0  # a mark holds no other
    for end, line in enumerate(stretch[: limits.COMPARED_LINES]):
        if line and line not in other_lines:
            found[line] = None
            start = end + 1
            continue
        for first in range(end - 1, max(start, end + 1 - LONGEST_MARK) - 1, -1):
            if (run := b"\n".join(stretch[first : end + 1])) not in other:
                found[run] = None
                start = first + 1
                break
    return list(found)


def compare(edits: Sequence[Edit], files: Mapping[str, Code]) -> Finding:
    """`files` has the code to look in, under the edits' paths. A file that is not there has none of its marks."""
    new, old = list[Mark](), list[Mark]()
    untouched = made = 0
    for edit, place in _places(edits):
        code = files.get(edit.path)
        gone = [Mark(edit, run, _is_in(code, edit, run, is_new=False)) for run in place.old]
        come = [Mark(edit, run, _is_in(code, edit, run, is_new=True)) for run in place.new]
        new += come
        old += gone
        if gone and _share(gone) == 1:
            untouched += 1
        elif _share(come) >= HOLDS_FROM:
            made += 1
    return Finding(_state(_share(new), _share(old), untouched, made), new, old, made)


def _is_in(code: Code | None, edit: Edit, run: bytes, *, is_new: bool) -> bool:
    if code is None:
        return False
    needed = edit.raises.get(run)
    if needed and needed.name in code.releases:
        return (code.releases[needed.name] >= needed.release) == is_new
    return run in code


def _state(new_share: float, old_share: float, untouched: int, made: int) -> CodeState:
    """`untouched` counts the places that read as before the change, and `made` those that read as after it."""
    if not untouched:
        return "holds" if new_share >= HOLDS_FROM else "changed"
    if not made and new_share <= AS_BEFORE_UP_TO and old_share >= HOLDS_FROM:
        return "as-before"
    return "changed"


def is_cut(edits: Iterable[Edit]) -> bool:
    return sum(len(place.old) + len(place.new) for edit in edits for place in edit.places) >= limits.COMPARED_LINES


def _places(edits: Sequence[Edit]) -> Iterator[tuple[Edit, Place]]:
    room = limits.COMPARED_LINES
    for edit in edits:
        for place in edit.places:
            yield edit, place
            room -= len(place.old) + len(place.new)
            if room <= 0:
                return


def _share(marks: Sequence[Mark]) -> float:
    return sum(mark.is_found for mark in marks) / len(marks) if marks else 0
