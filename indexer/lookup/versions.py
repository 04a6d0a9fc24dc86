"""Finds the tag or branch that a user means, and the source that has it."""

import re
from collections.abc import Collection

from ..errors import QueryError, UnknownRefError
from ..store.cached import every_name
from ..store.protocol import Snapshot

_REVISION = re.compile(r"[~^]|@\{")
_MOST_VALUES_NAMED = 8


def refs_named(snapshot: Snapshot, typed: list[str], among: Collection[str] = ()) -> dict[str, list[str]]:
    """Gives the tags or branches that were meant, for each source that has them all."""
    every = {source: names for source, names in every_name(snapshot).items() if source in among or not among}
    found: dict[str, list[str]] = {source: [] for source in every}
    for each in typed:
        meant = {source: options for source, names in every.items() if (options := names.resolve(each))}
        if not meant and _REVISION.search(each):
            raise UnknownRefError(each, f"{each[:80]!r} is no tag or branch. Only in a clone is a revision taken.")
        if not meant:
            known = (ref for names in every.values() for ref in names.likeliest_first())
            raise UnknownRefError(each, not_among("The index", each, "tags and branches", dict.fromkeys(known)))
        if several := next((options for options in meant.values() if len(options) > 1), None):
            raise QueryError(f"{each} could be {' or '.join(several[:_MOST_VALUES_NAMED])}. Give the whole tag.")
        found = {source: [*refs, *meant[source]] for source, refs in found.items() if source in meant}
    if not found:
        raise QueryError(f"No one source has both {' and '.join(typed)}. Give two tags of the same repository.")
    return found


def one_source(candidates: Collection[str], typed: str, *, option: str) -> str:
    """Gives the only candidate. Of several the user must name one, after `option`: `repo:` or `--source `."""
    if len(candidates) > 1:
        choices = " or ".join(f"{option}{name}" for name in candidates)
        raise QueryError(f"Several sources could be meant for {typed}. Choose one by adding {choices}.")
    [source] = candidates
    return source


def not_among(asked: str, value: str, what: str, valid: Collection[str]) -> str:
    """Words the error for a value that is none of the valid ones, and names those that are closest."""
    if not valid:
        return f"{asked} cannot find {value[:80]!r}, since there are no {what}."
    if len(valid) <= _MOST_VALUES_NAMED:
        return f"{asked} does not know {value[:80]!r}. The {what} are: {', '.join(valid)}."
    import difflib  # slow to load

    named = difflib.get_close_matches(value[:80], list(valid), _MOST_VALUES_NAMED) or list(valid)[:_MOST_VALUES_NAMED]
    return f"{asked} does not know {value[:80]!r}. Among the {len(valid):,} {what} are: {', '.join(named)}."
