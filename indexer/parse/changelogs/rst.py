"""Reads reStructuredText with docutils, which is slow to load.

A changelog is anybody's text, so no directive or role is ever run: none can read a file, fetch a URL or print. docutils
only says where each begins and ends. Its states go by the names of their classes, so ours have the same names.
"""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from textwrap import dedent
from types import SimpleNamespace
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, languages, states

from .plain import hides_a_list, read_plain
from .roles import code_span, role_as_markdown
from .simple_rst import simple_paragraphs
from .tree import DEEPEST, Block, Code, Heading, Item, Paragraph, item_marker

_SILENT = 5  # above every level of message
_SETTINGS = frontend.get_default_settings(Parser)
_SETTINGS.report_level = _SETTINGS.halt_level = _SILENT
_SETTINGS.warning_stream = False
_LANGUAGE = languages.get_language("en")

_DIRECTIVE = re.compile(r"([\w:-]+?)::(?: +(.*))?")
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "parsed-literal")
_PROSE = ("note", "warning", "important", "caution", "attention", "danger", "tip", "hint", "changelog")
_Step = tuple[list[str], str, list[str]]
_lock = threading.Lock()  # docutils keeps its state in the parser, which takes longer to make than to run


class _State(states.RSTState):
    state_machine: Any
    nested_sm_cache: list[Any] = []  # noqa: RUF012

    def __init__(self, state_machine: Any, debug: bool = False) -> None:
        super().__init__(state_machine, debug)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def inline_text(self, text: str, lineno: int) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """That is left for later, since only some of the paragraphs are needed."""
        return [], []

    def section(self, title: str, source: str, style: Any, lineno: int, messages: Any) -> None:
        """docutils would drop a title whose style is out of order."""
        styles = self.memo.title_styles
        if style not in styles:
            styles.append(style)
        self.parent.append(nodes.title(title, level=styles.index(style) + 1))


class Body(_State, states.Body):
    """Takes each item as it comes. docutils would copy the rest of the text for each list, which is not linear."""

    initial_transitions = (
        *("bullet", "enumerator", "doctest", "grid_table_top", "simple_table_top"),
        *("explicit_markup", "line", "text"),
    )

    def bullet(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        lines = self.state_machine.get_first_known_indented(match.end())[0]
        self._nest(nodes.list_item(marker=item_marker(match[0])), lines)
        return [], next_state, []

    def enumerator(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        if item_marker(match[0]) == "-":  # "A. Wren wrote this."
            raise statemachine.TransitionCorrection("text")
        return self.bullet(match, context, next_state)

    def indent(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        self._nest(nodes.container(), self.state_machine.get_indented()[0])
        return [], next_state, []

    def doctest(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        self.parent.append(nodes.literal_block("\n".join(self.state_machine.get_text_block())))
        return [], next_state, []

    grid_table_top = simple_table_top = doctest

    def explicit_markup(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        """Comments, targets and the directives that tell nothing of a change are passed over."""
        lines = self.state_machine.get_first_known_indented(match.end(), strip_top=False)[0]
        directive = _DIRECTIVE.fullmatch(lines[0])
        name, argument = directive.groups("") if directive else ("", "")
        if name in _CODE:
            code = re.sub(r"\A(?::.*\n)*", "", "\n".join(lines[1:]))  # less its options
            self.parent.append(nodes.literal_block(dedent(code).strip("\n"), language=argument))
        elif name in _PROSE or name == "change":
            lines[0] = argument
            self._nest(nodes.list_item(marker="-") if name == "change" else nodes.container(), lines)
        return [], next_state, []

    def _nest(self, node: nodes.Element, lines: statemachine.StringList) -> None:
        self.parent.append(node)
        node["depth"] = self.parent.get("depth", 0) + 1
        if paragraphs := simple_paragraphs(lines.data):
            node.extend(map(nodes.paragraph, paragraphs))
        elif node["depth"] < DEEPEST:
            self.nested_parse(lines, 0, node)
        else:
            node.append(nodes.paragraph(" ".join(lines)))


class Text(_State, states.Text):
    def indent(self, match: re.Match[str], context: list[str], next_state: str) -> _Step:
        """In a changelog, that is the rest of a paragraph, and no definition."""
        lines = self.state_machine.get_indented()[0]
        self.parent.append(nodes.container("\n".join([*context, *lines]), is_loose=True))
        return [], "Body", []

    def quoted_literal_block(self) -> list[nodes.Node]:
        return []


class Line(_State, states.Line):
    pass


_STATES = (Body, Text, Line)
_MACHINE = states.RSTStateMachine(_STATES, "Body")


class _Inliner(states.Inliner):
    def __init__(self) -> None:
        stock = states.Inliner()  # docutils builds its patterns from the attributes of the very class
        stock.init_customizations(_SETTINGS)
        self.__dict__.update(vars(stock), implicit_dispatch=[])

    def init_customizations(self, settings: Any) -> None:
        """That was done once."""

    def interpreted(self, rawsource: str, text: str, role: str, lineno: int) -> tuple[list[nodes.Node], list[Any]]:
        return [nodes.Text(role_as_markdown(role, utils.unescape(text)))], []

    def problematic(self, text: str, rawsource: str, message: Any) -> Any:
        return nodes.Text(rawsource)


_INLINER = _Inliner()


def read_rst(text: str) -> list[Block]:
    document = utils.new_document("", _SETTINGS)
    with _lock:
        _MACHINE.run(statemachine.string2lines(text, convert_whitespace=True), document, inliner=_INLINER)
    return list(_blocks(document.children))


def _blocks(children: Iterable[nodes.Node]) -> Iterator[Block]:
    for node in children:
        match node:
            case nodes.title():
                yield Heading(node["level"], node.rawsource)
            case nodes.list_item():
                yield Item(list(_blocks(node.children)), node["marker"])
            case nodes.literal_block():
                yield Code(node.rawsource, node.get("language", ""))
            case nodes.container():
                yield from read_plain(node.rawsource) if node.get("is_loose") else _blocks(node.children)
            case nodes.paragraph() if hides_a_list(node.rawsource):
                yield from read_plain(node.rawsource)
            case nodes.paragraph():
                yield Paragraph(node.rawsource)


def inline_as_markdown(text: str, links: Mapping[str, str]) -> str:
    """`links` has the addresses that the file defines, by their names in lower case."""
    document = utils.new_document("", _SETTINGS)
    memo = SimpleNamespace(document=document, reporter=document.reporter, language=_LANGUAGE)
    with _lock:
        found, _ = _INLINER.parse(text, 0, memo, document)
    return "".join(_as_markdown(node, links) for node in found)


def _as_markdown(node: nodes.Node, links: Mapping[str, str]) -> str:
    text = node.astext()
    match node:
        case nodes.literal():
            return code_span(text)
        case nodes.strong() | nodes.emphasis() | nodes.substitution_reference():
            return node.rawsource
        case nodes.footnote_reference() | nodes.citation_reference():
            return ""
        case nodes.reference():
            address = node.get("refuri") or links.get(node.get("refname", ""))
            if address:
                return f"[{text}]({address})"
            return text if "`" in node.rawsource else node.rawsource  # `from_` is a name, and no link
    return text
