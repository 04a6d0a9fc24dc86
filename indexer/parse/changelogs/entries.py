"""Makes entries out of the tree of one release: their text as Markdown, their kind, and what they cite."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import indent

from ...conventions.advisories import names_an_advisory, stances
from ...conventions.kinds import KIND_OF, KNOWN_ISSUE, is_a_label, kind_of_heading
from ...conventions.patterns import lazy_pattern
from ...model.qualifiers import label_name
from ...model.written import Written
from ..message.note import requires_action
from .citations import without_citations
from .markup import LONGEST_TEXT, Links, as_markdown, markup_of, read_blocks
from .plain import read_plain
from .sections import Listed, listed_in
from .tree import Block, Code, Item, Paragraph

_NOTHING = lazy_pattern(
    r"\W*(?:none(?: yet)?|n/a|no (?:\w+ )?changes?|nothing (?:has changed|yet)|released (?:as|in) v?[0-9][\w.-]*|)\W*",
    re.IGNORECASE,
)
# A line of a table of contents, a pointer to the notes of another version, or the definition of a link.
_CONTENTS = lazy_pattern(r"\[[^\]]*\]\(#[^)]*\)|\[v?[0-9]+\.[\w.-]+\]\([^)]*\)|\[[^\]]*\]: *\S+")
_FIELD = lazy_pattern(r"^:(tags|tickets|pullreq|versions|changeset):(.*)\n?", re.MULTILINE)
_TAG = lazy_pattern(r"\**\[([A-Za-z /-]{3,20})\]:?\**:? *")
_SIGS = lazy_pattern(r" ?\[SIG ([\w ,-]{1,300})\]")
_CITED_LINE = lazy_pattern(r"(?<=[0-9]\))\n *(?=[A-Z])")  # a citation may stand between the summary and the details
_AUTHORS_LINE = lazy_pattern(r"\n *\[[^\[\]\n#]{1,200}\]\Z")
_BREAKING = lazy_pattern(r"\W*(?:bc[ -](?:break|warning|notice)|breaking(?: change)?)[*_]*[:)]", re.IGNORECASE)
_NO_SECTION = lazy_pattern(r"[0-9]\.[0-9]|\]\(|change|release|histor|news|.{60}", re.IGNORECASE)
_GENERAL_SECTION = lazy_pattern(r"(highlights|other)(?:s| changes)?", re.IGNORECASE)  # no kind is guessed below these
_MOST_WORDS_OF_A_SECTION = 4


def entries_in(text: str, path: str, links: Links = (), *, keeps_prose: bool = False) -> list[Written]:
    reader = EntryReader(path, text, links)
    return reader.entries(read_blocks(text, reader.markup), keeps_prose=keeps_prose)


@lru_cache(maxsize=1 << 13)
def entries_in_lines(lines: str, path: str) -> Sequence[Written]:
    """The lines that a commit added are no document, and may start in the middle of a list."""
    return EntryReader(path, lines).entries(read_plain(lines), keeps_prose=False)


class EntryReader:
    def __init__(self, path: str, text: str, links: Links = ()) -> None:
        self._path = path
        self._links = dict(links)
        self.markup = markup_of(path, text)

    def entries(self, blocks: Sequence[Block], *, keeps_prose: bool) -> list[Written]:
        return list(filter(None, map(self._entry, listed_in(blocks, self._cites, keeps_prose=keeps_prose))))

    def as_markdown(self, blocks: Sequence[Block]) -> str:
        """All of a text, with its citations."""
        return _Writer(self, keeps_citations=True).text(blocks)

    def inline(self, source: str) -> str:
        return as_markdown(source, self.markup, self._links)

    def _cites(self, item: Item) -> bool:
        writer = _Writer(self)
        writer.text(item.blocks[:1])
        return bool(writer.names)

    def _entry(self, listed: Listed) -> Written | None:
        blocks, fields = _without_fields(listed.blocks)
        writer = _Writer(self)
        text = writer.text(blocks)
        if _NOTHING.fullmatch(text[:100]):
            return None
        tags = [tag.strip().lower() for tag in fields.get("tags", ())]
        headings = tuple(map(self.inline, listed.headings))
        said = "\n\n".join(writer.said)
        kind = _kind(said, [tag for tag in tags if tag in KIND_OF] + writer.kinds, headings)
        tickets = [f"#{number.strip()}" for number in fields.get("tickets", ()) if number.strip().isdecimal()]
        return Written(
            text=f"{self.inline(listed.above)}: {text}" if listed.above else text,
            kind=kind,
            sigs=list(filter(None, writer.sigs)),
            areas=[tag.replace(" ", "-") for tag in tags if tag and tag not in KIND_OF],
            names=list(dict.fromkeys([*writer.names, *tickets])),
            advisories=_fixed(writer.said, listed.headlines) if kind != KNOWN_ISSUE and names_an_advisory(said) else [],
            path=self._path,
            mentions=list(dict.fromkeys(writer.mentions)),
            section="" if kind else _own_section(headings),
        )


class _Writer:
    """Writes one entry as Markdown, and keeps what it takes off the text."""

    def __init__(self, reader: EntryReader, *, keeps_citations: bool = False) -> None:
        self._reader = reader
        self._keeps_citations = keeps_citations
        self._room = LONGEST_TEXT
        self.said: list[str] = []  # the paragraphs, with their citations
        self.names: list[str] = []
        self.mentions: list[str] = []
        self.kinds: list[str] = []
        self.sigs: list[str] = []

    def text(self, blocks: Sequence[Block]) -> str:
        text = ""
        for block in blocks:
            if self._room <= 0:
                break
            written = self._block(block)
            if written and text:
                text += "\n" if isinstance(block, Item) and block.marker == "-" else "\n\n"
            text += written
        return text

    def _block(self, block: Block) -> str:
        if isinstance(block, Item):
            self._room -= 1
            margin = " " * (len(block.marker) + 1)
            inner = indent(self.text(block.blocks), margin)
            return inner and f"{block.marker} {inner.lstrip()}"
        source = block.text[: self._room]
        self._room -= len(source)
        if isinstance(block, Code):
            fence = "````" if "```" in source else "```"
            return f"{fence}{block.language}\n{source}\n{fence}"
        if self._keeps_citations:
            return self._reader.inline(source)
        return "" if _CONTENTS.fullmatch(source) else "\n\n".join(filter(None, self._paragraphs(source)))

    def _paragraphs(self, source: str) -> Iterator[str]:
        if source.endswith("]") and "](" not in source[-200:]:
            source = _AUTHORS_LINE.sub("", source)
        for text in map(self._reader.inline, _CITED_LINE.split(source)):
            is_first = not self.said
            self.said.append(text)
            if "[SIG " in text:
                self.sigs += (
                    label_name("sig", name) for each in _SIGS.findall(text) for name in re.split(",| and ", each)
                )
                text = _SIGS.sub("", text)
            cited = without_citations(self._without_kind_tags(text) if is_first else text, is_first=is_first)
            self.names += cited.names
            self.mentions += cited.mentions
            yield self._without_kind_tags(cited.text) if is_first else cited.text

    def _without_kind_tags(self, text: str) -> str:
        """Takes tags such as `[Bugfix]` off the start."""
        while True:
            tag = _TAG.match(text)
            kind = kind_of_heading(tag[1]) if tag else None
            if not tag or not kind or text.startswith("(", tag.end(1) + 1):
                return text
            self.kinds.append(kind)
            text = text[tag.end() :]


def _without_fields(blocks: Sequence[Block]) -> tuple[list[Block], dict[str, list[str]]]:
    """The fields are those of a `.. change::` directive, such as `:tickets:`."""
    kept: list[Block] = []
    fields: dict[str, list[str]] = {}
    for block in blocks:
        if isinstance(block, Paragraph) and _FIELD.match(block.text):
            fields |= {name: re.findall(r"[\w ]+", values) for name, values in _FIELD.findall(block.text)}
            block = Paragraph(_FIELD.sub("", block.text))
        if block != Paragraph(""):
            kept.append(block)
    return kept, fields


def _fixed(paragraphs: list[str], headlines: int | None) -> list[str]:
    """To name an advisory in a headline is to call it fixed. Other text, and a revert, must say so."""
    if paragraphs[0].lower().startswith("revert"):
        headlines = 0
    headline, rest = paragraphs[:headlines], [] if headlines is None else paragraphs[headlines:]
    found = stances("", "\n\n".join(headline), "\n\n".join(rest), ())
    return [advisory for advisory, stance in found.items() if stance == "fixes"]


def _kind(said: str, tagged: list[str], headings: tuple[str, ...]) -> str | None:
    if requires_action(said) or _BREAKING.match(said):
        return "breaking"
    kind = tagged[0] if tagged else _kind_under(headings)
    is_shared_with_removals = kind == "deprecation" and "remov" in " ".join(headings).lower()
    return "removal" if is_shared_with_removals and said.lower().startswith(("remove", "drop")) else kind


@lru_cache(maxsize=1 << 10)
def _kind_under(headings: tuple[str, ...]) -> str | None:
    kinds = list(filter(None, map(kind_of_heading, headings)))
    return KNOWN_ISSUE if KNOWN_ISSUE in kinds else next(reversed(kinds), None)


@lru_cache(maxsize=1 << 10)
def _own_section(headings: tuple[str, ...]) -> str:
    return next(filter(None, map(_as_section, reversed(headings))), "")


def _as_section(heading: str) -> str:
    """Gives it if it names a part of the program, such as "Parser", and no kind."""
    name = re.sub(r"\A\W+|[*_`:]", "", heading).strip()
    if found := _GENERAL_SECTION.fullmatch(name):
        return found[1].capitalize()
    is_a_name = len(name.split()) <= _MOST_WORDS_OF_A_SECTION and not _NO_SECTION.search(name)
    return name if is_a_name and not is_a_label(name) else ""
