"""Turns each qualifier that is not about text into a filter, or into an error that names valid values."""

import re
import time
from collections.abc import Collection
from datetime import UTC, datetime
from itertools import accumulate
from typing import NoReturn

from ... import limits
from ...conventions.kinds import usual_names
from ...errors import QueryError, SourceError
from ...lookup.naming import HASH_PREFIX, hash_filter
from ...lookup.versions import not_among, refs_named
from ...model.qualifiers import QUALIFIERS, label_name
from ...model.record import record_id
from ...model.tree import EVERYTHING, NOTHING, Between, Glob, Node, Or, Phrase, Prefix, Terms, all_of, any_of, term
from ...store.cached import every_name, names_of
from ...store.protocol import Snapshot
from ...store.schema.document import person_terms
from ...verdict.ranges import between, included

_NUMBER = re.compile(r"[#!]?([0-9]{1,18})")
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_AGO = re.compile(rf"([0-9]{{1,4}})[. _-]({'|'.join(_DAYS)})s?(?:[. _-]ago)?")


class Filters:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def build(self, name: str, value: str, *, quoted: bool) -> Node:
        values = [value] if quoted else [part for part in value.split(",") if part] or [value]
        return any_of(*(self._one(name, part, quoted) for part in values))

    def _one(self, name: str, value: str, quoted: bool) -> Node:
        starts = value[:-1] if value.endswith("*") and not quoted else None
        match name:
            case "kind" if starts is None:
                return term(name, *usual_names([label_name(name, value)]))
            case "sig" | "kind" | "area":
                return term(name, label_name(name, value)) if starts is None else self._prefix(name, starts.lower())
            case "path":
                return self._path(value, starts, quoted)
            case "follow":
                return self._followed(value.replace("\\", "/").removeprefix("./").strip("/"))
            case "repo":
                sources = self._snapshot.sources
                found = [value] if value in sources else [other for other in sources if other.lower() == value.lower()]
                return Terms(name, tuple(found)) if found else _refuse(f"{name}:", value, "sources", sources)
            case "is" | "has":
                valid = QUALIFIERS[name].values
                return (
                    term(name, value.lower()) if value.lower() in valid else _refuse(f"{name}:", value, "values", valid)
                )
            case "author" if quoted and self._snapshot.frequencies("person", [value]):
                return term("person", value)
            case "author":
                terms = tuple(person_terms(value))
                return Phrase(name, terms) if terms else NOTHING
            case "hash":
                digits = value if starts is None else starts
                return (
                    hash_filter(digits) if HASH_PREFIX.fullmatch(digits) else _expect(name, value, "4 to 64 hex digits")
                )
            case "fixes" if re.fullmatch(r"[\w.-]+/[\w.-]+#[0-9]+", value):
                return term(name, value.lower())
            case "pr" | "fixes":
                number = _NUMBER.fullmatch(value)
                return term(name, str(int(number[1]))) if number else _expect(name, value, "a number")
            case "after":
                return Between(low=_seconds(name, value))
            case "before":
                return Between(high=_seconds(name, value))
            case "release":
                return any_of(
                    *(self._first_in(source, ref) for source, [ref] in refs_named(self._snapshot, [value]).items())
                )
            case "shipped":
                return any_of(
                    *(self._shipped_in(source, ref) for source, [ref] in refs_named(self._snapshot, [value]).items())
                )
            case "included":
                found_refs = refs_named(self._snapshot, [value]).items()
                return any_of(*(included(self._snapshot, source, ref) for source, [ref] in found_refs))
            case _:
                return self.span(value)

    def _path(self, value: str, starts: str | None, quoted: bool) -> Node:
        if not quoted and re.search(r"\*.|\?", value):
            pattern = value.removeprefix("./").lstrip("/").replace("**/", "*")
            return any_of(Glob("path", pattern), *([] if "/" in value else [Glob("path", f"*/{pattern}")]))
        if starts is not None:
            return self._prefix("path", starts.removeprefix("./").lstrip("/"))
        path = value.replace("\\", "/").removeprefix("./").strip("/")
        return EVERYTHING if path in ("", ".") else term("path", *dict.fromkeys([path, value]))

    def span(self, text: str) -> Node:
        start, dots, end = text.partition("..")
        if not (start and dots and end) or end.startswith("."):
            _expect("range", text, "two tags or branches with two dots between them")
        found = refs_named(self._snapshot, [start, end])
        return any_of(*(between(self._snapshot, source, [first], last) for source, (first, last) in found.items()))

    def _first_in(self, source: str, ref: str) -> Node:
        names = every_name(self._snapshot)[source]
        if ref in names.releases:
            return all_of(term("repo", source), term("release", names.releases[ref]))
        # For a branch, that is what no release has yet.
        return between(self._snapshot, source, names.before(ref) if ref in names.commits else list(names.releases), ref)

    def _shipped_in(self, source: str, ref: str) -> Node:
        return all_of(term("repo", source), term("shipped_in", names_of(self._snapshot, source).releases.get(ref, ref)))

    def _followed(self, path: str) -> Node:
        from ...git import revisions as following
        from ...store.repositories import folder_of  # slow to load

        snapshot, ids = self._snapshot, list[str]()
        for source in snapshot.find(term("path", path)).facets(["repo"])["repo"]:
            info, names = snapshot.sources[source], every_name(snapshot).get(source)
            try:
                if names and names.branches:
                    folder, heads = folder_of(snapshot, info.name), names.branches
                    commits = following.followed(folder, heads.get("HEAD") or heads[names.main or min(heads)], path)
                    ids += (record_id(source, commit) for commit in commits)
            except SourceError:
                raise QueryError(
                    f"follow: asks git, and the repository of {source} cannot be read here. Use path:."
                ) from None
        return Terms("id", tuple(ids))

    def _prefix(self, field: str, prefix: str) -> Node:
        return Prefix(field, prefix) if expand(self._snapshot, field, prefix) else NOTHING


def fits_path(wanted: Node, path: str) -> bool:
    """Whether one file meets what `path:` has built."""
    terms = list(accumulate(path.split("/"), "{}/{}".format))
    match wanted:
        case Terms(_, paths):
            return any(each in paths for each in terms)
        case Prefix(_, prefix):
            return path.startswith(prefix)
        case Glob(_, pattern):
            from fnmatch import fnmatchcase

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


def _seconds(name: str, value: str) -> int:
    if ago := _AGO.fullmatch("1.day.ago" if value == "yesterday" else value):
        return int(time.time() - int(ago[1]) * _DAYS[ago[2]] * 86_400)
    padding = {4: "-01-01", 7: "-01"}.get(len(value), "")
    try:
        date = datetime.fromisoformat(value.replace("/", "-") + padding)
    except ValueError:
        _expect(name, value, "a date as 2017, 2017-03, 2017-03-24, 2017-03-24T09:00+01:00 or 2.weeks.ago")
    return int(date.replace(tzinfo=date.tzinfo or UTC).timestamp())


def _expect(name: str, value: str, what: str) -> NoReturn:
    raise QueryError(f"{name}: takes {what}, not {value[:80]!r}. For example, {QUALIFIERS[name].example}")


def _refuse(asked: str, value: str, what: str, valid: Collection[str]) -> NoReturn:
    raise QueryError(not_among(asked, value, what, valid))
