"""Puts first what a word of a query names: a commit, a pull request, an issue or an advisory."""

import re
from typing import NamedTuple

from ...lookup.forms import USUAL_DIGITS, Reference, recognise
from ...lookup.naming import advisory_named, commit_filter, fixes_filter, pull_filter, repository_filter
from ...model.tree import NOTHING, Node, Prefix, all_of, term
from ...store.protocol import Snapshot

NAMED = 1e6  # the bonus for being named, which outweighs any text

_DIGITS_AND_LETTERS = re.compile("(?=.*[0-9])(?=.*[a-f])[0-9a-f]+")
_SURROUNDINGS = "\"'`.,;:?!()[]<>"


class Named(NamedTuple):
    first: list[Node]  # what it names, the likeliest meaning first
    others: list[Node]  # what it matches as well, with no bonus

    def bonuses(self) -> list[tuple[Node, float]]:
        """They put each meaning before the next, and a merge before its commits."""
        by_meaning = [(node, NAMED * (1 + 1 / place)) for place, node in enumerate(self.first, 1)]
        return by_meaning + [(all_of(node, term("is", "merge")), NAMED / 10) for node in self.first]


def named_by(snapshot: Snapshot, word: str, *, is_alone: bool) -> Named | None:
    """Among other words, a few digits are more likely a port or a process, so `is_alone` says if there are none."""
    named = Named([], [])
    if ids := advisory_named(snapshot, word.strip(_SURROUNDINGS)):
        named.others.append(term("advisory", *ids))
    reference = recognise(word)
    if reference and reference.hash and _is_meant_as_a_hash(reference.word, is_alone=is_alone):
        named.first.append(commit_filter(snapshot, reference.hash, reference.repository))
        if not reference.repository:
            named.others.append(Prefix("word", reference.hash))  # a message that gives more digits of it
    if reference and reference.number is not None:
        if is_alone or not reference.word.isdecimal():
            named.first.extend(_by_number(snapshot, reference))
        else:
            named.others.append(pull_filter(snapshot, reference))
    return named if named.first or named.others else None


def _is_meant_as_a_hash(word: str, *, is_alone: bool) -> bool:
    return len(word) >= USUAL_DIGITS or (is_alone and bool(_DIGITS_AND_LETTERS.fullmatch(word)))


def _by_number(snapshot: Snapshot, reference: Reference) -> list[Node]:
    name = reference.repository
    if name and "/" not in name and repository_filter(snapshot, name) == NOTHING:  # it is a word such as thread#2
        return []
    if reference.number_of == "pull":
        return [pull_filter(snapshot, reference)]
    return [pull_filter(snapshot, reference), fixes_filter(snapshot, reference)]
