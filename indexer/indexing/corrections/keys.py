"""A number for each line of code that a commit added or removed, by which commits that share lines are found.

A commit's longest lines are its *probes*. Another commit that has enough of them is worth comparing with it.
"""

import re
import zlib
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...contents.comparison import AS_BEFORE_UP_TO, HOLDS_FROM
from ...contents.dependencies import lists_dependencies, requirement_in
from ...contents.moved import file_name
from ...contents.text import SPACES
from ...conventions.paths import product_files
from ...history.columns import among
from ...history.thresholds import MOST_FILES, PROBES, RIVALS
from ...store.packs.lines import Lines
from ...store.packs.pack import Files
from ...store.schema.rows import differs

Numbers = NDArray[Any]

# An entry is one number. From the top: the key of a line in a file of some name, the commit's place, and two flags.
_KEY_SHIFT, _PLACE_SHIFT = 32, 2
_LOW_BITS = (1 << _KEY_SHIFT) - 1
_PROBE, _REMOVED = 2, 1
_DEPENDENCY = 1 << 30  # in a key: it stands for a dependency, whatever its release
_NOTHING = np.zeros(0, np.int64)
_SOME = 0.5  # of the probes of each side, for the undoing of a change that replaced lines
# A comment, the name of a changed function, or signs alone.
_SAYS_NOTHING = re.compile(rb"\x01|\s*(?://|/\*|[*#](?:\s|$)|-- )|\W*$")


class Pair(NamedTuple):
    change: int  # both are serials
    actor: int
    may_undo: bool  # else the actor may hold a copy


class LineKeys(NamedTuple):
    """The entries are sorted, in two parts. A refresh adds only to the recent one, and so never copies the other."""

    serials: Numbers = _NOTHING  # by place; 0 for a commit that was lost
    settled: Numbers = _NOTHING
    recent: Numbers = _NOTHING
    settled_count: int = 0  # the first so many commits have their entries in `settled`

    @classmethod
    def from_bytes(cls, settled: bytes, recent: bytes) -> "LineKeys":
        (old_serials, old_entries), (new_serials, new_entries) = _unpacked(settled), _unpacked(recent)
        return cls(np.concatenate([old_serials, new_serials]), old_entries, new_entries, len(old_serials))

    def recent_bytes(self) -> bytes:
        return _packed(self.serials[self.settled_count :], self.recent)

    def settled_bytes(self) -> bytes:
        """Gives all commits as one part."""
        return _packed(self.serials, _merged([self.settled, self.recent]))

    @property
    def is_empty(self) -> bool:
        return not len(self.settled) and not len(self.recent)

    def has_all(self, files: Files) -> bool:
        return bool(among(np.asarray(files.serials), self.serials).all())

    def only(self, live: Numbers) -> "LineKeys":
        is_live = among(self.serials, live)
        if is_live.all():
            return self
        settled, recent = (entries[is_live[_places(entries)]] for entries in (self.settled, self.recent))
        return LineKeys(np.where(is_live, self.serials, 0), settled, recent, self.settled_count)

    def with_pack(self, files: Files, lines: Lines, fixes_among: Callable[[list[int]], Collection[int]]) -> "LineKeys":
        """Adds the pack's commits that are not here yet."""
        serials = np.asarray(files.serials)
        is_new = ~among(serials, self.serials)
        places = np.where(is_new, len(self.serials) + np.cumsum(is_new) - 1, -1)
        every = np.concatenate([self.serials, serials[is_new]])
        edits = _edits(files, lines, places)
        dependencies = _dependencies(edits, files, lines)
        fixes = fixes_among(every[_distinct(_places(dependencies))].tolist())
        dependencies[among(every[_places(dependencies)], np.array(list(fixes), np.int64))] |= _PROBE
        return self._replace(serials=every, recent=_merged([self.recent, _of_lines(edits, files, lines), dependencies]))

    def of_commits(self, is_wanted: Numbers) -> Numbers:
        """Gives the entries of the commits at some places."""
        parts = [self.settled, self.recent] if is_wanted[: self.settled_count].any() else [self.recent]
        is_wanted_with_flags = np.repeat(is_wanted, 1 << _PLACE_SHIFT)
        return np.concatenate([entries[is_wanted_with_flags[entries.astype(np.uint32)]] for entries in parts])

    def counts(self, keys: Numbers) -> Numbers:
        """Counts the entries of each key."""
        (old_starts, old_ends), (new_starts, new_ends) = _ranges(self.settled, keys), _ranges(self.recent, keys)
        counts: Numbers = old_ends - old_starts + new_ends - new_starts
        return counts

    def with_keys(self, keys: Numbers) -> tuple[Numbers, Numbers]:
        """Gives the entries that have these keys, each with the number of its key."""
        numbers, entries = zip(_with_keys(self.settled, keys), _with_keys(self.recent, keys), strict=True)
        return np.concatenate(numbers), np.concatenate(entries)


def _packed(serials: Numbers, entries: Numbers) -> bytes:
    return np.concatenate([[len(serials)], serials, entries]).tobytes()


def _unpacked(part: bytes) -> tuple[Numbers, Numbers]:
    if not part:
        return _NOTHING, _NOTHING
    numbers = np.frombuffer(part, np.int64)
    return numbers[1 : 1 + numbers[0]], numbers[1 + numbers[0] :]


def changed_pairs(before: LineKeys, after: LineKeys) -> tuple[set[Pair], set[Pair]]:
    """Gives the pairs that only `before` has, and those that only `after` has. It looks only where they differ."""
    is_changed = np.ones(len(after.serials), bool)
    is_changed[: len(before.serials)] = before.serials != after.serials[: len(before.serials)]
    keys = _distinct(_keys(np.concatenate([before.of_commits(is_changed), after.of_commits(is_changed)])))
    is_asked = np.zeros(len(after.serials), bool)
    for each in (before, after):
        _, sharing = each.with_keys(keys)
        is_asked[_places(sharing[sharing & _PROBE > 0])] = True
    old, new = _pairs(before, is_asked), _pairs(after, is_asked)
    return old - new, new - old


def _pairs(keys: LineKeys, is_asked: Numbers) -> set[Pair]:
    """Gives all pairs of the changes that are asked about, which are told by their places."""
    asked = keys.of_commits(is_asked)
    probes = asked[asked & _PROBE > 0]
    is_dependency = _keys(probes) & _DEPENDENCY > 0
    # A line that comes and goes all the time tells nothing.
    lines = probes[(keys.counts(_keys(probes)) <= RIVALS) & ~is_dependency]
    found = [*_by_lines(keys, lines), (*_sharing(keys, probes[is_dependency])[:2], False)]
    return {
        Pair(change, actor, may_undo)
        for changes, actors, may_undo in found
        for change, actor in zip(keys.serials[changes].tolist(), keys.serials[actors].tolist(), strict=True)
    }


def _by_lines(keys: LineKeys, probes: Numbers) -> list[tuple[Numbers, Numbers, bool]]:
    """Gives the places of changes and actors: first for copies, then for undoings."""
    changes, actors, probe_signs, actor_signs = _sharing(keys, probes)
    pairs, pair_of = np.unique(changes << _KEY_SHIFT | actors, return_inverse=True)
    changes, actors = pairs >> _KEY_SHIFT, pairs & _LOW_BITS
    added, removed = (
        np.bincount(_places(probes[probes & _REMOVED == sign]), minlength=len(keys.serials))[changes] for sign in (0, 1)
    )

    def count(probe_sign: int, actor_sign: int) -> Numbers:
        return np.bincount(pair_of[(probe_signs == probe_sign) & (actor_signs == actor_sign)], minlength=len(pairs))

    may_copy = np.where(added > 0, count(0, 0) >= HOLDS_FROM * added, count(1, 1) >= HOLDS_FROM * removed)
    takes_out = count(0, 1) >= np.where(removed > 0, _SOME, 1 - AS_BEFORE_UP_TO) * added
    may_undo = takes_out & (count(1, 0) >= _SOME * removed)
    return [(changes[may_copy], actors[may_copy], False), (changes[may_undo], actors[may_undo], True)]


def _sharing(keys: LineKeys, probes: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """For each probe and each other commit with its line: the places of both, and whether each removed the line."""
    numbers, others = keys.with_keys(_keys(probes))
    is_other = _places(others) != _places(probes[numbers])
    own, others = probes[numbers][is_other], others[is_other]
    return _places(own), _places(others), own & _REMOVED, others & _REMOVED


def _with_keys(entries: Numbers, keys: Numbers) -> tuple[Numbers, Numbers]:
    starts, ends = _ranges(entries, keys)
    sizes = ends - starts
    numbers = np.repeat(np.arange(len(keys)), sizes)
    within = np.arange(len(numbers)) - (np.cumsum(sizes) - sizes)[numbers]
    return numbers, entries[starts[numbers] + within]


def _ranges(entries: Numbers, keys: Numbers) -> tuple[Numbers, Numbers]:
    lowest = keys << _KEY_SHIFT
    return np.searchsorted(entries, lowest), np.searchsorted(entries, lowest | _LOW_BITS, "right")


class _Edits(NamedTuple):
    """Columns, with a row for each line that a commit added to a file or removed from it."""

    places: Numbers
    paths: Numbers
    lines: Numbers
    removed: Numbers

    def where(self, chosen: Numbers) -> "_Edits":
        return _Edits(*(column[chosen] for column in self))


def _edits(files: Files, lines: Lines, places: Numbers) -> _Edits:
    """Keeps those in the product's files. `places` is by the pack's commits, and negative for an unwanted one."""
    commits, paths = np.asarray(files.commit_places), np.asarray(files.path_places)
    product = set(product_files(files.paths))
    is_kept = np.array([path in product for path in files.paths], bool)[paths]
    is_sweep = np.bincount(commits[is_kept], minlength=len(places)) > MOST_FILES
    is_kept &= ((places >= 0) & ~is_sweep)[commits]
    every = np.asarray(lines.every_edit)
    numbers = np.repeat(np.arange(lines.count, dtype=np.uint32), np.diff(np.asarray(lines.edit_ends)))
    chosen = is_kept[every >> 1]
    file_of = every[chosen] >> 1
    return _Edits(places[commits[file_of]], paths[file_of], numbers[chosen], every[chosen] & 1)


def _of_lines(edits: _Edits, files: Files, lines: Lines) -> Numbers:
    digests, lengths = _measured(lines, edits.lines)
    own_lines = edits.places << _KEY_SHIFT | digests
    is_removed = edits.removed > 0
    # A line that a commit both adds and removes was only moved, or indented anew.
    both = _distinct(own_lines[is_removed])
    is_moved = among(own_lines, both[among(both, own_lines[~is_removed])])
    is_kept = (lengths > 0) & ~is_moved
    edits = edits.where(is_kept)
    keys = (digests[is_kept] ^ _name_digests(files)[edits.paths]) % _DEPENDENCY
    entries, firsts = np.unique(keys << _KEY_SHIFT | edits.places << _PLACE_SHIFT | edits.removed, return_index=True)
    sides = entries & _LOW_BITS  # of each commit, what it added and what it removed
    longest_first = np.lexsort((-lengths[is_kept][firsts], sides))
    ranks = np.arange(len(entries)) - np.searchsorted(sides[longest_first], sides[longest_first])
    entries[longest_first[ranks < PROBES]] |= _PROBE
    return entries


def _measured(lines: Lines, numbers: Numbers) -> tuple[Numbers, Numbers]:
    """Gives each line's digest and length, without white space. The length is 0 for one that says nothing."""
    is_wanted = np.zeros(lines.count, bool)
    is_wanted[numbers] = True
    texts = compress(lines.every_line(), is_wanted.tolist())
    dense = [b"" if _SAYS_NOTHING.match(text) else text.translate(None, SPACES) for text in texts]
    at = np.cumsum(is_wanted)[numbers] - 1
    return np.fromiter(map(zlib.crc32, dense), np.int64)[at], np.fromiter(map(len, dense), np.int64)[at]


def _dependencies(edits: _Edits, files: Files, lines: Lines) -> Numbers:
    """Gives an entry for each dependency that a commit asks for in a manifest."""
    is_manifest = np.array(list(map(lists_dependencies, files.paths)), bool)
    added = edits.where(is_manifest[edits.paths] & (edits.removed == 0))
    digests = {}
    for number in _distinct(added.lines).tolist():
        found = requirement_in(lines.line(number).translate(None, SPACES))
        digests[number] = zlib.crc32(found.name) if found else -1
    names = np.fromiter(map(digests.__getitem__, added.lines.tolist()), np.int64)
    keys = (names ^ _name_digests(files)[added.paths]) % _DEPENDENCY | _DEPENDENCY
    return _distinct((keys << _KEY_SHIFT | added.places << _PLACE_SHIFT)[names >= 0])


def _name_digests(files: Files) -> Numbers:
    """Folders are left out, since they are often moved between one release line and the next."""
    return np.fromiter((zlib.crc32(file_name(path).encode(errors="replace")) for path in files.paths), np.int64)


def _distinct(numbers: Numbers) -> Numbers:
    """As a plain `np.unique`, which loads `numpy.ma`. That takes longer than all of a small refresh's keys."""
    ordered = np.sort(numbers)
    return ordered[differs(ordered)]


def _merged(parts: Sequence[Numbers]) -> Numbers:
    return np.sort(np.concatenate(parts), kind="stable")  # which is quick for parts that are sorted


def _keys(entries: Numbers) -> Numbers:
    return entries >> _KEY_SHIFT


def _places(entries: Numbers) -> Numbers:
    return (entries & _LOW_BITS) >> _PLACE_SHIFT
