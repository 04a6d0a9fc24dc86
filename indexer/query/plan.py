"""Turns a parsed query into what must match, and notes which of its words are to rank the matches."""

import re
from typing import NamedTuple

from ..conventions.forges import parse_page
from ..engines.protocol import Snapshot
from ..model.qualifiers import TEXT_QUALIFIERS
from ..model.tree import EVERYTHING, NOTHING, Node, Not, Phrase, Prefix, Terms, all_of, any_of, term
from ..text.tokens import Word, stem, words
from .filters import Filters, expand, hash_filter, page_filter
from .parser import AllOf, AnyOf, Clause, Text, Without, parse

_TEXT_FIELDS = (*TEXT_QUALIFIERS, "branch")
_HASH = re.compile("[0-9a-fA-F]{7,64}")
_PULL = re.compile(r"(?:[\w.-]+/[\w.-]+)?([#!]?)([0-9]{1,9})")
_SURROUNDINGS = "\"'`.,;:?()[]<>"
NAMED = 1e6  # the bonus for being named, which outweighs any text
_MOST_RANKED_EXPANSIONS = 8


class Wanted(NamedTuple):
    """A word that the query asks for."""

    word: Word
    text: Text | None  # where it was typed, if it stands alone there and so can be corrected


class Plan(NamedTuple):
    match: Node
    filters: Node  # the qualifiers and exclusions alone, which near results must still meet
    wanted: list[Wanted]
    expansions: list[str]  # the commonest terms that its prefixes stand for
    named: list[tuple[Node, float]]  # commits and pull requests that it names, which come first


def make_plan(snapshot: Snapshot, query: str) -> Plan:
    clause = parse(query)
    planner = _Planner(snapshot, alone=isinstance(clause, Text))
    planned = planner.plan(clause, wanted=True)
    if planned is None:
        # Punctuation alone finds nothing, where an empty query finds everything.
        match = EVERYTHING if query.strip() in ("", "*") else NOTHING
        return Plan(match, match, [], [], [])
    return Plan(*planned, planner.wanted, planner.expansions, planner.named)


class _Planner:
    def __init__(self, snapshot: Snapshot, *, alone: bool) -> None:
        self._snapshot, self._filters, self._alone = snapshot, Filters(snapshot), alone
        self.wanted: list[Wanted] = []
        self.expansions: list[str] = []
        self.named: list[tuple[Node, float]] = []

    def plan(self, clause: Clause, *, wanted: bool) -> tuple[Node, Node] | None:
        """What must match, and what near results must match. None for a clause with nothing to search for."""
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
            case Text(value, qualifier, quoted):
                if qualifier and qualifier not in TEXT_QUALIFIERS:
                    node: Node | None = self._filters.build(qualifier, value, quoted=quoted)
                else:
                    node = self._text(clause, wanted)
                return None if node is None else (node, node if qualifier else EVERYTHING)

    def _text(self, text: Text, wanted: bool) -> Node | None:
        found = [found for found in words(text.value) if found.parts]
        if not found:
            return None
        fields = (text.qualifier,) if text.qualifier else _TEXT_FIELDS
        if not text.quoted and text.value.endswith("*") and text.value.rstrip("*")[-1:].isalnum():
            return self._prefix(found[0], fields, wanted)
        node = _sequence(found, fields)
        named = (
            None
            if text.qualifier or len(found) > 1
            else self._names(text.value.rstrip(f"{_SURROUNDINGS}!").lstrip(_SURROUNDINGS))
        )
        if wanted:
            correctable = text if len(found) == 1 and not named and text.start >= 0 else None
            self.wanted += [Wanted(each, correctable) for each in found]
            self.named += named[1] if named else ()
        return any_of(node, *named[0]) if named else node

    def _names(self, value: str) -> tuple[list[Node], list[tuple[Node, float]]] | None:
        """For a hash, number or forge URL: what else it matches, and the bonuses that put that first."""
        matches: list[Node] = []
        first: list[Node] = []
        if "/" in value and (page := parse_page(value)):
            first.append(page_filter(page))
        if _HASH.fullmatch(value):
            first.append(hash_filter(value))
            matches.append(Prefix("word", value.lower()))  # a message that gives more digits of it
        if found := _PULL.fullmatch(value):
            number = str(int(found[2]))
            if "/" in value:
                repository = value[: found.start(1)].lower()
                projects = (key for key in self._snapshot.vocabulary("project", "", 10_000) if key.endswith(repository))
                first += [all_of(term("pr", number), term("project", *projects)), term("fixes", value.lower())]
            elif found[1] or self._alone:  # among other words, a bare number is more likely a port or a process
                first += [term("pr", number), *([term("fixes", number)] if found[1] != "!" else [])]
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
