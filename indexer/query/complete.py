"""Completes the last word of a query: a qualifier, one of its values, or a word of the index."""

import re

from .. import limits
from ..engines.protocol import Snapshot
from ..model.qualifiers import QUALIFIERS
from ..types import Completion
from ..wording import counted
from .parser import readable
from .refs import every_name

_MOST = 12
_MOST_CONSIDERED = 2000
_LAST_WORD = re.compile(r"([-(]*)(?:([a-z]+):((?:.*(?:,|\.\.))?))?(.*)")


def complete(snapshot: Snapshot, query: str) -> list[Completion]:
    """Each completion has `text`, which replaces the last word, and `help`."""
    last = _LAST_WORD.fullmatch(re.split(r"\s", readable(query[-limits.QUERY_CHARACTERS :]))[-1])
    assert last
    opening, name, settled, typed = last.groups()
    if name is None:
        found = [(f"{each.name}:", each.help) for each in QUALIFIERS.values() if each.name.startswith(typed)]
        if len(typed) >= 3:
            found += _counted(snapshot.vocabulary("word", typed.lower(), _MOST_CONSIDERED))
        return [{"text": opening + text, "help": note} for text, note in found[: _MOST if typed else None]]
    values = _values(snapshot, name, typed)[: None if name == "sig" else _MOST] if name in QUALIFIERS else []
    quoted = ((f'"{value}"' if re.search(r"[\s,()]", value) else value, note) for value, note in values)
    return [{"text": f"{opening}{name}:{settled}{value}", "help": note} for value, note in quoted]


def _values(snapshot: Snapshot, name: str, typed: str) -> list[tuple[str, str]]:
    if QUALIFIERS[name].values:
        return [(value, "") for value in QUALIFIERS[name].values if value.startswith(typed)]
    if name in ("sig", "kind", "area", "repo"):
        return _counted(snapshot.vocabulary(name, typed if name == "repo" else typed.lower(), _MOST_CONSIDERED))
    if name == "path":
        return _counted(_next_steps(snapshot, typed))
    if name in ("release", "range", "included"):
        refs = (ref for names in every_name(snapshot).values() for ref in names.likeliest_first())
        return [(ref, "") for ref in dict.fromkeys(refs) if _could_be(ref, typed)]
    return []


def _could_be(ref: str, typed: str) -> bool:
    """A version may be typed without its prefix, and with dots for underscores."""
    return ref.startswith(typed) or (
        typed[:1].isdigit() and re.sub(r"^\D+", "", ref).replace("_", ".").startswith(typed)
    )


def _next_steps(snapshot: Snapshot, typed: str) -> dict[str, int]:
    """A large folder would fill any one listing with its own files, so each next letter gets a listing."""
    found = snapshot.vocabulary("path", typed, _MOST_CONSIDERED)
    if len(found) == _MOST_CONSIDERED:
        for letter in "abcdefghijklmnopqrstuvwxyz":
            found |= snapshot.vocabulary("path", typed + letter, 50)
    return {path: count for path, count in found.items() if "/" not in path[len(typed) :]}


def _counted(counts: dict[str, int]) -> list[tuple[str, str]]:
    commonest = sorted(counts, key=lambda value: (-counts[value], value))
    return [(value, counted(counts[value], "record")) for value in commonest]
