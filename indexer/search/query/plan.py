"""Turns a parsed query into what must match, and notes which of its words are to rank the matches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ... import deadline
from ...errors import QueryError
from ...lookup.forms import recognise
from ...model.qualifiers import CODE_QUALIFIERS, QUALIFIERS, SPELLINGS, TEXT_QUALIFIERS
from ...model.tree import EVERYTHING, NOTHING, And, Node, Not, Or, Terms, all_of, any_of
from ...store.protocol import Snapshot
from ...text.controls import readable
from ...text.tokens import Word, word, words
from .filters import filter_for
from .habits import advice_on, as_range
from .named import named_by
from .parser import AllOf, AnyOf, Clause, Text, Without, parse
from .phrases import TEXT_FIELDS, Expanded, in_a_row, starting_with

if TYPE_CHECKING:
    from ..changed_lines import LineSearch
    from .code_filters import CodeFilters

_QUOTED_WORDS = 3
_MOST_QUOTING = 10


class Wanted(NamedTuple):
    """A word that the query asks for."""

    word: Word
    typed: str
    text: Text | None  # where it was typed, if it stands alone there and so can be corrected


class Plan(NamedTuple):
    match: Node
    filters: Node  # the qualifiers and exclusions alone, which near results must still meet
    wanted: Sequence[Wanted] = ()
    expansions: Sequence[str] = ()  # the commonest terms that its prefixes stand for
    named: Sequence[tuple[Node, float]] = ()  # commits and pull requests that it names, which come first
    reference: str | None = None  # the hash, pull request or URL that is the whole query
    labels: Sequence[Text] = ()  # the SIGs, kinds and areas that it asks for
    lines: Sequence["LineSearch"] = ()  # the changed lines that it asks for
    warnings: Sequence[str] = ()
    excluded: Sequence[str] = ()  # the words that a match must not have


class _Planned(NamedTuple):
    match: Node
    filters: Node


def make_plan(snapshot: Snapshot, query: str) -> Plan:
    query = readable(query)
    clause = _read(snapshot, query)
    planner = _Planner(snapshot, query, clause)
    planned = planner.plan(clause, is_wanted=True)
    if planned is None:
        # Punctuation alone finds nothing, where an empty query finds everything.
        match = EVERYTHING if query.strip() in ("", "*") else NOTHING
        return Plan(match, match)
    plan = Plan(
        planned.match,
        planned.filters,
        wanted=planner.wanted,
        expansions=planner.expansions,
        named=planner.named,
        reference=_reference(clause) if planner.named else None,
        labels=planner.labels,
        warnings=advice_on(each for each in _conjuncts(clause) if isinstance(each, Text)),
        excluded=planner.excluded,
    )
    if not planner.code:
        return plan
    with _offering_text(query, planner.code.asked[0]):
        warnings = planner.code.warnings(required(plan.match, "repo") or set(snapshot.sources))
    return plan._replace(lines=planner.code.shown, warnings=[*plan.warnings, *warnings])


def without_filters(query: str) -> str:
    chunks = query.split()
    names = {*QUALIFIERS, *SPELLINGS}
    return " ".join(each for each in chunks if each.isalpha() or each.lstrip("-").partition(":")[0] not in names)


def required(match: Node, field: str) -> set[str]:
    """The values that a filter of the whole query names in this field."""
    clauses = match.children if isinstance(match, And) else (match,)
    options = (each for clause in clauses for each in (clause.children if isinstance(clause, Or) else (clause,)))
    return {value for each in options if isinstance(each, Terms) and each.field == field for value in each.terms}


def _reference(clause: Clause) -> str | None:
    if isinstance(clause, Text) and not clause.quoted and not clause.value.isdecimal():
        return clause.value
    return None


def _read(snapshot: Snapshot, query: str) -> Clause:
    clause = parse(query)
    # A line of git blame ends in code, where anything may look like syntax.
    if len(query.split()) > 1 and (line := recognise(query)):
        return Text(line.word)
    if ".." in query:
        clause = _with_ranges(snapshot, clause)
    texts = _texts(clause)
    if reference := _spelled_out_reference(texts):
        filters = [each for each in _conjuncts(clause) if _is_filter(each)]
        return AllOf((reference, *filters)) if filters else reference
    if len(texts) > 1 and any(isinstance(each, Without) for each in texts) and _is_quoted(snapshot, query):
        return parse(query, as_text=True)
    return clause


def _with_ranges(snapshot: Snapshot, clause: Clause) -> Clause:
    parts = tuple(as_range(snapshot, each) if isinstance(each, Text) else each for each in _conjuncts(clause))
    return parts[0] if len(parts) == 1 else AllOf(parts)


def _spelled_out_reference(texts: Sequence[Clause]) -> Text | None:
    typed = [each.value for each in texts if isinstance(each, Text) and not (each.quoted or each.qualifier)]
    reference = recognise(" ".join(typed)) if len(typed) == len(texts) else None
    return Text(reference.word) if reference and typed != [reference.word] else None


def _is_quoted(snapshot: Snapshot, query: str) -> bool:
    """Whether a message has just this text. Then `kill -TERM failed` is no exclusion."""
    text = without_filters(query)
    found = [each for each in words(text) if each.parts]
    if len(text.split()) < _QUOTED_WORDS or not found:
        return False
    rows = list(islice(snapshot.find(in_a_row(found, TEXT_FIELDS)).rows("newest"), _MOST_QUOTING))
    return any(text in " ".join(record.entry.message.split()) for record in snapshot.load(rows))


def _conjuncts(clause: Clause) -> Sequence[Clause]:
    return clause.children if isinstance(clause, AllOf) else (clause,)


def _texts(clause: Clause) -> list[Clause]:
    return [each for each in _conjuncts(clause) if not _is_filter(each)]


def _is_filter(clause: Clause) -> bool:
    if isinstance(clause, Without):
        return _is_filter(clause.child)
    return isinstance(clause, Text) and clause.qualifier not in (None, *TEXT_QUALIFIERS)


def _is_prefix(text: Text) -> bool:
    return not text.quoted and text.value.endswith("*") and text.value.rstrip("*")[-1:].isalnum()


@contextmanager
def _offering_text(query: str, text: Text) -> Iterator[None]:
    """A pasted line can hold what only looks like a qualifier, so its error suggests the query with that in quotes."""
    try:
        yield
    except QueryError as error:
        start, end = text.start - len(f"{text.qualifier}:"), text.start + len(text.value)
        typed = query[max(start, 0) : end]
        if not text.quoted and typed.lower().startswith(f"{text.qualifier}:"):
            error.suggestion = f'{query[:start]}"{typed}"{query[end:]}'
        raise


class _Planner:
    """Walks a query's clauses. Beside what they must match, it collects what the ranking and the answer need."""

    def __init__(self, snapshot: Snapshot, query: str, whole: Clause) -> None:
        self._snapshot, self._query = snapshot, query
        self._paths = [each for each in _conjuncts(whole) if isinstance(each, Text) and each.qualifier == "path"]
        texts = _texts(whole)
        self._is_one_word = len(texts) == 1 and isinstance(texts[0], Text)
        self._prefixes: dict[tuple[Word, tuple[str, ...]], Expanded] = {}
        self.wanted: list[Wanted] = []
        self.expansions: list[str] = []
        self.named: list[tuple[Node, float]] = []
        self.labels: list[Text] = []
        self.excluded: list[str] = []
        self.code: CodeFilters | None = None

    def plan(self, clause: Clause, *, is_wanted: bool) -> _Planned | None:
        """Gives None for a clause with nothing to search for. Within a negation, `is_wanted` is false."""
        deadline.check()
        match clause:
            case AllOf() | AnyOf():
                return self._combined(clause, is_wanted)
            case Without(child):
                found = self.plan(child, is_wanted=not is_wanted)
                return _Planned(Not(found.match), Not(found.match)) if found else None
            case Text(_, qualifier) if qualifier and qualifier not in TEXT_QUALIFIERS:
                with _offering_text(self._query, clause):
                    node = self._filter(qualifier, clause, is_wanted)
                return _Planned(node, node)
            case Text(_, qualifier):
                text = self._text(clause, is_wanted)
                return None if text is None else _Planned(text, text if qualifier else EVERYTHING)

    def _combined(self, clause: AllOf | AnyOf, is_wanted: bool) -> _Planned | None:
        planned = [found for child in clause.children if (found := self.plan(child, is_wanted=is_wanted))]
        if not planned:
            return None
        combine = all_of if isinstance(clause, AllOf) else any_of
        return _Planned(combine(*(each.match for each in planned)), combine(*(each.filters for each in planned)))

    def _filter(self, name: str, text: Text, is_wanted: bool) -> Node:
        if name in CODE_QUALIFIERS:
            from .code_filters import CodeFilters  # slow to load, and most queries have none

            self.code = self.code or CodeFilters(self._snapshot, self._paths)
            return self.code.filter_for(text, is_wanted=is_wanted)
        if is_wanted and name in ("sig", "kind", "area"):
            self.labels.append(text)
        return filter_for(self._snapshot, name, text.value, quoted=text.quoted)

    def _text(self, text: Text, is_wanted: bool) -> Node | None:
        found = [each for each in words(text.value) if each.parts]
        if not found:
            return None
        fields = (text.qualifier,) if text.qualifier else TEXT_FIELDS
        if _is_prefix(text):
            return self._prefix(found[0], fields, is_wanted)
        node, named = in_a_row(found, fields), None
        if len(found) == 1 and not text.qualifier:
            named = named_by(self._snapshot, text.value, is_alone=self._is_one_word)
        if is_wanted:
            self._want(text, is_correctable=len(found) == 1 and not named and text.start >= 0)
        else:
            self.excluded.append(text.value)
        if not named:
            return node
        if is_wanted:
            self.named += named.bonuses()
        return any_of(node, *named.first, *named.others)

    def _want(self, text: Text, *, is_correctable: bool) -> None:
        for chunk in text.value.split():
            if word(chunk).parts:
                self.wanted.append(Wanted(word(chunk), chunk, text if is_correctable else None))

    def _prefix(self, typed: Word, fields: tuple[str, ...], is_wanted: bool) -> Node:
        if (typed, fields) not in self._prefixes:
            self._prefixes[typed, fields] = starting_with(self._snapshot, typed, fields)
        expanded = self._prefixes[typed, fields]
        if is_wanted:
            self.expansions += expanded.ranked
        return expanded.match
