"""Turns each qualifier that is not about text into a filter, or into an error that names valid values."""

import difflib
import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import NoReturn

from .. import limits
from ..conventions.forges import Page
from ..engines.protocol import Snapshot
from ..errors import QueryError
from ..history.tags import TagGraph
from ..model.qualifiers import QUALIFIERS, label_name
from ..model.tree import EVERYTHING, NOTHING, Between, Node, Not, Phrase, Prefix, Terms, all_of, any_of, term
from ..schema.document import NO_PROJECT, person_terms

HASH_PREFIX = re.compile("[0-9a-fA-F]{4,64}")
_NUMBER = re.compile(r"#?([0-9]{1,18})")
_SHORTEST_STORED_HASH = 7
_MOST_VALUES_NAMED = 8


def hash_filter(prefix: str) -> Node:
    """Also finds a record whose log gave fewer digits than the user did."""
    prefix = prefix.lower()
    shorter = tuple(prefix[:digits] for digits in range(_SHORTEST_STORED_HASH, len(prefix)))
    return any_of(Prefix("hash", prefix), *([Terms("hash", shorter)] if shorter else []))


def page_filter(page: Page) -> Node:
    """A source with no remote could be any project."""
    if page.hash:
        return hash_filter(page.hash)
    ours = term("project", page.project, NO_PROJECT)
    if page.pr is not None:
        return all_of(term("pr", str(page.pr)), ours)
    repository = page.project.partition("/")[2]
    return any_of(all_of(term("fixes", f"#{page.issue}"), ours), term("fixes", f"{repository}#{page.issue}"))


class Filters:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def tags(self) -> dict[str, TagGraph]:
        """By source, for those that have tags."""
        sources = (name for name, info in self._snapshot.sources.items() if info.newest_tag)
        return {name: TagGraph.from_bytes(self._snapshot.blob(name, "tags")) for name in sorted(sources)}

    def build(self, name: str, value: str, *, quoted: bool) -> Node:
        values = [value] if quoted else [part for part in value.split(",") if part] or [value]
        return any_of(*(self._one(name, part, quoted) for part in values))

    def _one(self, name: str, value: str, quoted: bool) -> Node:
        starts = value[:-1] if value.endswith("*") and not quoted else None
        match name:
            case "sig" | "kind" | "area":
                return term(name, label_name(name, value)) if starts is None else self._prefix(name, starts.lower())
            case "path" if starts is not None:
                return self._prefix(name, starts.removeprefix("./").lstrip("/"))
            case "path":
                path = value.replace("\\", "/").removeprefix("./").strip("/")
                return EVERYTHING if path in ("", ".") else term(name, *dict.fromkeys([path, value]))
            case "repo":
                sources = self._snapshot.sources
                found = [value] if value in sources else [other for other in sources if other.lower() == value.lower()]
                return Terms(name, tuple(found)) if found else _refuse(name, value, "sources", sources)
            case "is" | "has":
                valid = QUALIFIERS[name].values
                return term(name, value.lower()) if value.lower() in valid else _refuse(name, value, "values", valid)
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
                graphs = self._with_tags(name, [value])
                return any_of(*(_span(source, graph, graph.before(value), value) for source, graph in graphs.items()))
            case _:
                return self.span(value)

    def span(self, text: str) -> Node:
        start, dots, end = text.partition("..")
        if not (start and dots and end) or end.startswith("."):
            _expect("range", text, "two tags with two dots between them")
        return any_of(
            *(_span(source, graph, [start], end) for source, graph in self._with_tags("range", [start, end]).items())
        )

    def _with_tags(self, name: str, wanted: list[str]) -> dict[str, TagGraph]:
        known = dict.fromkeys(tag for graph in self.tags.values() for tag in reversed(list(graph.marks)))
        for tag in wanted:
            if tag not in known:
                _refuse(name, tag, "indexed tags", known)
        found = {source: graph for source, graph in self.tags.items() if all(tag in graph.marks for tag in wanted)}
        if not found:
            raise QueryError(f"No one source has both {' and '.join(wanted)}. Give two tags of the same repository.")
        return found

    def _prefix(self, field: str, prefix: str) -> Node:
        return Prefix(field, prefix) if expand(self._snapshot, field, prefix) else NOTHING


def expand(snapshot: Snapshot, field: str, prefix: str) -> dict[str, int]:
    found = snapshot.vocabulary(field, prefix, limits.PREFIX_WORDS + 1)
    if len(found) > limits.PREFIX_WORDS:
        raise QueryError(
            f"{prefix}* stands for over {limits.PREFIX_WORDS:,} terms, which is the limit. Type more of it."
        )
    return found


def _span(source: str, graph: TagGraph, starts: Iterable[str], end: str) -> Node:
    excluded = graph.ancestry(starts)
    included = graph.ancestry([end]) - excluded
    return all_of(
        term("repo", source), term("earliest_tag", *sorted(included)), Not(term("earliest_tag", *sorted(excluded)))
    )


def _seconds(name: str, value: str) -> int:
    padding = {4: "-01-01", 7: "-01"}.get(len(value), "")
    try:
        date = datetime.fromisoformat(value.replace("/", "-") + padding)
    except ValueError:
        _expect(name, value, "a date as 2017, 2017-03, 2017-03-24 or 2017-03-24T09:00+01:00")
    return int(date.replace(tzinfo=date.tzinfo or UTC).timestamp())


def _expect(name: str, value: str, what: str) -> NoReturn:
    raise QueryError(f"{name}: takes {what}, not {value[:80]!r}. For example, {QUALIFIERS[name].example}")


def _refuse(name: str, value: str, what: str, valid: Collection[str]) -> NoReturn:
    if not valid:
        raise QueryError(f"{name}: cannot find {value[:80]!r}, since there are no {what}.")
    if len(valid) <= _MOST_VALUES_NAMED:
        raise QueryError(f"{name}: does not know {value[:80]!r}. The {what} are: {', '.join(valid)}.")
    named = difflib.get_close_matches(value[:80], list(valid), _MOST_VALUES_NAMED) or list(valid)[:_MOST_VALUES_NAMED]
    raise QueryError(f"{name}: does not know {value[:80]!r}. Among the {len(valid):,} {what} are: {', '.join(named)}.")
