"""Tells a paste from a query. A paste is all text, but for a last line of qualifiers."""

import re
from typing import NamedTuple

from ... import limits
from ...conventions.patterns import lazy_pattern
from ...errors import QueryError
from ...text.controls import readable
from .parser import Text, looks_printed, tokens_of

_LINE_END = re.compile(r"\r\n?|\n")
# Runtimes print a few whole sentences around their frames.
_OF_A_RUNTIME = lazy_pattern(
    r"Traceback \(|above exception|\bthread [\"'T#0-9]|\bSIG[A-Z]{3}|0x[0-9a-f]{4}|\.\w+:[0-9]|^(?:at|from) "
)
# So do test runners and debuggers, which also quote the source behind a mark.
_OF_A_TOOL = lazy_pattern(
    r"[=_]{5}|[>E] {3}|[│╭]|platform \w+ -- |collected [0-9]|created by \S+\.|Using host lib|\w+Sanitizer can "
    r"|.{0,80}\(most recent call last\)"
)
_FENCE = "```"  # a person sets code apart so, after words of their own
_SENTENCE_WORDS = 3
_OWN_WORDS = 10
_PARAGRAPH_WORDS = 12


class Paste(NamedTuple):
    text: str
    filters: str  # its last line, if that has only qualifiers

    @property
    def is_report(self) -> bool:
        """Whether a person wrote some of it. Else it is only a log or a stack trace."""
        lines = self.text.split("\n")
        if _FENCE in self.text and not self.text.startswith(_FENCE):
            return True
        # Runtimes head their sections with sentences too, and end those with a colon.
        own = [line for line in lines if _is_sentence(line) and not line.rstrip().endswith(":")]
        return _is_sentence(lines[0]) or sum(len(line.split()) for line in own) >= _OWN_WORDS


def as_paste(query: str) -> Paste | None:
    """A paste has several lines, or is too long for a query."""
    if len(query) > limits.PASTED_CHARACTERS:
        raise QueryError(f"The text is over the limit of {limits.PASTED_CHARACTERS:,} characters. Give a part of it.")
    *lines, last = _LINE_END.split(readable(query).strip())
    if not lines and _fits_a_query(last):
        return None
    if lines and _has_only_qualifiers(last):
        return Paste("\n".join(lines).rstrip(), last.strip())
    return Paste("\n".join([*lines, last]), "")


def _fits_a_query(line: str) -> bool:
    """One endless word is no paste either, and gets the error of a query that is too long."""
    count = len(line.split())
    is_one_word = count < 2 and line.isascii()  # some scripts have no spaces
    return is_one_word or (count <= limits.QUERY_WORDS and len(line) <= limits.QUERY_CHARACTERS)


def _has_only_qualifiers(line: str) -> bool:
    if len(line) > limits.QUERY_CHARACTERS:
        return False
    texts = [spanned.token for spanned in tokens_of(line) if isinstance(spanned.token, Text)]
    return bool(texts) and all(text.qualifier for text in texts)


def _is_sentence(line: str) -> bool:
    words = line.removesuffix(":").split()  # a person ends a sentence so before pasting what was printed
    plain_words = sum(word.isalpha() for word in words)
    if line[:1].isspace() or plain_words < _SENTENCE_WORDS or _OF_A_TOOL.match(line):
        return False
    if plain_words >= _PARAGRAPH_WORDS:
        words = words[:_SENTENCE_WORDS]  # a paragraph may quote anything, but a log's line shows itself at its start
    return not (looks_printed(words) or _OF_A_RUNTIME.search(" ".join(words)))
