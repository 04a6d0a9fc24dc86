"""What every reader makes of a text, whatever its markup. The texts are still in the source's inline markup."""

from typing import NamedTuple

DEEPEST = 8  # lists that are nested further are read as text, which bounds the time that a hostile file takes
LOWEST_LEVEL = 99  # that of a line which only says what follows, such as "Bug fixes:"


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str
    language: str = ""


class Item(NamedTuple):
    blocks: "list[Block]"
    marker: str = "-"  # or its number, as in "2."


Block = Heading | Paragraph | Code | Item


def item_marker(spelled: str) -> str:
    digits = spelled.strip(" ().")
    return f"{digits}." if digits.isdecimal() else "-"
