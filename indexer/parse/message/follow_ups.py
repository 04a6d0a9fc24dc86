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
# The patterns are slow, so each is tried only on a paragraph with one of its words.
_SIGNS_OF_BLAME = ("introduc", "regress", "brok", "caus")
_SIGNS = (
    *_SIGNS_OF_BLAME,
    *("follow", "missed", "overl", "forgot", "brought", "bug", "break", "mistake", "typo", "oversi", "omiss", "flaw"),
    *("fall", "left", "amend", "addend", "fixup", "fix up", "fix-up", "fixesup", "fixes up", "fixes-up"),
)
_SIGNS_BEFORE_A_HASH = ("fix", "correct", "mend")


def read_mended(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The hashes, and the pull requests."""
    paragraphs = text.split("\n\n") if _names_something(text) else ()
    names = " ".join(name for paragraph in filter(_names_something, paragraphs) for name in _names_in(paragraph))
    return (tuple(dict.fromkeys(_ANY_HASH.findall(names.lower()))), every_pull(names)) if names else ((), ())


def _names_something(text: str) -> bool:
    return bool(_HAS_NUMBER.search(text) or _HAS_HASH.search(text))


def _names_in(paragraph: str) -> list[str]:
    line = " ".join(paragraph.split())
    has = (lowered := line.lower()).__contains__
    if not (any(map(has, _SIGNS)) or (any(map(has, _SIGNS_BEFORE_A_HASH)) and _HAS_HASH.search(lowered))):
        return []
    patterns = (_MENDS, _BLAMED) if any(map(has, _SIGNS_OF_BLAME)) else (_MENDS,)
    return [found["names"] for pattern in patterns for found in pattern.finditer(line)]
