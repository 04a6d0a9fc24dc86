"""Takes the links and credits off an entry, and tells from them what it is about.

Each reference and each person is first replaced by one character, so that the rules need not know their spellings.
A *citation* is a run of those, at either end of a paragraph, with nothing between them but punctuation and small words.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from ...conventions.forges import parse_page
from ...conventions.patterns import lazy_pattern

_PERSON, _FIRST_REFERENCE, _MOST_REFERENCES = "\ue000", 0xE001, 1000
_ANY = "[\ue000-\ue400]"
_STAND_IN = lazy_pattern(_ANY)
_MAY_MENTION = lazy_pattern(r"[#@!]|://|[0-9][0-9a-f]{3}|[a-f][0-9]|-[0-9]")
_MENTION = lazy_pattern(
    r"`[^`\n]+`|\[(?P<label>[^\[\]\n]{1,200})\]\((?P<target>[^)\s]{1,500})\)"
    r"|<?(?P<url>https?://[^\s<>()]{1,500}(?<![.,]))>?|(?<![\w/.])(?P<person>@[\w-]+)(?![/\w])"
    r"|(?<![\w/&])(?P<number>(?:[\w.-]{1,100}+/[\w.-]{1,100}+)?\\?#|(?i:gh-|(?:pr|issue) ?#?)|!)"
    r"(?P<digits>[0-9]{1,9})\b"
    r"|(?<![\w/-])(?P<hash>(?=[a-f]{0,40}[0-9])(?=[0-9]{0,40}[a-f])[0-9a-f]{7,40})\b"
)
_TOKEN = lazy_pattern(r"\w+|\S")

_OPENING_WORDS = frozenset(("see", "fixes", "closes", "resolves", "ref", "refs", "references", "related", "thanks"))
_NOUNS = frozenset(("pr", "prs", "mr", "pull", "request", "requests", "issue", "issues", "bug", "commit", "commits"))
_BINDING_WORDS = frozenset(  # a number after one of these is part of the sentence: "a regression in #12"
    {"in", "by", "from", "since", "of", "to", "with", "for", "via", "as", "at", "on", "like", "and", "or"}
    | {"fix", "fixed", "revert", "reverts", "reverted", "after", "before"}
)
_SMALL_WORDS = _OPENING_WORDS | _NOUNS | {"and", "also", "by", "via", "in", "on", "to", "github", "fix", "fixed"}
_PUNCTUATION = frozenset(".,;:&/+-\u2013\u2014!*_()[]")
_SEPARATORS = frozenset(".,;:-\u2013\u2014!?")

_CREDITED = (
    r"(?:reported|requested|suggested|contributed|implemented|implementation|fix(?:ed)?|patch(?:es)?|pr|pull request"
    r"|originally)"
)
_CREDIT = lazy_pattern(
    rf"(?:\((?:{_CREDITED}|thanks)\b[^()]*(?:\b(?:by|to)\b|{_PERSON})[^()]*\)\.?"
    rf"|(?:^|(?<=[.!)] ))(?:(?:many )?thanks\b|{_CREDITED}(?: \w+)? (?:by|courtesy)\b)(?:[^.]|\.\S|(?<=\b[A-Z])\.)*\.?"
    r"|(?:--|\u2014) ?by .*)$",
    re.IGNORECASE,
)
_NAMES = r"[\w.'-]{1,40}(?: [\w.'-]{1,40}){0,2}"
# Behind a reference, a few names in brackets are those of its authors.
_AUTHORS = lazy_pattern(rf"(?<={_ANY})([).\]]*) (?:\[{_NAMES}(?:, {_NAMES})*\]\.?|by [\w-]+(?=\)\.?$))(?=\)?\.?$)")
_SIGNATURE = lazy_pattern(r"\*[^*\n]{2,120}\*(?:(?:,| and| &|, and) \*[^*\n]{2,80}\*)*\.?")
_CREDIT_CHARACTERS, _CITATION_CHARACTERS = 160, 300


class Cited(NamedTuple):
    text: str  # what is left
    names: tuple[str, ...]  # what its citations named
    mentions: tuple[str, ...]  # what it names within its sentences


@lru_cache(maxsize=1 << 14)
def without_citations(paragraph: str, *, is_first: bool) -> Cited:
    replaced: list[tuple[str, str]] = []  # each as it was written, and what it names

    def stand_in(found: re.Match[str]) -> str:
        name = _name(found)
        if not name or len(replaced) >= _MOST_REFERENCES:
            return found[0]
        replaced.append((found[0], name))
        return _PERSON if name == "@" else chr(_FIRST_REFERENCE)

    marked = paragraph if paragraph.isascii() else _STAND_IN.sub("", paragraph)
    if _MAY_MENTION.search(marked):
        marked = _MENTION.sub(stand_in, marked)
    start = _start_of_text(marked) if is_first and replaced else 0
    kept = _without_tail(marked[start:])
    if not is_first and _SIGNATURE.fullmatch(kept):
        kept = ""
    text, *pieces = _STAND_IN.split(kept)
    first = len(_STAND_IN.findall(marked, 0, start))
    within, around = replaced[first : first + len(pieces)], replaced[:first] + replaced[first + len(pieces) :]
    text += "".join(written + piece for (written, _), piece in zip(within, pieces, strict=True))
    return Cited(text, _references(around), _references(within))


def _references(replaced: list[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(name for _, name in replaced if name != "@")


def _is_of_a_citation(token: str) -> bool:
    return token in _PUNCTUATION or token.lower() in _SMALL_WORDS or _is_a_stand_in(token)


def _is_a_stand_in(token: str) -> bool:
    return "\ue000" <= token <= "\ue400"


def _start_of_text(marked: str) -> int:
    """A citation at the start ends in a colon, a dash or a bracket, unless it is references alone."""
    start, has_cited, has_words = 0, False, False
    for found in _TOKEN.finditer(marked, 0, _CITATION_CHARACTERS):
        token, following = found[0], marked[found.end() : found.end() + 1]
        if not _is_of_a_citation(token):
            break
        has_cited = has_cited or _is_a_stand_in(token)
        has_words = has_words or token.isalpha()
        is_an_end = token in ":-\u2013\u2014)]" or (_is_a_stand_in(token) and not has_words)
        if has_cited and is_an_end and following in ("", " ") and _is_balanced(marked[: found.end()]):
            start = found.end()
            if token == ":":
                break
    return len(marked) - len(marked[start:].lstrip())


def _without_tail(marked: str) -> str:
    """Citations and credits may follow each other in any order."""
    for _ in range(8):
        shorter = _without_citation(_without_credit(marked))
        if shorter == marked:
            break
        marked = shorter.rstrip(" ,;-\u2013\u2014")
    return marked


def _without_credit(marked: str) -> str:
    start = max(len(marked) - _CREDIT_CHARACTERS, 0)
    lowered = marked[start:].lower()
    if any(word in lowered for word in ("by ", "thanks", "courtesy")) or (lowered.endswith(")") and _PERSON in lowered):
        found = _CREDIT.search(marked, start)
        if found:
            return marked[: found.start()]
    authors = _AUTHORS.search(marked, start) if not lowered.isascii() else None
    return marked[: authors.end(1)] + marked[authors.end() :] if authors else marked


def _without_citation(marked: str) -> str:
    if marked.isascii():
        return marked
    tokens = list(_TOKEN.finditer(marked, max(len(marked) - _CITATION_CHARACTERS, 0)))
    words = [found[0].lower() for found in tokens]
    first = len(words)
    while first and _is_of_a_citation(words[first - 1]):
        first -= 1
    is_in_a_sentence = False  # then what follows belongs to it: "a regression from #12, #13"
    for at in range(first, len(words)):
        before, rest = words[at - 1] if at else ".", marked[tokens[at].start() :]
        if rest.isascii():
            break
        if _opens_a_citation(before, words[at : at + 2], is_in_a_sentence) and _is_balanced(rest):
            return marked[: tokens[at].start()]
        is_in_a_sentence = is_in_a_sentence or _is_a_stand_in(words[at])
    return marked


def _opens_a_citation(before: str, tokens: list[str], is_in_a_sentence: bool) -> bool:
    token = tokens[0]
    if token in "([":
        return tokens[1:] not in ([")"], ["]"])
    if token in _PUNCTUATION and not (token == "*" and tokens[-1].isalpha()):
        return False
    if is_in_a_sentence:
        return before == "."
    if before in _SEPARATORS or tokens in (["by", _PERSON], ["thanks", _PERSON]):
        return True
    if before in _BINDING_WORDS or before in _NOUNS - {"bug", "issue", "issues", "request", "requests", "commit"}:
        return False
    return _is_a_stand_in(token) or token in ("see", "closes", "pr")


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


def _name(found: re.Match[str]) -> str | None:
    """It is "@" for a person."""
    label = (found["label"] or "").strip("*_`")
    if found["person"] or (label.startswith("@") and "/" not in label):
        return "@"
    if found["number"]:
        sign = found["number"].replace("\\", "")
        return (sign if sign == "!" or "/" in sign else "#") + str(int(found["digits"]))
    page = parse_page(found["target"] or found["url"] or "")
    if not page or len(label.split()) > 2:
        return found["hash"]
    sign = "!" if "/merge_requests/" in found[0] else "#"
    return page.hash or f"{page.project.partition('/')[2]}{sign}{page.pr or page.issue}"
