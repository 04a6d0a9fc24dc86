"""The files in which projects write one release note each: towncrier, reno, changesets and their relatives."""

import re
from typing import Any, NamedTuple

from .kinds import HEADING_OF
from .patterns import lazy_pattern

_FOLDERS = r"(?:change(?:log)?s?(?:\.d)?|news(?:\.d|fragments)?|upcoming_changes|release[-_]?notes(?:\.d)?|unreleased)"
# The first that fits gives the form.
_FORMS = {
    "changeset": r"\.changeset/(?!README)[^/]+\.md",
    "yaml": r"(?:releasenotes/notes(?:/[^/]+)?|changelogs/(?:fragments|unreleased)|\.changes/unreleased|\.chloggen)"
    r"/(?!TEMPLATE|config)[^/]+\.ya?ml",
    "fenced": r"\.changelog/[0-9]+\.txt",
    "towncrier": rf"(?i:{_FOLDERS})/(?:[0-9+][\w+-]*\.(?!(?:rst|md|txt|x)\b)(?P<numbered>[a-z_-]+)"
    rf"|[\w+-]+\.(?P<named>{'|'.join(HEADING_OF)}))(?:\.[0-9]+)?(?:\.(?:rst|md|txt))?",
    "blurb": r"Misc/NEWS\.d/next/(?P<section>[^/]+)/[0-9][^/]+\.rst",
    "scriv": r"changelog\.d/[0-9]{8}_[^/]+\.(?:md|rst)",
}
_PATH = lazy_pattern("(?:^|/)(?:" + "|".join(f"(?P<{form}>{pattern})" for form, pattern in _FORMS.items()) + ")$")
SIGNS = ("hange", "HANGE", "news", "NEWS", "elease", ".chloggen")  # every such path has one

_FRONT_MATTER = lazy_pattern(r"\A---\n(.*?)^---$", re.DOTALL | re.MULTILINE)
_FENCED = lazy_pattern(r"^```release-note:?([\w-]*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_HEADING = lazy_pattern(r"^(?:#{1,6} (\w[\w ]{0,40})|(\w[\w ]{0,40})\n[-=.~]{3,})$", re.MULTILINE)
_COMMENTS = lazy_pattern(r"<!--(?:(?!<!--|-->).)*-->|^\.\.(?: (?![\w-]+::)[^\n]*)?$", re.DOTALL | re.MULTILINE)
# From reStructuredText to Markdown.
_RST = (
    (lazy_pattern(r":[\w:-]{1,30}:`([^`<]{1,200}?)\s*<[^`]{1,200}>`"), r"\1"),
    (lazy_pattern(r":(?:issue|pr|pull|gh):`#?([0-9]{1,9})`"), r"#\1"),
    (lazy_pattern(r":[\w:-]{1,30}:`[~!.]*([^`]{1,200})`"), r"`\1`"),
    (lazy_pattern(r"(?<!`)`([^`<]{1,200}?)\s*<(https?://[^`>\s]{1,500})>`__?"), r"[\1](\2)"),
    (lazy_pattern(r"^ {0,8}\.\. code(?:-block)?::.*\n|(?<=:):$", re.MULTILINE), ""),
    (lazy_pattern(r"(?<!`)``([^`]{1,200})``(?!`)"), r"`\1`"),
)


class Written(NamedTuple):
    text: str
    kind: str | None = None

    @property
    def requires_action(self) -> bool:
        return HEADING_OF.get(self.kind or "") == "Action required"


def is_fragment(path: str) -> bool:
    return _PATH.search(path) is not None


def read_fragment(path: str, text: str) -> list[Written]:
    found, text = _PATH.search(path), text.removeprefix("\ufeff").replace("\r\n", "\n")
    assert found
    if found["yaml"]:
        notes = _from_yaml(text)
    elif found["changeset"]:
        front = _FRONT_MATTER.match(text)
        kind = next(
            (kind for kind in ("major", "minor", "patch") if front and re.search(rf":\W*{kind}\b", front[1])), None
        )
        notes = [Written(text[front.end() :], kind)] if front else []
    elif found["fenced"]:
        notes = [Written(note, kind.replace("breaking-change", "breaking")) for kind, note in _FENCED.findall(text)]
    elif found["scriv"]:
        _, *parts = _HEADING.split(_COMMENTS.sub("", text))
        notes = [Written(note, one or two) for one, two, note in zip(parts[::3], parts[1::3], parts[2::3], strict=True)]
    else:
        notes = [Written(text, found["numbered"] or found["named"] or found["section"])]
    is_markdown = path.endswith(".md") or found["fenced"]
    tidied = (Written(note.text.strip() if is_markdown else _from_rst(note.text), _kind(note.kind)) for note in notes)
    return [note for note in tidied if note.text]


def _kind(name: str | None) -> str | None:
    return re.sub(r"[\W_]+", "-", name.lower())[:64].replace("bug-fix", "bugfix") if name else None


def _from_rst(text: str) -> str:
    for pattern, replacement in _RST:
        text = pattern.sub(replacement, text)
    return text.strip()


def _from_yaml(text: str) -> list[Written]:
    import yaml  # slow to load

    try:
        parsed: Any = yaml.load(text, yaml.BaseLoader)  # every value is a text
    except (yaml.YAMLError, RecursionError):
        return []
    if not isinstance(parsed, dict):
        return []
    one = next((parsed[key] for key in ("body", "note", "title") if isinstance(parsed.get(key), str)), None)
    if one is not None:
        kinds = (parsed[key] for key in ("kind", "change_type", "type") if isinstance(parsed.get(key), str))
        return [Written(one, next(kinds, None))]
    listed = ((kind, notes if isinstance(notes, list) else [notes]) for kind, notes in parsed.items())
    # An alias could repeat one text without end.
    return list(
        {note: Written(note, kind) for kind, notes in listed for note in notes if isinstance(note, str)}.values()
    )
