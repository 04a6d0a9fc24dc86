"""Completes the last word of a query: a qualifier, one of its values, or a word of the index."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from ... import limits
from ...conventions.versions import version
from ...errors import QueryError
from ...model.qualifiers import CODE_QUALIFIERS, QUALIFIERS
from ...model.tree import EVERYTHING, NOTHING, Node, all_of, term
from ...store.cached import every_name
from ...store.protocol import Snapshot
from ...text.controls import readable
from ...types import Completion
from ...wording import counted
from .clauses import split_query
from .plan import make_plan

_MOST = 12
_MOST_CONSIDERED = 2000
_SHORTEST_WORD = 3
# `settled` holds the earlier values of a list or a range.
_LAST_WORD = re.compile(
    r"(?<!\S)(?P<opening>[-(]*)"
    r'(?:(?P<name>[a-z]+):(?:"(?P<quoted>[^"]*)|(?P<settled>(?:\S*(?:,|\.\.))?)(?P<value>\S*))|(?P<word>\S*))\Z'
)

_OPEN_OPERATOR = re.compile(r"(?<!\S)(?:AND|NOT)\s+\Z")


class Listing(NamedTuple):
    """The list that the query will fill."""

    within: Node
    count: Callable[[Node], int]  # how long the list is for what a query matches
    unit: str


class _Option(NamedTuple):
    text: str
    help: str | None  # None stands for its count


_Options = list[_Option]


def complete(snapshot: Snapshot, query: str, following: str = "", listing: Listing | None = None) -> list[Completion]:
    """`query` ends at the caret, and `following` is what will stand behind the completion.

    Each count is found by asking the whole query that choosing it makes, so it holds under any operator.
    """
    listing = listing or Listing(EVERYTHING, lambda match: snapshot.find(match).total, "record")
    query = readable(query[-limits.QUERY_CHARACTERS :])
    last = _LAST_WORD.search(query)
    assert last
    before = query[: last.start()]
    rest = all_of(listing.within, _match_of(snapshot, _OPEN_OPERATOR.sub("", _last_alternative(before))))
    match_of = cache(lambda text: make_plan(snapshot, text).match)
    completions: list[Completion] = []
    for option in _options(snapshot, rest, last):
        text, note = last["opening"] + option.text, option.help
        if note is None:
            total = _total(match_of, listing, f"{before}{text} {following}")
            if total == 0:
                continue
            note = "" if total is None else counted(total, listing.unit)
        completions.append({"text": text, "help": note})
    return completions


def _options(snapshot: Snapshot, rest: Node, last: re.Match[str]) -> _Options:
    if last["name"] is None:
        return _words(snapshot, rest, last["word"])
    return _qualified(snapshot, rest, last["name"], last["settled"] or "", last["quoted"] or last["value"] or "")


def _total(match_of: Callable[[str], Node], listing: Listing, query: str) -> int | None:
    """A query with a fault elsewhere has no count."""
    try:
        return listing.count(all_of(*map(match_of, _scan_apart(query))))
    except QueryError:
        return None


def _scan_apart(query: str) -> list[str]:
    """A scan of changed lines is slow and the same for each option, so it is planned apart, with its paths."""
    clauses = split_query(query)
    if not any(clause["filter"] in CODE_QUALIFIERS for clause in clauses):
        return [query]
    scan = [clause["text"] for clause in clauses if clause["filter"] in (*CODE_QUALIFIERS, "path")]
    others = [clause["text"] for clause in clauses if clause["text"] not in scan]
    return [" ".join(scan), " ".join(others)]


def _match_of(snapshot: Snapshot, unfinished: str) -> Node:
    try:
        match = make_plan(snapshot, unfinished).match
    except QueryError:
        return EVERYTHING
    return EVERYTHING if match == NOTHING else match


def _words(snapshot: Snapshot, rest: Node, typed: str) -> _Options:
    found = [_Option(f"{each.name}:", each.help) for each in QUALIFIERS.values() if each.name.startswith(typed)]
    if len(typed) >= _SHORTEST_WORD:
        found += _found_within(snapshot, rest, "", snapshot.vocabulary("word", typed.lower(), _MOST_CONSIDERED))
    return found[:_MOST] if typed else found


def _qualified(snapshot: Snapshot, rest: Node, name: str, settled: str, typed: str) -> _Options:
    if name not in QUALIFIERS:
        return []
    if name == "range" and settled:
        having_the_start = (source for source, names in every_name(snapshot).items() if names.resolve(settled[:-2]))
        rest = all_of(rest, term("repo", *having_the_start))
    values = _values(snapshot, rest, name, typed)
    if name != "sig":  # people pick a SIG from the whole list
        values = values[:_MOST]
    spell = _in_a_list if settled else _quoted
    return [_Option(f"{name}:{settled}{text}", note) for value, note in values if (text := spell(name, value))]


def _in_a_list(name: str, value: str) -> str:
    """No value has quotes there. A person is found by the words of their name, whatever parts them."""
    if name == "author":
        return ".".join(re.findall(r"\w+", value))
    return value if _quoted(name, value) == value else ""


def _last_alternative(query: str) -> str:
    """An OR in brackets that are closed again does not part the last word from what is before it."""
    open_ors = (
        found for found in re.finditer(" OR ", query) if query.count(")", found.end()) <= query.count("(", found.end())
    )
    return query[max((found.end() for found in open_ors), default=0) :]


def _quoted(name: str, value: str) -> str:
    return f'"{value}"' if name == "author" or re.search(r"[\s,()*?]", value) else value


def _values(snapshot: Snapshot, rest: Node, name: str, typed: str) -> _Options:
    if QUALIFIERS[name].values:
        return [_Option(value, "") for value in QUALIFIERS[name].values if value.startswith(typed)]
    if name in ("sig", "repo", "author"):
        counts, start = snapshot.find(rest).facets([name])[name], f" {typed.lower()}"
        return _commonest({value: count for value, count in counts.items() if value and start in f" {value.lower()}"})
    if name in ("kind", "area"):
        return _found_within(snapshot, rest, name, snapshot.vocabulary(name, typed.lower(), _MOST_CONSIDERED))
    if name in ("path", "follow"):
        steps = snapshot.vocabulary("path", typed, _MOST_CONSIDERED, one_step=True)
        found = _found_within(snapshot, rest, "path", steps)
        return found if name == "path" else [_Option(path, "") for path, _ in found]
    if name in ("release", "range", "included", "shipped"):
        return _refs(snapshot, rest, typed)
    return []


def _refs(snapshot: Snapshot, rest: Node, typed: str) -> _Options:
    """Where there are several repositories, the help names those that have the ref."""
    every = every_name(snapshot)
    sources = snapshot.find(rest).facets(["repo"])["repo"] if len(every) > 1 else every
    owners: dict[str, list[str]] = {}
    for source in sorted(every.keys() & sources):
        for ref in _likeliest(ref for ref in every[source].likeliest_first() if _could_be(ref, typed)):
            owners.setdefault(ref, []).append(source)
    return [_Option(ref, ", ".join(names) if len(every) > 1 else "") for ref, names in owners.items()]


def _likeliest(refs: Iterable[str]) -> list[str]:
    """Pre-releases come last. Where that still leaves too many, a line's first release is kept."""
    ordered = sorted(refs, key=lambda ref: not (version(ref).stable or version(ref).unnumbered))
    firsts = [ref for ref in ordered[_MOST:] if version(ref).stable and not any(version(ref).numbers[2:])]
    return [*ordered[: _MOST - 1], *firsts[:1], *ordered[_MOST - 1 : _MOST]]


def _could_be(ref: str, typed: str) -> bool:
    """A version may be typed without its prefix, and with dots for underscores."""
    return ref.startswith(typed) or (
        typed[:1].isdigit() and re.sub(r"^\D+", "", ref).replace("_", ".").startswith(typed)
    )


def _found_within(snapshot: Snapshot, rest: Node, name: str, options: dict[str, int]) -> _Options:
    """The index's own counts only choose which to try."""
    texts = {
        value: f"{name}:{_quoted(name, value)}" if name else value for value, _ in _commonest(options)[: 2 * _MOST]
    }
    totals = {
        value: snapshot.find(all_of(rest, make_plan(snapshot, text).match)).total for value, text in texts.items()
    }
    return _commonest({value: total for value, total in totals.items() if total}, texts)


def _commonest(counts: dict[str, int], order: Iterable[str] = ()) -> _Options:
    commonest = sorted(
        [value for value in order if value in counts] or sorted(counts), key=lambda value: -counts[value]
    )
    return [_Option(value, None) for value in commonest]
