"""The ids of security advisories, and whether a commit that names one claims to fix it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from .paths import is_a_bump, product_files
from .patterns import lazy_pattern

# The databases of OSV that number their entries by year. "go-2024-1234" in a text is more likely something else.
_PREFIXES = "GO|PYSEC|RUSTSEC|OSV|PSF|HSEC|OSEC|RSEC|JLSEC|MAL|GSD"
_ID = lazy_pattern(
    rf"\b(?:CVE-[0-9]{{4}}-[0-9]{{4,12}}|GHSA(?:-[2-9cfghjmpqrvwx]{{4}}){{3}}|(?-i:{_PREFIXES})-20[0-9]{{2}}-[0-9]{{1,9}})\b",
    re.IGNORECASE,
)
_SIGNS = tuple(f"{prefix}-20" for prefix in _PREFIXES.split("|"))  # every other id than a CVE or a GHSA has one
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
# The flaw is a circumstance of the change, as when the platform's fix for it broke something.
_MEND = "(?:fix|patch|mitigation)e?s?"
_CIRCUMSTANCE = lazy_pattern(
    rf"\b(?:due to|because of|despite|relates to|susceptible to|work ?arounds?(?: for)?) (?:the )?\W?{_ID.pattern}"
    rf"|\b(?:with|without|due to|because of) (?:the |a )?"
    rf"(?:{_MEND} (?:for|of) \W?{_ID.pattern}|\W?{_ID.pattern}\W? {_MEND})",
    re.IGNORECASE,
)
# In a body, these tell that the flaw is what the commit is about.
_CLAIMS = lazy_pattern(
    r"^(?:\W*(?:fix|address|resolve|mitigate|patch|prevent|close)"
    r"|.*\b(?:this|it|which|and|to) (?:\w+ ){0,3}(?:fix|address|resolve|mitigate|patch|prevent|close)(?:e?s)?\b"
    r"|\W*(?:this|it|that) (?:\w+ ){0,2}(?:is|has been)\b|.*\b(?:assigned|(?:known|tracked|identified|reported) as)\b)",
    re.IGNORECASE,
)
_SET_APART = lazy_pattern(
    rf"(?:[(\[:,]|\s-+)\s*{_ID.pattern}\W*(?:$|{_ID.pattern})"  # at the end
    rf"|(?:^\W*(?:for\s+)?|\b(?:fix for|bugs?|flaws?|vulnerability|vulnerabilities|called) \W?){_ID.pattern}",
    re.IGNORECASE,
)
_ALIAS = lazy_pattern(rf"({_ID.pattern})\]? ?\(\[?({_ID.pattern})\]?\)", re.IGNORECASE)
_VERSION = lazy_pattern(r"[0-9]\.[0-9]")
_ADDRESS = lazy_pattern(r"https?://\S+")
_ADVISORY_PAGE = lazy_pattern(r"https?://[^/\s]+/[^/\s]+/([^/\s]+)/security/advisories/")
_OF_A_DEPENDENCY = lazy_pattern(
    r"\b(?:vulnerable dep(?:endenc(?:y|ies)|s)?"
    # These look only at what a project depends on.
    r"|govulncheck|osv-scanner|dependabot|(?:p?npm|yarn|cargo|pip|bundler?|composer)[ -]audit|cargo[ -]deny)\b",
    re.IGNORECASE,
)
_MOST_WORDS_OF_A_TRAILER = 4

# `names` may be the fix, or a later commit that remembers it.
Stance = Literal["fixes", "names"]


def advisories_in(text: str) -> tuple[str, ...]:
    """Each is spelled as its database does."""
    spelled = (f"GHSA{found[4:].lower()}" if found[1] in "Hh" else found.upper() for found in _ID.findall(text))
    return tuple(dict.fromkeys(spelled))


def aliases_in(text: str) -> list[tuple[str, ...]]:
    """Gives the pairs of ids that are written as one flaw's: one in brackets behind another database's."""
    pairs = (advisories_in(" ".join(pair)) for pair in _ALIAS.findall(text))
    return [pair for pair in pairs if len({name.partition("-")[0] for name in pair}) == 2]


def names_an_advisory(text: str) -> bool:
    """Quick where it does not."""
    lowered = text.lower()
    has_a_sign = "cve-" in lowered or "ghsa-" in lowered or ("-20" in text and any(map(text.__contains__, _SIGNS)))
    return has_a_sign and bool(_ID.search(text))


def page_of(advisory: str) -> str:
    """It is made from the id alone, so no address in an advisory's file becomes a link."""
    if advisory.startswith("CVE-"):
        return f"https://www.cve.org/CVERecord?id={advisory}"
    return f"https://{'github.com/advisories' if advisory.startswith('GHSA-') else 'osv.dev/vulnerability'}/{advisory}"


def as_advisory(text: str) -> str | None:
    return advisories_in(text.upper())[0] if _ID.fullmatch(text.upper()) else None


def stances(title: str, note: str, body: str, paths: Sequence[str]) -> dict[str, Stance]:
    """By advisory. It leaves out those that the commit says it does not fix, or only mentions."""
    return {} if paths and not product_files(paths) else dict(_stances(title, note, body))


@lru_cache(maxsize=256)  # a bump may name dozens, and an audit asks about each
def _stances(title: str, note: str, body: str) -> dict[str, Stance]:
    found: dict[str, Stance] = {}
    denied: set[str] = set()
    for text, is_headline in ((body, False), (note, True), (_QUOTED_BY_A_REVERT.sub("", title), True)):
        for sentence in _sentences(text):
            sentence = _ANOTHER_FLAW.sub("", sentence)
            ids = advisories_in(sentence)
            if _DENIES.search(sentence) and not _COMPLETES.search(sentence):
                denied.update(ids)
            elif stance := _stance_of(sentence, is_headline=is_headline):
                found |= {name: stance for name in ids if found.get(name) != "fixes"}
    return {advisory: stance for advisory, stance in found.items() if advisory not in denied}


def fixed_by_release(announcement: str, project: str | None) -> list[str]:
    """Lists the project's own flaws that a tag's message calls fixed. Such a text tells of dependencies' flaws too."""
    bumps = {name for each in _sentences(announcement) if is_a_bump(each, ()) for name in advisories_in(each)}
    others = bumps | of_other_projects(announcement, project)
    return [name for name in stances("", announcement, "", ()) if name not in others]


def of_other_projects(text: str, project: str | None) -> set[str]:
    """Gives those that stand beside a link to another repository's advisories. A fork has its origin's name."""
    found = set[str]()
    for sentence in _sentences(text) if project else ():
        homes = {name.lower() for name in _ADVISORY_PAGE.findall(sentence)}
        if homes and (project or "").rpartition("/")[2].lower() not in homes:
            found.update(advisories_in(sentence))
    return found


def blames_a_dependency(title: str, message: str, advisory: str) -> bool:
    """Whether the title says so, or a sentence that names the advisory."""
    naming = (sentence for sentence in _sentences(message) if advisory in advisories_in(sentence))
    return any(map(_OF_A_DEPENDENCY.search, (title, *naming)))


def _stance_of(sentence: str, *, is_headline: bool) -> Stance | None:
    if _COMPLETES.search(sentence) or _FIXES.search(sentence) or (is_headline and _LABEL.search(sentence)):
        return "fixes"
    if _RECALLS.search(sentence) or _CIRCUMSTANCE.search(sentence):
        return None
    if is_headline:
        return "fixes"
    prose = _ADDRESS.sub("", sentence)
    is_a_trailer = len(re.findall(r"[A-Za-z][\w-]+", _ID.sub("", prose))) <= _MOST_WORDS_OF_A_TRAILER
    # A sentence with a version in it mostly tells what some other product did.
    is_labelled = _SET_APART.search(prose) and not _VERSION.search(prose)
    return "names" if is_a_trailer or is_labelled or _CLAIMS.match(prose) else None


def _sentences(text: str) -> Iterable[str]:
    return (" ".join(each.split()) for each in _SENTENCE_END.split(text) if _ID.search(each))
