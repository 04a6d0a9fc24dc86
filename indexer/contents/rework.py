"""Tells a commit that did a change over from one that took it back. After either, its places may read as before."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

from ..conventions.advisories import stances
from .comparison import Edit, Place, compare, to_edit
from .dependencies import lists_dependencies
from .text import Code

NEARBY = 40  # lines of code, which is about one function
_AND_OR = re.compile(rb"\|\||&&|or|and")  # a line of code has no white space


def is_reworked(
    edits: Sequence[Edit], before: Mapping[str, Code], after: Mapping[str, Code], *, are_both_fixes: bool
) -> bool:
    """`before` and `after` are the change's files as the later commit found them and left them."""
    was = compare(edits, before)
    # Where the old marks were back already, the change had been moved within its file, and they show nothing.
    had_moved = all(mark.is_found for mark in was.old)
    outcomes = []
    for edit in edits:
        if edit.path not in before or edit.path not in after or lists_dependencies(edit.path):
            continue
        later = to_edit(edit.path, before[edit.path], after[edit.path])
        split = _split_checks(edit, later)
        for place in _places_that_undo(edit, later):
            is_replaced = had_moved and bool(_own_lines(edit, place))
            is_split = not split.isdisjoint([*place.old, *place.new])
            outcomes.append(is_replaced or is_split or (are_both_fixes and _writes_nearby(edit, later, place)))
    return bool(outcomes) and all(outcomes)


def mend_different_flaws(message: str, later_message: str) -> bool:
    """Whether each says that it fixes an advisory, and the later one names one of its own."""
    first, later = _flaws_mended(message), _flaws_mended(later_message)
    return bool(first and later - first)


def _flaws_mended(message: str) -> set[str]:
    title, _, body = message.partition("\n")
    return set(stances(title, "", body, ()))


def _places_that_undo(edit: Edit, later: Edit) -> Iterator[Place]:
    """Yields those of the later edit that take the change's lines out, or put back what it removed."""
    added = {run for place in edit.places for run in place.new}
    removed = {run for place in edit.places for run in place.old}
    return (place for place in later.places if added.intersection(place.old) or removed.intersection(place.new))


def _split_checks(edit: Edit, later: Edit) -> set[bytes]:
    """Finds each check that became two, one of which is a line that the change had removed. Gives it with that line."""
    written = {run for place in later.places for run in place.new if b"\n" not in run}
    restored = written.intersection(run for place in edit.places for run in place.old)
    if not restored or restored == written:
        return set()
    found = set[bytes]()
    for check in (run for place in later.places for run in place.old):
        for halves in _halves(check, written):
            first, second = map(later.after.lines.index, halves)
            if len(back := restored.intersection(halves)) == 1 and abs(first - second) <= NEARBY:
                found |= {check, *back}
    return found


def _halves(check: bytes, lines: Collection[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """For `if(a||b){`, yields `if(a){` and `if(b){` if both are among the lines."""
    for sign in _AND_OR.finditer(check):
        left, right = check[: sign.start()], check[sign.end() :]
        firsts = [line for line in lines if line.startswith(left) and right.endswith(line.removeprefix(left))]
        if firsts:
            seconds = [line for line in lines if line.endswith(right) and left.startswith(line.removesuffix(right))]
            yield from product(firsts, seconds)


def _own_lines(edit: Edit, place: Place) -> list[bytes]:
    """Lists the lines that a later commit wrote there, and that the file never had around the change."""
    return [run for run in place.new if b"\n" not in run and run not in edit.before and run not in edit.after]


def _writes_nearby(edit: Edit, later: Edit, place: Place) -> bool:
    at = _position(later.after, place.new)
    if at is None:
        return False
    nearby = later.after.lines[max(0, at - NEARBY) : at + NEARBY + 1]
    return any(line in nearby for other in later.places for line in _own_lines(edit, other))


def _position(code: Code, runs: Sequence[bytes]) -> int | None:
    """Gives the index of the line at which the first of these marks begins."""
    if not runs:
        return None
    lines = runs[0].strip(b"\n").split(b"\n")
    return next((at for at in range(len(code.lines)) if code.lines[at : at + len(lines)] == lines), None)
