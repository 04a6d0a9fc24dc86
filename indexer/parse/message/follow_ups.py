"""The phrases by which a message says that it mends an earlier change. Any other mention is no link."""

from ...conventions.patterns import lazy_pattern
from .mentions import FLAGS, every_pull

_FAULT = (
    r"(?:regressions?|bugs?|breakage|mistakes?|typos?|oversights?|overlook|omission|flaws?|fall-?out|left[ -]?overs?)"
)
_PHRASE = (
    r"follow(?:s|ing)?[ -]?(?:up|on)s?(?: (?:fix|patch|commit|change))?(?: (?:to|for|from|of|on|after))?"
    r"|(?:introduced|regressed|broken?|caused|missed|overlooked|forgotten)(?: [a-z]+){0,3}? (?:in|by|with|since)"
    r"|brought (?:in |by |in by |in with )"
    rf"|{_FAULT}(?: [a-z]+)?? (?:from|since|in|of|after|by|with|due to)|regressed-by"
    r"|fix(?:es)?[ -]?ups?(?: (?:to|for|of))?|amend(?:s|ed|ing|ment to)?|addendum to"
)
# "Fixes #12" closes an issue, so these count only before a hash.
_HASH_PHRASE = r"fix(?:es|ed|ing)?(?: (?:for|to))?|corrects?|mends?"
_HASH = r"(?:https?://\S{1,200}/commit/)?\b[0-9a-f]{7,64}\b"
_PULL = r"(?:https?://\S{1,200}/(?:pulls?|merge_requests)/|(?:[\w.-]{1,100}/[\w.-]{1,100})?[#!]|GH-)[0-9]{1,9}\b"
_NOUN = r"(?:(?:the |my )?(?:previous |recent |earlier )?(?:commits?|prs?|pull requests?|changes?|fix(?: in)?):? )?"
_NAME = rf"{_NOUN}[(`\[]?(?:{_HASH}|{_PULL})[)`\]]?"
_MENDS = lazy_pattern(
    rf"\b(?:(?:{_PHRASE}):? ?|(?:{_HASH_PHRASE}):? (?={_NOUN}{_HASH}))"
    rf"(?P<names>{_NAME}(?:,? (?:and |& )?{_NAME}){{0,20}})",
    FLAGS,
)
_BLAMED = lazy_pattern(
    rf"(?P<names>(?<![\w/#])(?:{_HASH}|{_PULL}))[)`]?(?: \([^()]{{1,200}}\))?,? "
    r"(?:which |has |had |accidentally |also ){0,2}(?:broke\b|regressed\b|(?:introduce[ds]|cause[ds]) "
    rf"(?:[a-z-]+ ){{0,3}}?(?:{_FAULT}|crash|leak|race|issue|problem))",
    FLAGS,
)
_ANY_HASH = lazy_pattern(r"(?:^|(?<=[ (`\[])|(?<=/commit/))[0-9a-f]{7,64}\b", FLAGS)
# Apart, and each led by a plain class, since `re` then skips ahead quickly.
_HAS_NUMBER, _HAS_HASH = lazy_pattern(r"[#!/-][0-9]"), lazy_pattern(r"[0-9a-f][0-9a-f]{6}")
_SIGNS = (
    *("fix", "follow", "introduc", "regress", "brok", "caus", "missed", "overl", "forgot", "brought", "bug", "break"),
    *("mistake", "typo", "oversi", "omiss", "flaw", "fall", "left", "mend", "addend", "correct"),
)


def read_mended(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The hashes, and the pull requests."""
    named: list[str] = []
    for paragraph in text.split("\n\n"):
        names_something = _HAS_NUMBER.search(paragraph) or _HAS_HASH.search(paragraph)
        if names_something and any(map(paragraph.lower().__contains__, _SIGNS)):
            line = " ".join(paragraph.split())
            named += (found["names"] for pattern in (_MENDS, _BLAMED) for found in pattern.finditer(line))
    names = " ".join(named)
    return (tuple(dict.fromkeys(_ANY_HASH.findall(names.lower()))), every_pull(names)) if named else ((), ())
