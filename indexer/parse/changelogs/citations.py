"""Takes the links and credits off an entry, and tells from them what it is about.

Each reference and each person is first replaced by one character, so that the rules need not know their spellings.
"""

import re

from ...conventions.forges import parse_page
from ...conventions.patterns import lazy_pattern

_PERSON, _FIRST_REFERENCE, _MOST_REFERENCES = "\ue000", 0xE001, 1000
_ANY = "[\ue000-\ue400]"
_STAND_IN = lazy_pattern(_ANY)
_MAY_MENTION = lazy_pattern(r"[#@!]|\]\(|://|[0-9][0-9a-f]{3}|[a-f][0-9]|-[0-9]")
_MENTION = lazy_pattern(
    r"`[^`\n]+`|\[(?P<label>[^\[\]\n]{1,200})\]\((?P<target>[^)\s]{1,500})\)"
    r"|<?(?P<url>https?://[^\s<>()]{1,500}(?<![.,]))>?|(?<![\w/.])(?P<person>@[\w-]+)(?![/\w])"
    r"|(?<![\w/&])(?P<number>(?:[\w.-]{1,100}/[\w.-]{1,100})?#|(?i:gh)-|!)(?P<digits>[0-9]{1,9})\b"
    r"|(?<![\w/-])(?P<hash>(?=[a-f]*[0-9])(?=[0-9]*[a-f])[0-9a-f]{7,40})\b"
)
_GLUE = r"(?:[ \n,;:&/+-]|\b(?:prs?|mr|pull requests?|issues?|bug|commit|and|by|via|refs?|closes|fixes|thanks)\b)"
_CITED = rf"{_GLUE}*{_ANY}(?:{_GLUE}|{_ANY})*"
_BRACKETS = lazy_pattern(
    r"\[((?:#|CVE-|GHSA-|@)[\w-]+)\](?:\[[^\]\s]*\]|(?![(:]))|\\(?=#[0-9])"
)  # a link that is defined elsewhere
_CREDIT = r"(?:reported|requested|suggested|contributed|implemented|implementation|fix(?:ed)?|patch|pr|pull request)"
_HEAD = lazy_pattern(rf"(?:[(\[]{_CITED}[)\]]|{_ANY}(?:[ ,]+{_ANY})*(?=[: ])|Thanks {_ANY}!)[: -]*")
_TAIL = lazy_pattern(
    rf"(?:[(\[]{_CITED}(?:(?<=by )[\w-]+)?[)\]]\.?"
    rf"|\((?:{_CREDIT}|thanks)\b[^()]*(?:\b(?:by|to)\b|{_PERSON})[^()]*\)\.?"
    rf"|(?:^|(?<=[.!)] )|(?<=[.!)]  ))(?:(?:many )?thanks\b|{_CREDIT}(?: \w+)? (?:by|courtesy)\b|pull request courtesy"
    rf"|(?:fixes|closes|resolves|see|references)\b:?(?={_CITED}\.?$))(?:[^.]|\.\S|(?<=\b[A-Z])\.)*\.?"
    rf"|(?:--|\u2014) ?by .*|by {_PERSON}(?: in {_ANY})?\.?|^\W*related (?:issues|commits).*"
    rf"|(?:, (?:closes|fixes) )?(?P<bare>{_ANY}(?:[ ,]+{_ANY})*)\.?)$",
    re.IGNORECASE,
)
# What stands before a number that is part of the sentence: "a regression in #12".
_LEADS_TO = lazy_pattern(r"\b(?:in|by|from|since|of|to|with|for|via|as|at|on|like|reverts?|and|or)\W*$", re.IGNORECASE)
_SIGNATURE = lazy_pattern(r"\*[^*\n]{2,120}\*(?:(?:,| and| &|, and) \*[^*\n]{2,80}\*)*\.?")
_TAIL_CHARACTERS = 160


def without_citations(paragraphs: list[str]) -> tuple[list[str], list[str]]:
    """The paragraphs that are left, and what their citations named. A mention within a sentence names nothing."""
    mentions: list[tuple[str, str]] = []  # each as it is shown, and what it names

    def stand_in(found: re.Match[str]) -> str:
        shown, name = found["label"] or found[0], _name(found)
        if not name or len(mentions) >= _MOST_REFERENCES:
            return shown
        mentions.append((shown, name))
        return chr(_FIRST_REFERENCE + len(mentions) - 1) if name != "@" else _PERSON

    kept, names = [], list[str]()
    for number, paragraph in enumerate(paragraphs):
        start = len(mentions)
        marked = _STAND_IN.sub("", paragraph)
        if _MAY_MENTION.search(marked):
            marked = _MENTION.sub(stand_in, _BRACKETS.sub(r"\1", marked))
        head = _HEAD.match(marked) if not number else None
        begin = head.end() if head else 0
        end = begin + _end_of_text(marked[begin:])
        cited = _STAND_IN.findall(marked[:begin] + marked[end:])
        names += (mentions[ord(each) - _FIRST_REFERENCE][1] for each in cited if each != _PERSON)
        text, *pieces = _STAND_IN.split(marked[begin:end])
        within = mentions[start + len(_STAND_IN.findall(marked[:begin])) :]
        text += "".join(shown + piece for (shown, _), piece in zip(within, pieces, strict=False))
        if text.strip() and not (number and _SIGNATURE.fullmatch(text.strip())):
            kept.append(text)
    return kept, list(dict.fromkeys(names))


def _end_of_text(marked: str) -> int:
    end = len(marked.rstrip())
    while True:
        start = max(end - _TAIL_CHARACTERS, 0)
        found = _TAIL.search(marked, start, end) if _may_cite(marked[start:end]) else None
        if not found:
            break
        if found["bare"] and _LEADS_TO.search(marked, max(found.start() - 12, 0), found.start()):
            break
        end = len(marked[: found.start()].rstrip(" \n,;-"))
    return end


def _may_cite(text: str) -> bool:
    """Most paragraphs end in nothing of the kind, and this is much the quicker test."""
    lowered = text.lower()
    return not text.isascii() or any(word in lowered for word in ("by ", "thanks", "courtesy", "related"))


def _name(found: re.Match[str]) -> str | None:
    """ "@" for a person."""
    if found["person"] or (found["label"] or "").startswith("@"):
        return "@"
    if found["number"]:
        return ("#" if found["number"].lower() == "gh-" else found["number"]) + str(int(found["digits"]))
    page = parse_page(found["target"] or found["url"] or "")
    if not page or len((found["label"] or "").split()) > 2:
        return found["hash"]
    sign = "!" if "/merge_requests/" in found[0] else "#"
    return page.hash or f"{page.project.partition('/')[2]}{sign}{page.pr or page.issue}"
