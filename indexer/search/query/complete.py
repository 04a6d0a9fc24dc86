"""Completes the last word of a query: a qualifier, one of its values, or a word of the index."""

import re
from collections.abc import Iterable

from ... import limits
from ...conventions.versions import version
from ...errors import QueryError
from ...model.qualifiers import QUALIFIERS
from ...model.tree import EVERYTHING, NOTHING, Node, all_of, term
from ...store.cached import every_name
from ...store.protocol import Snapshot
from ...text.controls import readable
from ...types import Completion
from ...wording import counted
from .plan import make_plan

_MOST = 12
_MOST_CONSIDERED = 2000
_LAST_WORD = re.compile(r'(?<!\S)([-(]*)(?:([a-z]+):(?:"([^"]*)|((?:\S*(?:,|\.\.))?)(\S*))|(\S*))\Z')


def complete(snapshot: Snapshot, query: str) -> list[Completion]:
    """Each completion has `text`, which replaces the last word, and `help`. A count is of the query with that text."""
    query = readable(query[-limits.QUERY_CHARACTERS :])
    last = _LAST_WORD.search(query)
    assert last
    opening, name, settled, typed = last[1], last[2], last[4] or "", last[3] or last[5] or last[6] or ""
    try:
        rest = make_plan(snapshot, _last_alternative(query[: last.start()])).match
    except QueryError:
        rest = EVERYTHING
    rest = EVERYTHING if rest == NOTHING else rest
    if name is None:
        found = [(f"{each.name}:", each.help) for each in QUALIFIERS.values() if each.name.startswith(typed)]
        if len(typed) >= 3:
            found += _counted_within(snapshot, rest, "", snapshot.vocabulary("word", typed.lower(), _MOST_CONSIDERED))
        return [{"text": opening + text, "help": note} for text, note in found[: _MOST if typed else None]]
    if name == "range" and settled:
        rest = all_of(
            rest,
            term("repo", *(source for source, names in every_name(snapshot).items() if names.resolve(settled[:-2]))),
        )
    values = _values(snapshot, rest, name, typed)[: None if name == "sig" else _MOST] if name in QUALIFIERS else []
    spelled = ((_in_a_list(name, value) if settled else _quoted(name, value), note) for value, note in values)
    return [{"text": f"{opening}{name}:{settled}{text}", "help": note} for text, note in spelled if text]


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


def _values(snapshot: Snapshot, rest: Node, name: str, typed: str) -> list[tuple[str, str]]:
    if QUALIFIERS[name].values:
        return [(value, "") for value in QUALIFIERS[name].values if value.startswith(typed)]
    if name in ("sig", "repo", "author"):
        counts, start = snapshot.find(rest).facets([name])[name], f" {typed.lower()}"
        return _counted({value: count for value, count in counts.items() if value and start in f" {value.lower()}"})
    if name in ("kind", "area"):
        return _counted_within(snapshot, rest, name, snapshot.vocabulary(name, typed.lower(), _MOST_CONSIDERED))
    if name in ("path", "follow"):
        steps = snapshot.vocabulary("path", typed, _MOST_CONSIDERED, one_step=True)
        found = _counted_within(snapshot, rest, "path", steps)
        return found if name == "path" else [(path, "") for path, _ in found]
    if name in ("release", "range", "included", "shipped"):
        every = every_name(snapshot)
        sources = snapshot.find(rest).facets(["repo"])["repo"] if len(every) > 1 else every
        owners: dict[str, list[str]] = {}
        for source in sorted(every.keys() & sources):
            for ref in _likeliest(ref for ref in every[source].likeliest_first() if _could_be(ref, typed)):
                owners.setdefault(ref, []).append(source)
        return [(ref, ", ".join(names) if len(every) > 1 else "") for ref, names in owners.items()]
    return []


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


def _counted_within(snapshot: Snapshot, rest: Node, name: str, options: dict[str, int]) -> list[tuple[str, str]]:
    """The index's own counts only choose which to try."""
    texts = {value: f"{name}:{_quoted(name, value)}" if name else value for value, _ in _counted(options)[: 2 * _MOST]}
    totals = {
        value: snapshot.find(all_of(rest, make_plan(snapshot, text).match)).total for value, text in texts.items()
    }
    return _counted({value: total for value, total in totals.items() if total}, texts)


def _counted(counts: dict[str, int], order: Iterable[str] = ()) -> list[tuple[str, str]]:
    commonest = sorted(
        [value for value in order if value in counts] or sorted(counts), key=lambda value: -counts[value]
    )
    return [(value, counted(counts[value], "record")) for value in commonest]
