"""Example queries, made from what an index holds so that each finds something."""

import re
from collections.abc import Iterator
from itertools import islice

from ..asking import count, current_index
from .links import qualifier

_MOST = 6
_TWO_WORDS = re.compile(r"(?<!\S)[a-z]{5,20} [a-z]{5,20}(?!\S)")


def examples() -> list[tuple[str, str]]:
    """Each query with what it asks."""
    return list(islice(((query, meaning) for query, meaning in _candidates() if count(query)), _MOST))


def _candidates() -> Iterator[tuple[str, str]]:
    index = current_index()
    sample = index.search("has:note", limit=20)
    if not sample["total"]:
        sample = index.search("", limit=20)
    commonest = {name: next(iter(counts), None) for name, counts in sample["facets"].items()}
    if phrase := next(filter(None, (_TWO_WORDS.search(hit["title"]) for hit in sample["hits"])), None):
        yield f'"{phrase[0]}"', "An exact phrase"
    release = qualifier("release", commonest["release"]) if commonest["release"] else ""
    backported = next(index.records(f"is:backported is:merge {release}", limit=1), None)
    if backported and backported["pr"]:
        yield f"#{backported['pr']}", "Where a pull request shipped"
    elif commit := next(filter(None, (hit["hash"] or hit["upstream"] for hit in sample["hits"])), None):
        yield commit[:10], "One commit, by its hash"
    if sig := commonest["sig"]:
        yield f"{qualifier('sig', sig)} has:note", "One SIG's release notes"
    if release:
        yield release, "What a release brought"
    yield "is:reverted", "Changes that were taken back"
    yield "is:action-required", "What to do before upgrading"
    if author := commonest["author"]:
        yield qualifier("author", author), "One person's changes"
    yield "fix* -test", "A prefix, and a word left out"
    yield "add OR remove", "Either word"
    if source := commonest["repo"]:
        yield qualifier("repo", source), "Everything in one source"
