"""Reads Markdown with markdown-it-py, which is slow to load."""

from markdown_it import MarkdownIt

from .plain import read_plain
from .tree import DEEPEST, Block, Code, Heading, Item, Paragraph, item_marker

# Inline markup stays as it is written. The parser's time for quotations and for definitions of links is not linear.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 2 * DEEPEST + 2}).disable(["inline", "blockquote", "reference"])


def read_markdown(text: str) -> list[Block]:
    top: list[Block] = []
    open_items = [top]
    level = 0  # of the heading whose text comes next
    for token in _PARSER.parse(text):
        blocks = open_items[-1]
        match token.type:
            case "list_item_open":
                item = Item([], item_marker(token.info))
                blocks.append(item)
                open_items.append(item.blocks)
            case "list_item_close":
                open_items.pop()
            case "heading_open":
                level = int(token.tag[1:])
            case "inline":
                blocks.append(Heading(level, token.content) if level else Paragraph(token.content))
                level = 0
            case "code_block" if blocks is top:  # in a changelog, that is a list which was indented too far
                blocks += read_plain(token.content)
            case "code_block" | "fence":
                blocks.append(Code(token.content.rstrip(), token.info.strip()))
            case "html_block" if token.content.lstrip().startswith("<!--"):
                blocks += read_plain(token.content)  # entries may follow a comment with no empty line between
    return top
