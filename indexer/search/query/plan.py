"""Turns a parsed query into what must match, and notes which of its words are to rank the matches."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ... import deadline
from ...conventions.forges import parse_page
from ...errors import QueryError
from ...lookup.naming import PULL_WORDS, advisory_named, hash_filter, page_filter
from ...model.qualifiers import CODE_QUALIFIERS, QUALIFIERS, TEXT_QUALIFIERS
from ...model.tree import EVERYTHING, NOTHING, And, Node, Not, Or, Phrase, Prefix, Terms, all_of, any_of, term
from ...store.protocol import Snapshot
from ...text.controls import readable
from ...text.tokens import Word, stem, word, words
from .filters import Filters, expand, fits_path
from .parser import AllOf, AnyOf, Clause, Text, Without, parse

if TYPE_CHECKING:
    from ..changed_lines import LineSearch

_TEXT_FIELDS = (*TEXT_QUALIFIERS, "branch")
_HASH = re.compile("[0-9a-fA-F]{7,64}")
_SHORT_HASH = re.compile("(?=.*[0-9])(?=.*[a-f])[0-9a-f]{4,6}")
_PULL = re.compile(r"(?:([\w./-]*)([#!]))?([0-9]{1,9})")
_SPELLED_OUT = re.compile(
    rf"(?:{PULL_WORDS}|issue):? ?[#!]?(?P<number>[0-9]{{1,9}})|commit (?P<hash>[0-9a-f]{{7,64}})",
    re.IGNORECASE,
)
_SURROUNDINGS = "\"'`.,;:?()[]<>"
NAMED = 1e6  # the bonus for being named, which outweighs any text
_MOST_RANKED_EXPANSIONS = 8
_QUOTED_WORDS, _MOST_QUOTING = 3, 10


class Wanted(NamedTuple):
    """A word that the query asks for."""

    word: Word
    typed: str
    text: Text | None  # where it was typed, if it stands alone there and so can be corrected


class Plan(NamedTuple):
    match: Node
    filters: Node  # the qualifiers and exclusions alone, which near results must still meet
    wanted: list[Wanted]
    expansions: list[str]  # the commonest terms that its prefixes stand for
    named: list[tuple[Node, float]]  # commits and pull requests that it names, which come first
    reference: str | None = None  # the hash, pull request or URL that is the whole query
    labels: Sequence[Text] = ()  # the SIGs, kinds and areas that it asks for
    lines: Sequence["LineSearch"] = ()  # the changed lines that it asks for
    warnings: Sequence[str] = ()
    excluded: Sequence[str] = ()  # the words that a match must not have


def make_plan(snapshot: Snapshot, query: str) -> Plan:
    query = readable(query)
    clause = _read(snapshot, query)
    texts = [each for each in _conjuncts(clause) if not _is_filter(each)]
    paths = [each for each in _conjuncts(clause) if isinstance(each, Text) and each.qualifier == "path"]
    planner = _Planner(snapshot, query, paths, alone=len(texts) == 1 and isinstance(texts[0], Text))
    planned = planner.plan(clause, wanted=True)
    if planned is None:
        # Punctuation alone finds nothing, where an empty query finds everything.
        match = EVERYTHING if query.strip() in ("", "*") else NOTHING
        return Plan(match, match, [], [], [])
    if planner.of_the_code:
        from ..changed_lines import gaps

        with planner.offering_text(planner.of_the_code[0]):
            among = required(planned[0], "repo") or set(snapshot.sources)
            needs_functions = any(each.qualifier == "function" for each in planner.of_the_code)
            planner.warnings += gaps(snapshot, among, needs_functions=needs_functions)
    is_reference = isinstance(clause, Text) and planner.named and not clause.quoted and not clause.value.isdecimal()
    reference = clause.value if isinstance(clause, Text) and is_reference else None
    return Plan(
        *planned,
        planner.wanted,
        planner.expansions,
        planner.named,
        reference,
        planner.labels,
        planner.lines,
        planner.warnings,
        planner.excluded,
    )


def without_filters(query: str) -> str:
    chunks = query.split()
    return " ".join(each for each in chunks if each.isalpha() or each.lstrip("-").partition(":")[0] not in QUALIFIERS)


def _read(snapshot: Snapshot, query: str) -> Clause:
    clause = parse(query)
    texts = [each for each in _conjuncts(clause) if not _is_filter(each)]
    typed = [each.value for each in texts if isinstance(each, Text) and not (each.quoted or each.qualifier)]
    if len(typed) == len(texts) and (spelled_out := _SPELLED_OUT.fullmatch(" ".join(typed))):
        reference, filters = (
            Text(spelled_out["hash"] or f"#{spelled_out['number']}"),
            filter(_is_filter, _conjuncts(clause)),
        )
        return AllOf((reference, *filters)) if len(texts) < len(_conjuncts(clause)) else reference
    if len(texts) > 1 and any(isinstance(each, Without) for each in texts) and _is_quoted(snapshot, query):
        return parse(query, as_text=True)
    return clause


def _is_quoted(snapshot: Snapshot, query: str) -> bool:
    """Whether a message has just this text. Then `kill -TERM failed` is no exclusion."""
    text = without_filters(query)
    found = [each for each in words(text) if each.parts]
    if len(text.split()) < _QUOTED_WORDS or not found:
        return False
    rows = list(islice(snapshot.find(_sequence(found, _TEXT_FIELDS)).rows("newest"), _MOST_QUOTING))
    return any(text in " ".join(record.entry.message.split()) for record in snapshot.load(rows))


def _conjuncts(clause: Clause) -> Sequence[Clause]:
    return clause.children if isinstance(clause, AllOf) else (clause,)


def _is_filter(clause: Clause) -> bool:
    if isinstance(clause, Without):
        return _is_filter(clause.child)
    return isinstance(clause, Text) and clause.qualifier not in (None, *TEXT_QUALIFIERS)


def required(match: Node, field: str) -> set[str]:
    """The values that a filter of the whole query names in this field."""
    clauses = match.children if isinstance(match, And) else (match,)
    options = (each for clause in clauses for each in (clause.children if isinstance(clause, Or) else (clause,)))
    return {value for each in options if isinstance(each, Terms) and each.field == field for value in each.terms}


class _Planner:
    def __init__(self, snapshot: Snapshot, query: str, paths: list[Text], *, alone: bool) -> None:
        """`paths` are the files that the whole query is limited to, and so its changed lines."""
        self._query, self._paths = query, paths
        self._snapshot, self._filters, self._alone = snapshot, Filters(snapshot), alone
        self._prefixes: dict[tuple[Word, tuple[str, ...], bool], Node] = {}
        self.wanted: list[Wanted] = []
        self.expansions: list[str] = []
        self.named: list[tuple[Node, float]] = []
        self.labels: list[Text] = []
        self.lines: list[LineSearch] = []
        self.of_the_code: list[Text] = []
        self.warnings: list[str] = []
        self.excluded: list[str] = []

    def _file_test(self) -> Callable[[str], bool]:
        wanted = [self._filters.build("path", each.value, quoted=each.quoted) for each in self._paths]
        return cache(lambda path: not wanted or any(fits_path(each, path) for each in wanted))

    @contextmanager
    def offering_text(self, text: Text) -> Iterator[None]:
        """A pasted line can hold what only looks like a qualifier."""
        try:
            yield
        except QueryError as error:
            start, end = text.start - len(f"{text.qualifier}:"), text.start + len(text.value)
            if not text.quoted and (typed := self._query[max(start, 0) : end]).lower().startswith(f"{text.qualifier}:"):
                error.suggestion = f'{self._query[:start]}"{typed}"{self._query[end:]}'
            raise

    def plan(self, clause: Clause, *, wanted: bool) -> tuple[Node, Node] | None:
        """What must match, and what near results must match. None for a clause with nothing to search for."""
        deadline.check()
        match clause:
            case AllOf(children) | AnyOf(children):
                planned = [found for child in children if (found := self.plan(child, wanted=wanted))]
                combine = all_of if isinstance(clause, AllOf) else any_of
                return (
                    (combine(*(pair[0] for pair in planned)), combine(*(pair[1] for pair in planned)))
                    if planned
                    else None
                )
            case Without(child):
                found = self.plan(child, wanted=not wanted)
                return found and (Not(found[0]), Not(found[0]))
            case Text(_, qualifier):
                if qualifier and qualifier not in TEXT_QUALIFIERS:
                    with self.offering_text(clause):
                        node: Node | None = self._filter(qualifier, clause, wanted)
                else:
                    node = self._text(clause, wanted)
                return None if node is None else (node, node if qualifier else EVERYTHING)

    def _filter(self, name: str, text: Text, wanted: bool) -> Node:
        if name not in CODE_QUALIFIERS:
            self.labels += [text] if wanted and name in ("sig", "kind", "area") else []
            return self._filters.build(name, text.value, quoted=text.quoted)
        from ..changed_lines import LineSearch, changing_function

        self.of_the_code.append(text)
        if name == "function":
            names = (re.split("[.:#]", each.removesuffix("()"))[-1] for each in text.value.split(",") if each)
            return any_of(*(changing_function(self._snapshot, each, self._file_test()) for each in names))
        if text.value.startswith("/") and not text.quoted:
            self.warnings.append(f"{text.value[:80]} was searched as text. A regular expression ends with / or /i.")
        search = LineSearch(self._snapshot, text, self._file_test() if self._paths else None)
        self.lines += [search] * wanted
        return search.match

    def _text(self, text: Text, wanted: bool) -> Node | None:
        found = [found for found in words(text.value) if found.parts]
        if not found:
            return None
        fields = (text.qualifier,) if text.qualifier else _TEXT_FIELDS
        if not text.quoted and text.value.endswith("*") and text.value.rstrip("*")[-1:].isalnum():
            if (key := (found[0], fields, wanted)) not in self._prefixes:
                self._prefixes[key] = self._prefix(*key)
            return self._prefixes[key]
        node = _sequence(found, fields)
        named = (
            None
            if text.qualifier or len(found) > 1
            else self._names(text.value.rstrip(f"{_SURROUNDINGS}!").lstrip(_SURROUNDINGS))
        )
        self.excluded += [text.value] * (not wanted)
        if wanted:
            correctable = text if len(found) == 1 and not named and text.start >= 0 else None
            self.wanted += [
                Wanted(word(chunk), chunk, correctable) for chunk in text.value.split() if word(chunk).parts
            ]
            self.named += named[1] if named else ()
        return any_of(node, *named[0]) if named else node

    def _names(self, value: str) -> tuple[list[Node], list[tuple[Node, float]]] | None:
        """For a hash, number or forge URL: what else it matches, and the bonuses that put that first."""
        matches: list[Node] = []
        first: list[Node] = []
        if "/" in value and (page := parse_page(value)):
            first += [all_of(page_filter(page), term("pr", str(page.issue)))] if page.issue else []
            first.append(page_filter(page))
        if ids := advisory_named(self._snapshot, value):
            matches.append(term("advisory", *ids))
        if _HASH.fullmatch(value) or (self._alone and _SHORT_HASH.fullmatch(value)):
            first.append(hash_filter(value))
            matches.append(Prefix("word", value.lower()))  # a message that gives more digits of it
        if found := _PULL.fullmatch(value):
            repository, sign, number = (found[1] or "").lower(), found[2], str(int(found[3]))
            if repository:
                known = self._snapshot.vocabulary("project", "", 10_000)
                projects = term("project", *(key for key in known if key.endswith(f"/{repository}")))
                sources = term("repo", *(name for name in self._snapshot.sources if name.lower() == repository))
                if projects.terms or sources.terms or "/" in repository:  # else it is a word such as thread#2
                    first += [all_of(term("pr", number), any_of(projects, sources)), term("fixes", value.lower())]
            elif sign or self._alone:  # among other words, a bare number is more likely a port or a process
                first += [term("pr", number), *([term("fixes", number)] if sign != "!" else [])]
            else:
                matches.append(term("pr", number))
        bonuses = [(node, NAMED * (1 + 1 / place)) for place, node in enumerate(first, 1)]
        bonuses += [(all_of(node, term("is", "merge")), NAMED / 10) for node in first]
        return ([*first, *matches], bonuses) if first or matches else None

    def _prefix(self, typed: Word, fields: tuple[str, ...], wanted: bool) -> Node:
        options = []
        # `syncLant*` is the part sync before lant*, and also the run synclant*.
        for stems, spellings in dict.fromkeys([(typed.parts, typed.spellings), (typed.runs, typed.run_spellings)]):
            counts = expand(self._snapshot, "word", spellings[-1])
            commonest = list(dict.fromkeys(map(stem, sorted(counts, key=lambda spelling: -counts[spelling]))))
            if wanted:
                self.expansions += [*stems[:-1], *commonest[:_MOST_RANKED_EXPANSIONS]]
            spelled = Terms("word", tuple(counts))
            if len(stems) > 1:
                endings = commonest[: 10 * _MOST_RANKED_EXPANSIONS]
                placed = any_of(*(Phrase(field, (*stems[:-1], ending)) for field in fields for ending in endings))
            else:
                placed = EVERYTHING if fields == _TEXT_FIELDS else Terms(fields[0], tuple(commonest))
            options.append(all_of(spelled, placed))
        return any_of(*options)


def _sequence(found: list[Word], fields: tuple[str, ...]) -> Node:
    """These words in a row: by their parts, by their runs, or joined."""
    parts = tuple(part for each in found for part in each.parts)
    forms = [parts, tuple(run for each in found for run in each.runs)]
    if len(found) == 1 and found[0].whole:
        forms.append((found[0].whole,))
    if len(parts) > 1 and parts[0].isdigit() and parts[1][0].isdigit():
        forms.append((f"v{parts[0]}", *parts[1:]))  # 1.6 finds v1.6
    options: list[Node] = []
    for form in dict.fromkeys(forms):
        if len(form) == 1:
            options.append(Terms("text" if fields == _TEXT_FIELDS else fields[0], form))
        else:
            options += [Phrase(field, form) for field in fields]
    return any_of(*options)
