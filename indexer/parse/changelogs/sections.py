"""Finds the entries in the tree of one release, each with the headings that it stands under."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from ...conventions.advisories import names_an_advisory
from ...conventions.kinds import is_a_label
from ...conventions.patterns import lazy_pattern
from .tree import LOWEST_LEVEL, Block, Code, Heading, Item, Paragraph

_CREDITS = lazy_pattern(r"contributors?\W*$|^\W*(?:\w+ )?(?:thanks|credits|acknowledg)", re.IGNORECASE)
_NO_CHANGES = lazy_pattern(
    r"^\W*(?:\w+ )?(?:downloads?\b|binaries|container images|source code"
    r"|(?:of )?contents|planned|urgency)| in commit [0-9a-f]{7}",
    re.IGNORECASE,
)
# A line that only says what follows: "Bug fixes:", "**Added**", "[BUG FIXES]".
_LABEL = lazy_pattern(r"([^\W\d][\w ,/&'()-]{0,60}):|\*\*([^*\n]{1,60})\*\*:?|\[([A-Za-z ]{1,40})\]")
# Pointers, tables, fields, definitions of links, and a date by itself.
_NO_PROSE = lazy_pattern(
    r"(?:Please )?(?i:see|refer to|look at) |\||\.\. |<|:[\w-]+:(?!`)|\[[^\]]*\]:"
    r"|\W*(?i:released?(?: date| on)?\W+)?(?:\w+\W+){0,3}(?<!CVE-)(?:19|20)[0-9]{2}(?:\W+[0-9]+)*\W*$"
)
_EMOJI = lazy_pattern(r"\A:[\w\\+-]+: ")
_WORDS_OF_A_TITLE = 3


class Listed(NamedTuple):
    headings: tuple[str, ...]  # the outermost first
    blocks: Sequence[Block]
    above: str = ""  # the item that it stands below, and means nothing without
    headlines: int | None = None  # how many of its first paragraphs say what was changed; None for all


Cites = Callable[[Item], bool]


def listed_in(blocks: Sequence[Block], cites: Cites, *, keeps_prose: bool) -> list[Listed]:
    """`keeps_prose` says that any paragraph may tell of a change. Above the first release, most tell of the file."""
    found = [
        listed
        for headings, own in _sections(blocks)
        if not _lists_no_changes(headings)
        for listed in _of_section(headings, own, cites, has_prose=keeps_prose or any(map(is_a_label, headings)))
    ]
    if found or not keeps_prose:
        return found
    return [Listed((), [block]) for block in next(_sections(blocks))[1] if _is_prose(block)]


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    headings: dict[int, str] = {}  # by level
    own: list[Block] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        heading = _as_heading(block, following)
        is_below_a_title = own and LOWEST_LEVEL not in headings and _is_a_title(tuple(headings.values()))
        if not heading or (heading.level == LOWEST_LEVEL and is_below_a_title):
            own.append(block)
            continue
        yield tuple(headings.values()), own
        headings = {level: text for level, text in headings.items() if level < heading.level}
        headings[heading.level], own = _EMOJI.sub("", heading.text), []
    yield tuple(headings.values()), own


def _as_heading(block: Block, following: Block | None) -> Heading | None:
    """A line above some code, such as "Before:", only leads on to that."""
    if isinstance(block, Paragraph) and not isinstance(following, Code) and (label := _LABEL.fullmatch(block.text)):
        return Heading(LOWEST_LEVEL, "".join(label.groups("")).rstrip(":"))
    return block if isinstance(block, Heading) else None


def _lists_no_changes(headings: tuple[str, ...]) -> bool:
    """Under "Dependencies", headings such as "Added" and "Changed" are a tool's lists of modules."""
    if any(map(_CREDITS.search, headings)) and (_CREDITS.search(headings[-1]) or not is_a_label(headings[-1])):
        return True
    return any(map(_NO_CHANGES.search, headings)) or "dependencies" in map(str.lower, headings[:-1])


def _of_section(headings: tuple[str, ...], blocks: list[Block], cites: Cites, *, has_prose: bool) -> Iterator[Listed]:
    if headings and _names_an_advisory(headings[-1]):
        yield Listed(("Security",), [Paragraph(headings[-1]), *blocks], headlines=1)
        return
    if has_prose and _is_one_entry(headings, blocks, cites):
        yield Listed(headings[:-1], [Paragraph(headings[-1]), *blocks])
        return
    has_items = any(isinstance(block, Item) for block in blocks)  # then paragraphs only introduce them
    lists_paragraphs = has_prose and bool(headings) and not has_items
    for end, block in enumerate(blocks, 1):
        if isinstance(block, Item):
            yield from _of_item(headings, block, cites)
        elif _is_prose(block) and lists_paragraphs:
            yield Listed(headings, [block, *_code_from(blocks, end)])
        elif _is_prose(block) and _names_an_advisory(block.text):
            yield Listed(headings, [block], headlines=0)


def _is_one_entry(headings: tuple[str, ...], blocks: list[Block], cites: Cites) -> bool:
    """Whether the heading is the title of a change, and the text below it tells of that."""
    if not (headings and blocks and _is_prose(blocks[0])) or is_a_label(headings[-1]):
        return False
    items = [block for block in blocks if isinstance(block, Item)]
    if not _is_a_title(headings):  # a short heading may name a part of the program, with a paragraph for each change
        return not items and len(blocks) > 1 and not any(cites(Item([block])) for block in blocks)
    return not items or (any(map(is_a_label, headings)) and not any(map(cites, items)))


def _code_from(blocks: list[Block], start: int) -> Iterator[Block]:
    return takewhile(lambda block: isinstance(block, Code), map(blocks.__getitem__, range(start, len(blocks))))


def _of_item(headings: tuple[str, ...], item: Item, cites: Cites, above: str = "") -> Iterator[Listed]:
    """Sub-items belong to their item, unless that is only a label, or they cite changes of their own."""
    first, *rest = item.blocks or [Paragraph("")]
    inner = [block for block in rest if isinstance(block, Item)]
    if not (isinstance(first, Paragraph) and inner and len(inner) == len(rest)):
        yield Listed(headings, item.blocks, above)
        return
    label = first.text.strip("*: ")
    if is_a_label(label):
        headings = (*headings, label)
    elif not cites(item) and 2 * sum(map(cites, inner)) > len(inner):
        above = f"{above}: {label}" if above else label
    else:
        yield Listed(headings, item.blocks, above)
        return
    for each in inner:
        yield from _of_item(headings, each, cites, above)


def _is_a_title(headings: tuple[str, ...]) -> bool:
    """Whether the last heading may tell of one change, where others name a kind or a part of the program."""
    if not headings or is_a_label(headings[-1]):
        return False
    return len(headings[-1].split()) >= _WORDS_OF_A_TITLE or any(map(is_a_label, headings))


def _is_prose(block: Block) -> bool:
    return isinstance(block, Paragraph) and not _NO_PROSE.match(block.text[:200])


def _names_an_advisory(source: str) -> bool:
    return names_an_advisory(source) or any(role in source.lower() for role in (":cve:`", "{cve}`", ":ghsa:`"))
