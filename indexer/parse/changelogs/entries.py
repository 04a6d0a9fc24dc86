"""Reads the entries out of the text of one release."""

import re
from collections.abc import Iterator
from functools import lru_cache
from textwrap import dedent

from ...conventions.advisories import names_an_advisory, stances
from ...conventions.kinds import KIND_OF, KNOWN_ISSUE, kind_of_heading
from ...conventions.patterns import lazy_pattern
from ...model.qualifiers import label_name
from ...model.written import Written
from ..message.note import requires_action
from .citations import without_citations
from .outline import Block, blocks_of
from .rst import from_rst

_NO_CHANGES = lazy_pattern(
    r"contributors?$|thanks|credits|acknowledg|downloads?\b|binaries|container images|source code|^dependencies$"
    r"|contents|planned|urgency| in commit [0-9a-f]{7}",
    re.IGNORECASE,
)
_LINK_ALONE = lazy_pattern(r"\[[^\]]*\]\(#[^)]*\)")  # of a table of contents
_NOTHING = lazy_pattern(r"\W*(?:none|n/a|no (?:\w+ )?changes?|nothing (?:has changed|yet))\W*", re.IGNORECASE)
_FIELD = lazy_pattern(r"^ *:(tags|tickets|pullreq|versions|changeset):(.*)\n?", re.MULTILINE)
_TAG = lazy_pattern(r"\**\[([A-Za-z /-]{3,20})\]:?\**:? *")
_SIGS = lazy_pattern(r"\s*\[SIG ([\w ,-]{1,300})\]")
_LIST_OR_CODE = lazy_pattern(r"\n *(?:[-*+] |```|[0-9]+\. )|\A(?: {4}|```|[-*+] )")
_PARAGRAPH_END = lazy_pattern(r"\n *\n|(?<=[0-9]\))\n(?=[A-Z])")  # a citation ends one too
_LONGEST = 8000


def entries_in(text: str, path: str) -> Iterator[Written]:
    said_above = set[tuple[str, ...]]()
    for block in blocks_of(text):
        if any(map(_NO_CHANGES.search, block.headings)) or _LINK_ALONE.fullmatch(block.lines[0]):
            continue
        # A heading that names an advisory is the entry, and the text below it tells of the flaw.
        if block.headings and names_an_advisory(block.headings[-1]):
            if block.headings in said_above:
                continue
            said_above.add(block.headings)
            block = Block(("Security",), [block.headings[-1]], True)
        if entry := _entry(block, path):
            yield entry


def _entry(block: Block, path: str) -> Written | None:
    text, fields = _text_and_fields(block, path)
    tags = [tag.strip().lower() for tag in fields.get("tags", ())]
    text, leading_kinds = _without_kind_tags(text)
    kind = _kind(text, [tag for tag in tags if tag in KIND_OF] + leading_kinds, block.headings)
    sigs = [label_name("sig", name) for each in _SIGS.findall(text) for name in re.split(",| and ", each)]
    paragraphs, names = without_citations(list(map(_unwrapped, _PARAGRAPH_END.split(_SIGS.sub("", text)))))
    note = "\n\n".join(paragraphs).strip()
    if not note or _NOTHING.fullmatch(note):
        return None
    names += (f"#{number.strip()}" for number in fields.get("tickets", ()) if number.strip().isdecimal())
    fixed = list(stances("", text, "", ())) if kind != KNOWN_ISSUE and names_an_advisory(text) else []
    areas = [tag.replace(" ", "-") for tag in tags if tag and tag not in KIND_OF]
    return Written(note, kind, list(filter(None, sigs)), areas, names, fixed, path)


def _text_and_fields(block: Block, path: str) -> tuple[str, dict[str, list[str]]]:
    """The fields are those of a `.. change::` directive, such as `:tickets:`."""
    text = (block.lines[0] + "\n" + dedent("\n".join(block.lines[1:])))[:_LONGEST]
    fields = {name: re.findall(r"[\w ]+", values) for name, values in _FIELD.findall(text)} if ":t" in text else {}
    text = dedent(_FIELD.sub("", text)).strip() if fields else text.strip()
    if ("`" in text or "::" in text) and not path.endswith((".md", ".markdown")):
        text = from_rst(text)
    return text, fields


def _without_kind_tags(text: str) -> tuple[str, list[str]]:
    """Takes tags such as `[Bugfix]` off the start, and gives their kinds."""
    kinds: list[str] = []
    while True:
        tag = _TAG.match(text)
        kind = kind_of_heading(tag[1]) if tag else None
        if not tag or not kind:
            return text, kinds
        kinds.append(kind)
        text = text[tag.end() :]


def _kind(text: str, tagged: list[str], headings: tuple[str, ...]) -> str | None:
    if requires_action(text):
        return "breaking"
    return tagged[0] if tagged else _kind_under(headings)


@lru_cache(maxsize=1 << 10)
def _kind_under(headings: tuple[str, ...]) -> str | None:
    kinds = list(filter(None, map(kind_of_heading, headings)))
    return KNOWN_ISSUE if KNOWN_ISSUE in kinds else next(reversed(kinds), None)


def _unwrapped(paragraph: str) -> str:
    return paragraph if _LIST_OR_CODE.search(paragraph) else " ".join(paragraph.split())
