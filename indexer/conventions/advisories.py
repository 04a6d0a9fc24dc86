"""The ids of security advisories, and whether a commit that names one claims to fix it."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from .paths import product_files
from .patterns import lazy_pattern

# The databases of OSV that number their entries by year. "go-2024-1234" in a text is more likely something else.
_PREFIXES = "GO|PYSEC|RUSTSEC|OSV|PSF|HSEC|OSEC|RSEC|JLSEC|MAL|GSD"
_ID = lazy_pattern(
    rf"\b(?:CVE-[0-9]{{4}}-[0-9]{{4,12}}|GHSA(?:-[2-9cfghjmpqrvwx]{{4}}){{3}}|(?-i:{_PREFIXES})-20[0-9]{{2}}-[0-9]{{1,9}})\b",
    re.IGNORECASE,
)
_SIGNS = ("cve-", "ghsa-", *(f"{prefix.lower()}-20" for prefix in _PREFIXES.split("|")))  # every id has one
_SENTENCE_END = lazy_pattern(r"(?<=[.!?;])\s|\n\s*\n|\n(?=\s*[-*]|\S+:)")
_QUOTED_BY_A_REVERT = lazy_pattern(r'\b(?:revert|reapply):? ".*"', re.IGNORECASE)
_COMPLETES = lazy_pattern(r"\b(?:incomplete|insufficient|not (?:enough|sufficient|complete|fully))", re.IGNORECASE)
_DENIES = lazy_pattern(
    r"(?:\bnot|n't|\bno) (?:\w+ ){0,2}(?:fix|address|patch|affect|vulnerable|applicable|apply to|exploitable)"
    r"|\b(?:un(?:fixed|patched|affected)|known issue|false positive|postpone|todo|still (?:vulnerable|affected|open))"
    rf"|\b(?:ignore|suppress|silence|allow|skip)\w* (?:CVE|GHSA|{_PREFIXES})-",
    re.IGNORECASE,
)
_RECALLS = lazy_pattern(
    r"\b(?:regress|br(?:oke|eak)|similar|unlike|introduced|caused by|(?:after|since|by|in|from|like) (?:the )?fix)",
    re.IGNORECASE,
)
_FIXES = lazy_pattern(
    rf"\b(?:fix(?:es|ed|ing)?|address(?:es)?|resolves?|closes?|mitigates?):? (?:CVE|GHSA|{_PREFIXES})-", re.IGNORECASE
)
# An id that is set apart labels the whole sentence, whatever words that uses for the flaw.
_LABEL = lazy_pattern(rf"[(\[]{_ID.pattern}[)\],]|^{_ID.pattern}:", re.IGNORECASE)
_ANOTHER_FLAW = lazy_pattern(rf"\b(?:variant of|bypass of|similar to|related to) \W?{_ID.pattern}", re.IGNORECASE)

# `names` may be the fix, or a later commit that remembers it.
Stance = Literal["fixes", "names"]


def advisories_in(text: str) -> tuple[str, ...]:
    """Each is spelled as its database does."""
    spelled = (f"GHSA{found[4:].lower()}" if found[1] in "Hh" else found.upper() for found in _ID.findall(text))
    return tuple(dict.fromkeys(spelled))


def names_an_advisory(text: str) -> bool:
    """Quick where it does not."""
    return any(map(text.lower().__contains__, _SIGNS)) and bool(_ID.search(text))


def page_of(advisory: str) -> str:
    """It is made from the id alone, so no address in an advisory's file becomes a link."""
    if advisory.startswith("CVE-"):
        return f"https://www.cve.org/CVERecord?id={advisory}"
    return f"https://{'github.com/advisories' if advisory.startswith('GHSA-') else 'osv.dev/vulnerability'}/{advisory}"


def as_advisory(text: str) -> str | None:
    return advisories_in(text.upper())[0] if _ID.fullmatch(text.upper()) else None


def stances(title: str, note: str, body: str, paths: Sequence[str]) -> dict[str, Stance]:
    """By advisory. It leaves out those that the commit says it does not fix, or only recalls."""
    if paths and not product_files(paths):
        return {}
    found: dict[str, Stance] = {}
    denied: set[str] = set()
    for text, is_headline in ((body, False), (note, True), (_QUOTED_BY_A_REVERT.sub("", title), True)):
        for sentence in _sentences(text):
            sentence = _ANOTHER_FLAW.sub("", sentence)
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
