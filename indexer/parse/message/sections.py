"""Splits the lines below a title into body and release note, and drops the template. One pass, linear time."""

import re
from typing import NamedTuple

from ...conventions.kubernetes import is_banner, is_hint, split_heading
from ...conventions.patterns import lazy_pattern
from .note import FENCE, clean_note, requires_action

_FENCES = ("```", "~~~")
_NOT_A_NOTE = lazy_pattern(
    r"/[a-z-]+(?:\s|$)|@|(?:cc|ptal|x?ref|fix(?:es)?|closes)\b[: ]+[@#]|\*\*[^*]+\*\*:?$|#+ |---|[\w-]+-by: ",
    re.IGNORECASE,
)
_SAYS_NONE = lazy_pattern(r"^\W*(?:none?|n/?a|no|not|nothing|nope)\b", re.IGNORECASE | re.MULTILINE)
_LABEL_ALONE = lazy_pattern(r" ?release-notes?(?:-action-required)? ?")
_BLANK_LINES = lazy_pattern(r"\n{3,}")


class Sections(NamedTuple):
    body: str
    prose: str  # the body without its code blocks: where labels and references count
    note: str | None
    action_required: bool
    declines_note: bool = False


def split_sections(lines: list[str]) -> Sections:
    if not any(lines):
        return Sections("", "", None, False)
    return _Splitter(lines).split()


class _Splitter:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.at = 0
        self.body: list[str] = []
        self.prose: list[str] = []
        self.notes: list[str] = []
        self.action_label = False
        self.has_lost_blank_lines = bool(lines[0].strip())
        # Knowing where the last closer stands keeps an unclosed opener from swallowing, or rescanning, the rest.
        self.last_comment_end = self.last_fence = -1
        self.has_note_fence = False
        for number, line in enumerate(lines):
            if line == "```" and _LABEL_ALONE.fullmatch("".join(lines[number + 1 : number + 2])):
                line, lines[number + 1] = f"```{lines[number + 1].strip()}", ""  # the label slipped to the next line
                lines[number] = line
            if "-->" in line:
                self.last_comment_end = number
            if "```" in line or "~~~" in line:
                self.last_fence = number
                self.has_note_fence = self.has_note_fence or FENCE.match(line.strip()) is not None

    def split(self) -> Sections:
        while self.at < len(self.lines):
            line = self._next_without_comments()
            bare = line.strip()
            if not bare:
                self._keep("")
            elif bare.startswith(_FENCES):
                self._fence(line)
            elif heading := split_heading(bare):
                self._heading(*heading)
            elif not is_hint(bare) and not is_banner(bare):
                self.action_label |= bare == "/release-note-action-required"
                self._keep(line)
        note = "\n".join(filter(None, map(clean_note, self.notes))) or None
        body = _BLANK_LINES.sub("\n\n", "\n".join(self.body)).strip("\n")
        declines = not note and ("/release-note-none" in self.prose or any(map(_SAYS_NONE.search, self.notes)))
        return Sections(body, "\n".join(self.prose), note, self.action_label or requires_action(note), declines)

    def _keep(self, line: str) -> None:
        self.body.append(line)
        self.prose.append(line)

    def _next_without_comments(self) -> str:
        line = self.lines[self.at].rstrip()
        self.at += 1
        if "<!--" not in line:
            return line
        kept, done, searched = [], 0, 0
        while (start := line.find("<!--", searched)) >= 0:
            if line[start - 1 : start] == "`":  # quoted as code
                searched = start + 4
                continue
            end = line.find("-->", start + 2)
            if end < 0 and self.at > self.last_comment_end:
                break
            kept.append(line[done:start])
            while end < 0:
                line = self.lines[self.at].rstrip()
                self.at += 1
                end = line.find("-->")
            done = searched = end + 3
        return "".join([*kept, line[done:]]).rstrip()

    def _heading(self, asks_for_note: bool, rest: str) -> None:
        if rest.startswith(_FENCES) and (FENCE.match(rest) or not asks_for_note):
            self._fence(rest)
        elif asks_for_note and not self.has_note_fence:
            self._unfenced_note(rest)
        elif rest and not is_hint(rest) and not (asks_for_note and clean_note(rest) is None):
            self._keep(rest)

    def _fence(self, line: str) -> None:
        opener = line.strip()
        if found := FENCE.match(opener):
            self.action_label |= (found["label"] or "").lower() == "-action-required"
            self.notes.append(self._fenced_note(opener[:3], found["rest"]))
        elif opener[:3] in opener.lstrip(opener[0]) or self.at > self.last_fence:
            self._keep(line)  # code within one line, or a block that nothing closes
        else:
            self.body.append(line)
            while self.at < len(self.lines) and not FENCE.match(self.lines[self.at].strip()):
                code = self.lines[self.at].rstrip()
                self.body.append(code)
                self.at += 1
                if code.endswith(opener[:3]) or self.at > self.last_fence:
                    break

    def _fenced_note(self, fence: str, first: str) -> str:
        if first.endswith(fence):
            return first.rstrip(fence[0])
        if self.at > self.last_fence:
            return self._paragraph(first)
        note, nested = [first], False
        while self.at <= self.last_fence:
            line = self.lines[self.at].rstrip()
            bare = line.lstrip()
            if FENCE.match(bare) or bare == "```docs":
                break
            self.at += 1
            if bare.startswith(fence):
                opens = bare.lstrip(fence[0]).isalpha() and self.at < self.last_fence
                if not nested and not opens:
                    break
                nested = opens
            elif bare.endswith(fence) and bare.count(fence) == 1 and not nested:
                note.append(line.rstrip(fence[0]))
                break
            note.append(line)
        return "\n".join(note)

    def _unfenced_note(self, first: str) -> None:
        """The heading is there, but its author replaced or dropped the fence."""
        while not first and self.at < len(self.lines):
            line = self._next_without_comments().strip()
            if heading := split_heading(line):
                if heading[1]:
                    self._keep(heading[1])
                if not heading[0]:
                    return
            elif _NOT_A_NOTE.match(line):
                self._keep(line)
                return
            elif not is_hint(line):
                first = line
        if first.startswith(_FENCES):
            text = first.lstrip(first[0])
            is_language = text.lower() in ("text", "txt", "markdown", "md", "console", "bash", "sh", "shell")
            self.notes.append(self._fenced_note(first[:3], "" if is_language else text))
        else:
            note = self._paragraph(first).strip()
            self.notes.append(note[1:-1] if note.count("`") == 2 and note[0] == note[-1] == "`" else note)

    def _paragraph(self, first: str) -> str:
        """A note that nothing closes ends with its paragraph: in a log of bodies, another commit may follow."""
        note = [first] if first.strip() else []
        # Where blank lines were lost, paragraphs cannot be seen, and only one line is safe.
        single_line = self.has_lost_blank_lines
        while self.at < len(self.lines) and not (note and (single_line or clean_note(note[0][:99]) is None)):
            line = self.lines[self.at].strip()
            if (note and not line) or _NOT_A_NOTE.match(line) or split_heading(line):
                break
            self.at += 1
            if line:
                note.append(line)
        return "\n".join(note)
