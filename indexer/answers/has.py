"""Says whether a release or branch has a change, and if not, which release does."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import takewhile
from operator import or_

from ..conventions.advisories import as_advisory
from ..engines.protocol import Snapshot
from ..errors import QueryError
from ..history.releases import Release, Series
from ..history.standings import Standings
from ..model.record import Record
from ..model.tree import term
from ..query.filters import Filters
from ..query.refs import names_of, standings_of
from ..types import Reason, Verdict
from .certainty import blaming_the_cut, check_unmoved, check_whole, other_meanings
from .lines import Fate
from .lookup import cleaned, fixes_among, resolve, tags_naming
from .relatives import Copy, Relatives, copies_elsewhere, follow_ups
from .search import matching

_MOST_NAMED = 8
_MOST_EARLY = 90 * 86_400
_MOST_FOLLOW_UPS = 100


def has(snapshot: Snapshot, reference: str, version: str) -> Verdict:
    reference, version = cleaned(reference), cleaned(version)
    if not version:
        raise QueryError("Give the version to look in: a release, a tag or a branch.")
    with blaming_the_cut(snapshot):
        refs = {source: ref for source, [ref] in Filters(snapshot).refs([version]).items()}
        if advisory := as_advisory(reference):
            records, tags = _fixes(snapshot, advisory, refs)
        else:
            records, tags = [_one_change(snapshot, reference, refs)], []
    source = records[0].source
    warnings = check_unmoved(snapshot, source, version, refs[source])
    return _Question(snapshot, refs[source], records, tags).verdict(reference, version, warnings)


def _one_change(snapshot: Snapshot, reference: str, refs: dict[str, str]) -> Record:
    named = resolve(snapshot, reference)
    if not named:
        raise QueryError(f"Nothing in the index is named {reference[:200]}. If it is new, run `commitdex index` first.")
    if reference.isdecimal():
        _refuse_ambiguous_digits(snapshot, reference, named, refs)
    found = [record for record in named if record.source in refs]
    # The version may be a mirror's, or the reference that of a saved log.
    found = found or [other for record in named for other in copies_elsewhere(snapshot, record) if other.source in refs]
    if not found:
        sources = ", ".join(dict.fromkeys(record.source for record in named))
        raise QueryError(f"{reference[:200]} is in {sources}, but that version is of {', '.join(refs)}.")
    if len({record.change for record in found}) > 1:
        raise _ambiguous(reference, found)
    return found[0]


def _refuse_ambiguous_digits(snapshot: Snapshot, digits: str, named: list[Record], sources: Iterable[str]) -> None:
    """A pull request that left no trace in the history can be meant too, so any number up to the highest counts."""
    every = [names_of(snapshot, source) for source in sources]
    hashes = [
        commit for record in named for commit in (record.hash, record.upstream) if (commit or "").startswith(digits)
    ]
    meanings = [f"the commit {hashes[0]}"] if hashes else []
    if any(digits in names.commits or digits in names.branches for names in every):
        meanings.append(f"the tag or branch by its full name, such as refs/tags/{digits}")
    if not digits.startswith("0") and any(int(digits) <= names.highest_pr for names in every):
        meanings.append(f"the pull request '#{digits}'")
    if len(meanings) > 1:
        raise QueryError(f"{digits} is ambiguous. Give {' or '.join(meanings)}.")


def _fixes(snapshot: Snapshot, advisory: str, refs: dict[str, str]) -> tuple[list[Record], list[str]]:
    """Its fixes, originals first, and the tags whose messages name it. With only tags, one's commit stands for it."""
    naming = [record for record in matching(snapshot, term("advisory", advisory)) if record.source in refs]
    fixes = sorted(fixes_among(naming, advisory), key=lambda record: record.precedence)
    tags = [(source, tag) for source, tag in tags_naming(snapshot, advisory) if source in refs]
    if not fixes and not tags:
        seen = f" Only documents and tests name it:{_listed(naming)}" if naming else ""
        raise QueryError(f"No fix in {', '.join(refs)} names {advisory}. Give its commit or pull request.{seen}")
    source = fixes[0].source if fixes else tags[0][0]
    own = [record for record in fixes if record.source == source]
    if any(record.change not in {each.change for each in own} for record in fixes):
        raise _ambiguous(advisory, fixes)
    # A merge may bring in more than the fix, so its commits speak for it where they name the advisory too.
    merges = {record.merged_by for record in own}
    distinct: dict[str, Record] = {}
    for record in (record for record in own if record.entry.key not in merges):
        distinct.setdefault(record.same_as or record.entry.key, record)
    names = [tag for other, tag in tags if other == source]
    stand_in = (
        (record for record in resolve(snapshot, f"refs/tags/{names[0]}") if record.source == source) if names else ()
    )
    return list(distinct.values()) or list(stand_in), names


def _ambiguous(reference: str, records: list[Record]) -> QueryError:
    return QueryError(f"{reference[:200]} names {len(records):,} unrelated changes. Give one of:{_listed(records)}")


def _listed(records: list[Record]) -> str:
    return "".join(f"\n  {record.id}  {record.title[:80]}" for record in records[:_MOST_NAMED])


class _Question:
    """A change, or the parts of an advisory's fix, held against one ref of their source."""

    def __init__(self, snapshot: Snapshot, ref: str, records: list[Record], tags: list[str]) -> None:
        self._snapshot, self._ref, self._records, self._tags = snapshot, ref, records, tags
        self._standings = standings = standings_of(snapshot, records[0].source)
        self._bit = standings.bit(ref)
        self._parts = [standings.of(record.serial).in_effect for record in records]
        self._mask = _where_complete(standings, self._parts)
        for tag in tags:
            # A release's own word counts, except where a fix is known to have been taken back.
            each = [standings.of(record.serial) for record in records]
            self._mask |= standings.at(tag).contains & ~reduce(or_, (one.contains & ~one.in_effect for one in each))

    def verdict(self, reference: str, typed: str, warnings: list[str]) -> Verdict:
        standings, bit, mask = self._standings, self._bit, self._mask
        record = self._record_in(bit)
        relatives = Relatives(self._snapshot, record)
        fate = Fate(standings, record, relatives)
        every = [series for series in standings.series if series.mask & bit][:1] or fate.series
        own, later = self._around(every)
        upgrade = None if mask & bit else next((each for each in later if each.stable and mask >> each.place & 1), None)
        tag = next((tag for tag in self._tags if standings.at(tag).contains & bit), None) if mask & bit else None
        is_only_tags = bool(self._tags) and not record.advisories
        via = None if is_only_tags else fate.via(bit)
        revert = None if mask & bit else fate.last(relatives.reverts, bit)
        reason: Reason
        if mask & bit:
            reason = "present" if fate.standing.in_effect & bit and not is_only_tags else "tag"
        elif fate.standing.some_in_effect & bit:
            reason = "partly"
        elif revert or (via and not via.partly):
            reason = "reverted"
        else:
            # A security fix can reach a release branch, with no trace, some weeks before the main line.
            is_older = own and own.date < _written(relatives) - _MOST_EARLY and not is_only_tags
            reason = "predates" if is_older or (own and upgrade and own.line == upgrade.line) else "not-found"
        upgrade_via = upgrade and not is_only_tags and self._via(1 << upgrade.place, fate, record)
        several = len(self._records) > 1 or self._tags
        shipped = [each.name for series in fate.series for each in series.first_of_each_line(mask)]
        source, decisive = record.source, (via.record if via else None) if mask & bit else revert
        is_branch = names_of(self._snapshot, source).is_branch(self._ref)
        warnings += check_whole(self._snapshot, source, self._ref, decisive)
        warnings += other_meanings(self._snapshot, source, typed, self._ref, mask)
        return {
            "ref": reference,
            "version": self._ref,
            "is_branch": is_branch,
            "since": self._since(every) if is_branch and mask & bit else None,
            "warnings": warnings,
            "change": (relatives.origin if as_advisory(reference) else record).to_link(),
            "has": bool(mask & bit),
            "reason": reason,
            "via": via.to_link() if via else None,
            "named_by_tag": tag,
            "reverted_by": revert.to_link() if revert else None,
            "upgrade": upgrade.name if upgrade else None,
            "upgrade_via": upgrade_via.to_link() if upgrade_via else None,
            "shipped_in": shipped if several else list(record.shipped_in),
            "lines_without": fate.lines_without(mask, _written(relatives)),
            "branches": fate.branches(mask),
            "lacks_follow_ups": [each.to_link() for each in self._lacking(relatives.origin)],
        }

    def _since(self, every: Sequence[Series]) -> str | None:
        stable = (each for series in every[:1] for each in reversed(series.releases) if each.stable)
        own = (each for each in stable if self._standings.at(each.name).contains & self._bit)
        having = list(takewhile(lambda each: self._mask >> each.place & 1, own))
        return having[-1].name if having else None

    def _record_in(self, bit: int) -> Record:
        return next(
            (each for each, part in zip(self._records, self._parts, strict=True) if part & bit), self._records[0]
        )

    def _via(self, bit: int, fate: Fate, record: Record) -> Copy | None:
        if (other := self._record_in(bit)) is not record:
            fate = Fate(self._standings, other, Relatives(self._snapshot, other))
        return fate.via(bit)

    def _around(self, every: Sequence[Series]) -> tuple[Release | None, Sequence[Release]]:
        """The ref's own release, if any; and the releases after that, or after the last stable one that it contains."""
        standings, releases = self._standings, every[0].releases if every else ()
        places = range(len(releases) - 1, -1, -1)
        same = (at for at in places if releases[at].place == standings.places[self._ref])
        within = (at for at in places if releases[at].stable and standings.at(releases[at].name).contains & self._bit)
        own = next(same, None) if self._ref not in standings.lines else None
        return (None, releases[next(within, -1) + 1 :]) if own is None else (releases[own], releases[own + 1 :])

    def _lacking(self, origin: Record) -> list[Record]:
        """With the follow-ups of follow-ups. One that was reverted is not wanted."""
        found: dict[str, Record] = {}
        pending = [origin]
        while pending and len(found) < _MOST_FOLLOW_UPS:
            pending = [each for each in follow_ups(self._snapshot, pending) if each.id not in (origin.id, *found)]
            found |= {each.id: each for each in pending}
        # On the main line, a later part of an advisory's fix completes an earlier one.
        main = self._standings.main
        if self._standings.of(origin.serial).in_effect & main:
            later = (each for each, part in zip(self._records, self._parts, strict=True) if part & main)
            found |= {each.id: each for each in later if each.change != origin.change and each.seconds > origin.seconds}
        wanted = (each for each in found.values() if "reverted" not in each.flags)
        lacking = (each for each in wanted if not self._standings.of(each.serial).in_effect & self._bit)
        return sorted(lacking, key=lambda each: (each.seconds, each.depth))


def _written(relatives: Relatives) -> int:
    """The earliest moment at which any copy is known to have existed."""
    copies = (relatives.origin, *relatives.commits, *(copy.record for copy in relatives.backports))
    return min(int(at) if (at := each.entry.authored or "").isdecimal() else each.seconds for each in copies)


def _where_complete(standings: Standings, parts: list[int]) -> int:
    """Each line has a fix in its own parts. A release is complete if it lacks none that its line went on to get."""
    mask = reduce(or_, parts)
    for series in standings.series if len(parts) > 1 else ():
        last = {release.line: release.place for release in series.releases}
        for line, place in last.items():
            for part in parts:
                if part >> place & 1:
                    mask &= part | ~series.line_masks[line]
    return mask
