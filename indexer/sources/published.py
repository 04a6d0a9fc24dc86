"""Reads published release notes, in the JSON that relnotes.k8s.io uses."""

import json
import re
from typing import Any

from .. import limits
from ..conventions.forges import project_url
from ..errors import SourceError
from ..model.qualifiers import label_name
from ..model.record import Entry, Json

_SHAPE = 'Published release notes map each PR to an object with "text" and "pr_number".'
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_published(text: str) -> list[Entry]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"is not valid JSON: {error}.") from error
    notes = list(document.values()) if isinstance(document, dict) else document
    if not notes or not isinstance(notes, list):
        raise SourceError(f"holds no notes. {_SHAPE}")
    return sorted(map(_entry, notes, range(1, len(notes) + 1)), key=lambda entry: -int(entry.key[2:]))


def _entry(note: Any, place: int) -> Entry:
    if not isinstance(note, dict):
        raise SourceError(f"has an entry, number {place}, that is no release note. {_SHAPE}")
    number = str(note.get("pr_number")).removesuffix(".0")
    if not re.fullmatch("[0-9]{1,9}", number):
        raise SourceError(f'has no whole number as the "pr_number" of entry {place}. {_SHAPE}')
    if not isinstance(note.get("text"), str):
        raise SourceError(f'has no string as the "text" of #{number}. {_SHAPE}')
    if len(note["text"]) > limits.MESSAGE_BYTES:
        raise SourceError(f"has a note, for #{number}, over the limit of {limits.MESSAGE_BYTES:,} bytes.")
    commit = _text(note.get("commit")).lower()
    author = _text(note.get("author")) or None
    published: Json = {
        "pr": int(number),
        "commit": commit if re.fullmatch("[0-9a-f]{7,64}", commit) else None,
        "project": project_url(_text(note.get("pr_url")).rpartition("/pull/")[0]),
        "author": author,
        "action_required": note.get("action_required") is True,
    }
    if note.get("do_not_publish") is True:
        published |= {"withheld": True, "action_required": False}
    for label in ("sig", "kind", "area"):
        values = note.get(f"{label}s") or []
        if not isinstance(values, list):
            raise SourceError(f'has a note, for #{number}, whose "{label}s" is not a list.')
        published[f"{label}s"] = list(dict.fromkeys(filter(None, (label_name(label, _text(name)) for name in values))))
    return Entry(f"pr{int(number)}", _text(note["text"]), author=author, published=published)


def _text(value: Any) -> str:
    # JSON can spell half a character, which no index or terminal can hold.
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""
