"""Turns each qualifier that is not about text into a filter, or into an error that names valid values."""

import re
import time
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import NamedTuple, NoReturn

from ... import limits
from ...conventions.kinds import usual_names
from ...conventions.patterns import lazy_pattern
from ...errors import QueryError
from ...lookup.forms import HASH_PREFIX
from ...lookup.naming import hash_filter, sources_at
from ...lookup.versions import not_among, refs_named
from ...model.qualifiers import QUALIFIERS, label_name
from ...model.tree import EVERYTHING, NOTHING, Between, Glob, Node, Not, Or, Phrase, Prefix, Terms, all_of, any_of, term
from ...store.cached import names_of
from ...store.protocol import Snapshot
from ...store.schema.document import person_terms
from ...verdict.ranges import between, included

_NUMBER = lazy_pattern(r"[#!]?([0-9]{1,18})")
_FOREIGN_ISSUE = lazy_pattern(r"[\w.-]+/[\w.-]+#[0-9]+")
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_AGO = lazy_pattern(rf"([0-9]{{1,4}})[. _-]({'|'.join(_DAYS)})s?(?:[. _-]ago)?")


def filter_for(snapshot: Snapshot, name: str, value: str, *, quoted: bool) -> Node:
    """Unless the value is quoted, commas part alternatives."""
    values = [value] if quoted else [part for part in value.split(",") if part] or [value]
    return any_of(*(_BUILDERS[name](snapshot, _Asked(name, each, quoted)) for each in values))


class _Asked(NamedTuple):
    name: str
    value: str
    quoted: bool

    @property
    def prefix(self) -> str | None:
        return self.value[:-1] if self.value.endswith("*") and not self.quoted else None


def _label(snapshot: Snapshot, asked: _Asked) -> Node:
    if asked.prefix is not None:
        return _prefix(snapshot, asked.name, asked.prefix.lower())
    label = label_name(asked.name, asked.value)
    return term("kind", *usual_names([label])) if asked.name == "kind" else term(asked.name, label)


def _path(snapshot: Snapshot, asked: _Asked) -> Node:
    if not asked.quoted and re.search(r"\*.|\?", asked.value):
        pattern = asked.value.removeprefix("./").lstrip("/").replace("**/", "*")
        return (
            Glob("path", pattern) if "/" in asked.value else any_of(Glob("path", pattern), Glob("path", f"*/{pattern}"))
        )
    if asked.prefix is not None:
        return _prefix(snapshot, "path", asked.prefix.removeprefix("./").lstrip("/"))
    path = _from_the_top(asked.value)
    return EVERYTHING if path in ("", ".") else term("path", *dict.fromkeys([path, asked.value]))


def _from_the_top(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").strip("/")


def _follow(snapshot: Snapshot, asked: _Asked) -> Node:
    from .following import commits_of_file  # it runs git, which is slow to load

    return commits_of_file(snapshot, _from_the_top(asked.value))


def _source(snapshot: Snapshot, asked: _Asked) -> Node:
    if asked.value in snapshot.sources:
        return term("repo", asked.value)
    found = [name for name in snapshot.sources if name.lower() == asked.value.lower()]
    if "/" in asked.value:  # as GitHub has it
        found += sources_at(snapshot, asked.value.lower())
    return term("repo", *found) if found else _refuse(asked, "sources", snapshot.sources)


def _flag(snapshot: Snapshot, asked: _Asked) -> Node:
    valid = QUALIFIERS[asked.name].values
    return term(asked.name, asked.value.lower()) if asked.value.lower() in valid else _refuse(asked, "values", valid)


def _author(snapshot: Snapshot, asked: _Asked) -> Node:
    if asked.quoted and snapshot.frequencies("person", [asked.value]):
        return term("person", asked.value)
    terms = tuple(person_terms(asked.value))
    return Phrase("author", terms) if terms else NOTHING


def _hash(snapshot: Snapshot, asked: _Asked) -> Node:
    digits = asked.value if asked.prefix is None else asked.prefix
    return hash_filter(digits) if HASH_PREFIX.fullmatch(digits) else _expect(asked, "4 to 64 hex digits")


def _number(snapshot: Snapshot, asked: _Asked) -> Node:
    if asked.name == "fixes" and _FOREIGN_ISSUE.fullmatch(asked.value):
        return term("fixes", asked.value.lower())
    number = _NUMBER.fullmatch(asked.value)
    return term(asked.name, str(int(number[1]))) if number else _expect(asked, "a number")


def _date(snapshot: Snapshot, asked: _Asked) -> Node:
    return Between(high=_seconds(asked)) if asked.name == "before" else Between(low=_seconds(asked))


def _until(snapshot: Snapshot, asked: _Asked) -> Node:
    return Between(high=_end(asked))


def _period(snapshot: Snapshot, asked: _Asked) -> Node:
    """GitHub's forms: a date, one after a comparison, or two with dots between them, of which one may be a star."""
    dates = asked.value.lstrip("<>=")
    sign = asked.value.removesuffix(dates)
    first, dots, last = dates.partition("..")
    start, end = asked._replace(value=first), asked._replace(value=last if dots else first)
    if sign in (">", ">="):
        return Between(low=_end(start) if sign == ">" else _seconds(start))
    if sign:
        return Between(high=_seconds(start) if sign == "<" else _end(start))
    bounds = [] if first == "*" else [Between(low=_seconds(start))]
    return all_of(*bounds, EVERYTHING if last == "*" else Between(high=_end(end)))


def _merge(snapshot: Snapshot, asked: _Asked) -> Node:
    return term("is", "merge") if asked.value == "true" else Not(term("is", "merge"))


def _version(snapshot: Snapshot, asked: _Asked) -> Node:
    of_one_source = {"release": _first_in, "shipped": _shipped_in, "included": included}[asked.name]
    found = refs_named(snapshot, [asked.value])
    return any_of(*(of_one_source(snapshot, source, ref) for source, [ref] in found.items()))


def _first_in(snapshot: Snapshot, source: str, ref: str) -> Node:
    names = names_of(snapshot, source)
    if ref in names.releases:
        return all_of(term("repo", source), term("release", names.releases[ref]))
    # For a branch, that is what no release has yet.
    return between(snapshot, source, names.before(ref) if ref in names.commits else list(names.releases), ref)


def _shipped_in(snapshot: Snapshot, source: str, ref: str) -> Node:
    return all_of(term("repo", source), term("shipped_in", names_of(snapshot, source).releases.get(ref, ref)))


def _range(snapshot: Snapshot, asked: _Asked) -> Node:
    start, dots, end = asked.value.partition("..")
    if not (start and dots and end) or end.startswith("."):
        _expect(asked, "two tags or branches with two dots between them")
    found = refs_named(snapshot, [start, end])
    return any_of(*(between(snapshot, source, [first], last) for source, (first, last) in found.items()))


def _prefix(snapshot: Snapshot, field: str, prefix: str) -> Node:
    return Prefix(field, prefix) if expand(snapshot, field, prefix) else NOTHING


_BUILDERS: dict[str, Callable[[Snapshot, _Asked], Node]] = {
    **dict.fromkeys(("sig", "kind", "area"), _label),
    **dict.fromkeys(("is", "has"), _flag),
    **dict.fromkeys(("pr", "fixes"), _number),
    **dict.fromkeys(("after", "since", "before"), _date),
    **dict.fromkeys(("committer-date", "merged"), _period),
    **dict.fromkeys(("author", "author-name", "author-email"), _author),
    **dict.fromkeys(("release", "shipped", "included"), _version),
    "path": _path,
    "follow": _follow,
    "repo": _source,
    "until": _until,
    "merge": _merge,
    "hash": _hash,
    "range": _range,
}


def fits_path(wanted: Node, path: str) -> bool:
    """Whether one file meets what `path:` has built."""
    terms = list(accumulate(path.split("/"), "{}/{}".format))
    match wanted:
        case Terms(_, paths):
            return any(each in paths for each in terms)
        case Prefix(_, prefix):
            return path.startswith(prefix)
        case Glob(_, pattern):
            return any(fnmatchcase(each, pattern.replace("[", "[[]")) for each in terms)
        case Or(options):
            return any(fits_path(option, path) for option in options)
    return wanted == EVERYTHING


def expand(snapshot: Snapshot, field: str, prefix: str) -> dict[str, int]:
    found = snapshot.vocabulary(field, prefix, limits.PREFIX_WORDS + 1)
    if len(found) > limits.PREFIX_WORDS:
        raise QueryError(
            f"{prefix}* stands for over {limits.PREFIX_WORDS:,} terms, which is the limit. Type more of it."
        )
    return found


def _seconds(asked: _Asked) -> int:
    value = asked.value
    if value == "yesterday":  # it is a day, so it starts where its date does
        return (int(time.time()) // 86_400 - 1) * 86_400
    if ago := _AGO.fullmatch(value):
        return int(time.time() - int(ago[1]) * _DAYS[ago[2]] * 86_400)
    padding = {4: "-01-01", 7: "-01"}.get(len(value), "")
    try:
        date = datetime.fromisoformat(value.replace("/", "-") + padding)
    except ValueError:
        _expect(asked, "a date as 2017, 2017-03, 2017-03-24, 2017-03-24T09:00+01:00 or 2.weeks.ago")
    return int(date.replace(tzinfo=date.tzinfo or UTC).timestamp())


def _end(asked: _Asked) -> int:
    """The first moment after the year, month or day that is named."""
    start = _seconds(asked)
    if not re.fullmatch("[0-9]{4}(?:[-/][0-9]{2}){0,2}", asked.value):
        return start + 1
    import calendar  # slow to load

    year, month, *_ = time.gmtime(start)
    days = {4: 366 if calendar.isleap(year) else 365, 7: calendar.monthrange(year, month)[1], 10: 1}
    return start + days[len(asked.value)] * 86_400


def _expect(asked: _Asked, what: str) -> NoReturn:
    example = QUALIFIERS[asked.name].example if asked.name in QUALIFIERS else f"{asked.name}:2017-03-01"
    raise QueryError(f"{asked.name}: takes {what}, not {asked.value[:80]!r}. For example, {example}")


def _refuse(asked: _Asked, what: str, valid: Collection[str]) -> NoReturn:
    raise QueryError(not_among(f"{asked.name}:", asked.value, what, valid))
