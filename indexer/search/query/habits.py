"""Words that are syntax to git or GitHub, and would be only text here."""

from collections.abc import Iterable

from ...model.qualifiers import FOREIGN_QUALIFIERS
from ...store.cached import every_name
from ...store.protocol import Snapshot
from .parser import Text, looks_printed


def as_range(snapshot: Snapshot, text: Text) -> Text:
    """`A..B` is a range if both are the exact names of tags or branches, which the `1..10` of a loop hardly is."""
    ends = text.value.split("..")
    if text.quoted or text.qualifier or len(ends) != 2:
        return text
    for names in every_name(snapshot).values():
        if all(any(ref.rpartition("/")[2] == end.rpartition("/")[2] for ref in names.resolve(end)) for end in ends):
            return text._replace(qualifier="range")
    return text


def advice_on(texts: Iterable[Text]) -> list[str]:
    """A pasted line has many a `user:root`, and gets none."""
    words = [text.value for text in texts if not (text.quoted or text.qualifier)]
    if looks_printed(words):
        return []
    advice = []
    for word in words:
        name, _, value = word.partition(":")
        if name in FOREIGN_QUALIFIERS and value and not value.startswith(":"):
            instead = FOREIGN_QUALIFIERS[name].format(value)
            advice.append(f"{name}: is no qualifier here, so it was searched as text. {instead}")
    return advice
