"""Cuts an answer down to what an assistant needs, since it pays for each character."""

from collections.abc import Mapping
from typing import Any

from ..output.terminal import to_json

LONGEST_ANSWER = 20_000
# They repeat other keys, or serve only to draw a page.
_NEEDLESS = frozenset(
    (
        *("also", "also_named", "author", "compared", "email", "facets", "first_stable", "handle", "highlights"),
        *("local_date", "message", "parents", "pr_sign", "published_sigs", "query", "score", "snippet_field"),
        *("snippet_from", "urls"),
    )
)
_OF_A_LINK = frozenset(("first_release", "flags", "id", "date"))  # needless as well, in a record within a record
_NEVER_CUT = ("answer", "warnings", "cut")
_CUT = "Lists were cut, and the next page does not bring their rest. Ask with a smaller limit, or for less."
_TELLING_IF_FALSE = frozenset(("has", "all_clear", "included", "applies", "present", "added"))
_ENOUGH_ITEMS, _ENOUGH_CHARACTERS, _FEWEST_CHARACTERS = 200, 16_000, 125


def brief(answer: Mapping[str, Any], *, without: tuple[str, ...] = ()) -> str:
    """As JSON. Texts and then lists are halved until it fits, and each cut says what it has left out."""
    items, characters = _ENOUGH_ITEMS, _ENOUGH_CHARACTERS
    needless = _NEEDLESS.union(without)
    while True:
        text = to_json(_cut(answer, needless, items, characters))
        if len(text) < LONGEST_ANSWER or not items:
            return text
        if characters > _FEWEST_CHARACTERS:
            characters //= 2
        else:
            items //= 2
            answer = {**answer, "cut": _CUT}


def _cut(value: Any, needless: frozenset[str], items: int, characters: int) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… ({len(value) - characters} more characters)"
    if isinstance(value, list):
        kept = [_cut(each, needless, items, characters) for each in value[:items]]
        if len(value) > items:
            kept.append(f"… ({len(value) - items} more)")
        return kept
    if isinstance(value, dict):
        within = needless | _OF_A_LINK if "title" in value else needless
        return {
            key: each if key in _NEVER_CUT else _cut(each, within, items, characters)
            for key, each in value.items()
            if key not in needless and _says_something(key, each)
        }
    return value


def _says_something(key: str, value: object) -> bool:
    if value is False and key in _TELLING_IF_FALSE:
        return True
    return bool(value) or key == "total"
