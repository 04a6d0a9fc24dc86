"""Recognises a word of a query that names a commit, a pull request, an issue or an advisory."""

import re
from typing import NamedTuple

from ...conventions.forges import parse_page
from ...lookup.naming import PULL_WORDS, advisory_named, hash_filter, page_filter
from ...model.tree import Node, Prefix, all_of, any_of, term
from ...store.protocol import Snapshot

NAMED = 1e6  # the bonus for being named, which outweighs any text

_HASH = re.compile("[0-9a-fA-F]{7,64}")
_SHORT_HASH = re.compile("(?=.*[0-9])(?=.*[a-f])[0-9a-f]{4,6}")
_PULL = re.compile(r"(?P<repository>[\w./-]*)(?P<sign>[#!])(?P<number>[0-9]{1,9})")
_NUMBER = re.compile("[0-9]{1,9}")
_SPELLED_OUT = re.compile(
    rf"(?:{PULL_WORDS}|issue):? ?[#!]?(?P<number>[0-9]{{1,9}})|commit (?P<hash>[0-9a-f]{{7,64}})", re.IGNORECASE
)
_SURROUNDINGS = "\"'`.,;:?()[]<>"
_MOST_PROJECTS = 10_000


class Named(NamedTuple):
    first: list[Node]  # what it names, the likeliest meaning first
    others: list[Node]  # what it matches as well, with no bonus

    def bonuses(self) -> list[tuple[Node, float]]:
        """They put each meaning before the next, and a merge before its commits."""
        by_meaning = [(node, NAMED * (1 + 1 / place)) for place, node in enumerate(self.first, 1)]
        return by_meaning + [(all_of(node, term("is", "merge")), NAMED / 10) for node in self.first]


def spelled_out(text: str) -> str | None:
    """Gives `#12` for "pull request 12", and the hash for "commit HASH"."""
    found = _SPELLED_OUT.fullmatch(text)
    if not found:
        return None
    return found["hash"] or f"#{found['number']}"


def named_by(snapshot: Snapshot, word: str, *, is_alone: bool) -> Named | None:
    """Among other words, a few digits are more likely a port or a process, so `is_alone` says if there are none."""
    word = word.rstrip(f"{_SURROUNDINGS}!").lstrip(_SURROUNDINGS)
    named = Named([], [])
    if "/" in word and (page := parse_page(word)):
        if page.issue:
            named.first.append(all_of(page_filter(page), term("pr", str(page.issue))))
        named.first.append(page_filter(page))
    if ids := advisory_named(snapshot, word):
        named.others.append(term("advisory", *ids))
    if _HASH.fullmatch(word) or (is_alone and _SHORT_HASH.fullmatch(word)):
        named.first.append(hash_filter(word))
        named.others.append(Prefix("word", word.lower()))  # a message that gives more digits of it
    if pull := _PULL.fullmatch(word):
        named.first.extend(_by_number(snapshot, pull))
    elif _NUMBER.fullmatch(word):
        number = str(int(word))
        if is_alone:
            named.first.extend([term("pr", number), term("fixes", number)])
        else:
            named.others.append(term("pr", number))
    return named if named.first or named.others else None


def _by_number(snapshot: Snapshot, pull: re.Match[str]) -> list[Node]:
    repository, number = pull["repository"].lower(), str(int(pull["number"]))
    if not repository:
        return [term("pr", number)] if pull["sign"] == "!" else [term("pr", number), term("fixes", number)]
    known = snapshot.vocabulary("project", "", _MOST_PROJECTS)
    projects = term("project", *(key for key in known if key.endswith(f"/{repository}")))
    sources = term("repo", *(name for name in snapshot.sources if name.lower() == repository))
    if not (projects.terms or sources.terms or "/" in repository):  # it is a word such as thread#2
        return []
    return [all_of(term("pr", number), any_of(projects, sources)), term("fixes", pull[0].lower())]
