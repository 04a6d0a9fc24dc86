"""The ids of security advisories, and whether a commit that names one claims to fix it."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from .paths import product_files
from .patterns import lazy_pattern

_ID = lazy_pattern(r"\b(?:CVE-[0-9]{4}-[0-9]{4,12}|GHSA(?:-[2-9cfghjmpqrvwx]{4}){3})\b", re.IGNORECASE)
_SENTENCE_END = lazy_pattern(r"(?<=[.!?;])\s|\n\s*\n|\n(?=\s*[-*]|\S+:)")
_QUOTED_BY_A_REVERT = lazy_pattern(r'\b(?:revert|reapply):? ".*"', re.IGNORECASE)
_COMPLETES = lazy_pattern(r"\b(?:incomplete|insufficient|not (?:enough|sufficient|complete|fully))", re.IGNORECASE)
_DENIES = lazy_pattern(
    r"(?:\bnot|n't|\bno) (?:\w+ ){0,2}(?:fix|address|patch|affect|vulnerable|applicable|apply to|exploitable)"
    r"|\b(?:un(?:fixed|patched|affected)|known issue|false positive|postpone|todo|still (?:vulnerable|affected|open))"
    r"|\b(?:ignore|suppress|silence|allow|skip)\w* (?:CVE|GHSA)-",
    re.IGNORECASE,
)
_RECALLS = lazy_pattern(
    r"\b(?:regress|br(?:oke|eak)|similar|unlike|introduced|caused by|(?:after|since|by|in|from|like) (?:the )?fix)",
    re.IGNORECASE,
)
_FIXES = lazy_pattern(
    r"\b(?:fix(?:es|ed|ing)?|address(?:es)?|resolves?|closes?|mitigates?):? (?:CVE|GHSA)-", re.IGNORECASE
)
# An id that is set apart labels the whole sentence, whatever words that uses for the flaw.
_LABEL = lazy_pattern(rf"[(\[]{_ID.pattern}[)\],]|^{_ID.pattern}:", re.IGNORECASE)

# `names` may be the fix, or a later commit that remembers it.
Stance = Literal["fixes", "names"]


def advisories_in(text: str) -> tuple[str, ...]:
    """Each is spelled as its database does."""
    spelled = (found[:4].upper() + found[4:].lower() for found in _ID.findall(text))
    return tuple(dict.fromkeys(spelled))


def as_advisory(text: str) -> str | None:
    return advisories_in(text)[0] if _ID.fullmatch(text) else None


def stances(title: str, note: str, body: str, paths: Sequence[str]) -> dict[str, Stance]:
    """By advisory. It leaves out those that the commit says it does not fix, or only recalls."""
    if paths and not product_files(paths):
        return {}
    found: dict[str, Stance] = {}
    denied: set[str] = set()
    for text, is_headline in ((body, False), (note, True), (_QUOTED_BY_A_REVERT.sub("", title), True)):
        for sentence in _sentences(text):
            ids = advisories_in(sentence)
            if _COMPLETES.search(sentence):
                found |= dict.fromkeys(ids, "fixes")
            elif _DENIES.search(sentence):
                denied.update(ids)
            elif _FIXES.search(sentence) or (
                is_headline and (_LABEL.search(sentence) or not _RECALLS.search(sentence))
            ):
                found |= dict.fromkeys(ids, "fixes")
            elif not _RECALLS.search(sentence):
                found = {**dict.fromkeys(ids, "names"), **found}
    return {advisory: stance for advisory, stance in found.items() if advisory not in denied}


def _sentences(text: str) -> Iterable[str]:
    return (" ".join(each.split()) for each in _SENTENCE_END.split(text) if _ID.search(each))
