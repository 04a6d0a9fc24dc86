"""Example queries, made from what an index holds so that each finds something."""

import re
from collections.abc import Iterator
from itertools import islice

from ..asking import count, current_index
from .links import qualifier

_MOST = 6
_IDENTIFIER = re.compile(r"\b[a-z]{3,12}(?:[A-Z][a-z]{2,12}){1,2}\b")
_MESSAGE = re.compile(r'"((?:Cannot|Could not|Failed to|Nothing) [a-z]+ [a-z]+ [a-z ]{3,30}[a-z])[."]')
_TWO_WORDS = re.compile(r"(?<!\S)[a-z]{5,20} [a-z]{5,20}(?!\S)")


def examples() -> list[tuple[str, str]]:
    """Each query with what it asks."""
    code = list(_of_the_code())
    finding = ((query, meaning) for query, meaning in _candidates() if count(query))
    return code + list(islice(finding, _MOST - len(code)))


def syntax_examples() -> list[tuple[str, str]]:
    sample = current_index().search("", limit=50, facets=False)["hits"]
    texts = [text for hit in sample for text in (hit["title"], hit["body"])]
    one, two = next((found[0].split() for found in map(_TWO_WORDS.search, texts) if found), ("watch", "cache"))
    name = next((found[0] for found in map(_IDENTIFIER.search, texts) if found), f"{one}{two.capitalize()}")
    references = (f"#{hit['pr']}" if hit["pr"] else (hit["hash"] or hit["upstream"] or "")[:10] for hit in sample)
    return [
        (f"{one} {two}", "Both words, anywhere in the message."),
        (f'"{one} {two}"', "The words next to each other, in this order."),
        (f"{one} OR {two}", "Either word. OR binds loosest, so group with brackets."),
        (f"{one} -flaky", "The first word without the second. NOT does the same."),
        (f"{two[:4]}*", "Any word that starts this way."),
        (name, "An identifier, also where it is spelled with underscores."),
        (
            next(filter(None, references), "#1"),
            "A pull request, issue or hash. If it names one change, you go straight there.",
        ),
    ]


def _of_the_code() -> Iterator[tuple[str, str]]:
    """A line of a log, made from a message that some commit added."""
    index = current_index()
    if not any(source["diffs"] and source["diffs"]["commits"] for source in index.status()["sources"]):
        return
    hits = index.search(f"added:/{_MESSAGE.pattern}/", limit=5, facets=False)["hits"]
    matches = (_MESSAGE.search(line["text"]) for hit in hits for line in hit["changed_lines"])
    messages = [found[1] for found in matches if found]
    for message in messages[:3]:
        logged = f"12:00:41 ERROR {message}"
        if index.search(logged, limit=1, facets=False)["code"]:
            yield logged, "Which code prints this line"
            break
    if messages:
        first_words = " ".join(messages[0].split()[:3])
        yield f'diff:"{first_words}"', "Text in the changed lines"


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
