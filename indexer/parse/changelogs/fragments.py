"""The files in which projects write one release note each: towncrier, reno, changesets and their relatives."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ...conventions.kinds import KIND_OF
from ...conventions.patterns import lazy_pattern
from ...model.written import Written
from .entries import EntryReader, entries_in
from .markup import read_blocks

_FOLDERS = r"(?:change(?:log)?s?(?:\.d)?|news(?:\.d|fragments)?|upcoming_changes|release[-_]?notes(?:\.d)?|unreleased)"
_TEXT = r"\.(?:rst|md|txt)"
# The first that fits gives the form.
_FORMS = {
    "changeset": r"\.changeset/(?!README)[^/]+\.md",
    "yaml": r"(?:(?:releasenotes/notes(?:/[^/]+)?|changelogs/(?:fragments|unreleased)|\.changes/unreleased|\.chloggen)"
    r"/(?!(?:TEMPLATE|config)\.)[^/]+|docs/changelog/[0-9]+)\.ya?ml",
    "fenced": r"\.?changelog/_?[0-9]+\.txt",
    # A type of the project's own could be any file's ending, so it counts only before the ending of a text.
    "towncrier": rf"(?i:{_FOLDERS})/(?:[\w.-]+/){{0,2}}"
    rf"(?:(?:[0-9]+|\+[\w-]*)\.(?P<numbered>[a-z_-]{{3,}})(?:\.[0-9]+)?{_TEXT}"
    rf"|[\w+-][\w.+-]*\.(?P<named>{'|'.join(KIND_OF)})(?:\.[0-9]+)?(?:{_TEXT})?)",
    "blurb": r"Misc/NEWS\.d/next/(?P<section>[^/]+)/[0-9][^/]+\.rst",
    "scriv": r"changelog\.d/[0-9]{8}_[^/]+\.(?:md|rst)",
    "directive": r"changelog/unreleased[\w.-]*/[^/]+\.rst",
}
_PATH = lazy_pattern("(?:^|/)(?:" + "|".join(f"(?P<{form}>{pattern})" for form, pattern in _FORMS.items()) + ")$")
SIGNS = ("hange", "HANGE", "news", "NEWS", "elease", ".chloggen")  # every such path has one

_FRONT_MATTER = lazy_pattern(r"\A---\n(.*?)^---$", re.DOTALL | re.MULTILINE)
_FENCED = lazy_pattern(r"^```release-note:?([\w-]*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Lists of notes beside one `kind`, each with the kind that it has in place of that.
_NOTE_LISTS = {"releaseNotes": None, "upgradeNotes": "upgrade", "securityNotes": "security"}


def is_fragment(path: str) -> bool:
    return _PATH.search(path) is not None


@lru_cache(maxsize=1 << 12)
def read_fragment(path: str, text: str) -> Sequence[Written]:
    found, text = _PATH.search(path), text.removeprefix("\ufeff").replace("\r\n", "\n")
    if not found or "\0" in text:  # an earlier format took more files for fragments
        return []
    if found["directive"] or found["scriv"]:  # these are pieces of a changelog
        return entries_in(text, path, keeps_prose=True)
    if found["yaml"]:
        notes = _from_yaml(text)
    elif found["changeset"]:
        notes = _from_changeset(text)
    elif found["fenced"]:
        notes = [Written(note, kind.replace("breaking-change", "breaking")) for kind, note in _FENCED.findall(text)]
    else:
        notes = [Written(text, found["numbered"] or found["named"] or found["section"])]
    reader = EntryReader(f"{path}.md" if found["fenced"] else path, text)
    number = re.search(r"/([0-9]{1,9})\.[^/]+$", path)
    shared = Written("", names=[f"#{int(number[1])}"] if number else (), path=path)
    tidied = (
        shared._replace(text=reader.as_markdown(read_blocks(note.text.strip(), reader.markup)), kind=_kind(note.kind))
        for note in notes
    )
    return [note for note in tidied if note.text]


def _kind(name: str | None) -> str | None:
    return re.sub(r"[\W_]+", "-", name.lower())[:64].replace("bug-fix", "bugfix") if name else None


def _from_changeset(text: str) -> list[Written]:
    if not (front := _FRONT_MATTER.match(text)):
        return []
    kinds = (kind for kind in ("major", "minor", "patch") if re.search(rf":\W*{kind}\b", front[1]))
    return [Written(text[front.end() :], next(kinds, None))]


def _from_yaml(text: str) -> list[Written]:
    import yaml  # slow to load

    try:
        parsed: Any = yaml.load(text, yaml.BaseLoader)  # every value is a text
    except (yaml.YAMLError, RecursionError):
        return []
    if not isinstance(parsed, dict):
        return []
    kind = _first_text(parsed, "kind", "change_type", "type")
    keys = ("body", "note", "title", "summary") if kind else ("body", "note", "title")
    if one := _first_text(parsed, *keys):
        return [Written(one, kind)]
    kinds = {key: own or kind for key, own in _NOTE_LISTS.items()} if kind else {key: key for key in parsed}
    listed = ((own, parsed[key]) for key, own in kinds.items() if key in parsed)
    notes = ((own, note) for own, value in listed for note in (value if isinstance(value, list) else [value]))
    texts = ((own, _first_text(note, "content") if isinstance(note, dict) else note) for own, note in notes)
    # An alias could repeat one text without end.
    return list({note: Written(note, own) for own, note in texts if isinstance(note, str)}.values())


def _first_text(mapping: dict[str, Any], *keys: str) -> str | None:
    return next((mapping[key] for key in keys if isinstance(mapping.get(key), str)), None)
