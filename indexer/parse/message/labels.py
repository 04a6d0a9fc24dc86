"""SIGs, kinds and areas, from bot commands (`/sig node`) and team mentions."""

import re
from typing import NamedTuple

from ...conventions.patterns import lazy_pattern
from ...model.qualifiers import label_name

_SIGNS = ("/sig", "/kind", "/area")
_COMMAND = lazy_pattern(r"^[ \t]{0,3}/(remove-)?(sig|kind|area)[ \t]++(.+)", re.MULTILINE | re.IGNORECASE)
_MENTION = lazy_pattern(r"@kubernetes/sig-([a-z][a-z0-9-]{0,63})", re.IGNORECASE)
_TEAM_SUFFIX = lazy_pattern(
    r"-(?:pr-reviews?|api-reviews?|misc|bugs|feature-requests|proposals|test-failures|maintainers|members|leads"
    r"|approvers|reviewers|admins)$"
)
_NAME = lazy_pattern(r"[a-z0-9][a-z0-9./_-]{0,63}")
_MOST_NAMES_A_LINE = 4  # more is a sentence


class Labels(NamedTuple):
    sigs: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()


_NO_LABELS = Labels()


def read_labels(prose: str) -> Labels:
    if not any(map(prose.lower().__contains__, _SIGNS)):
        return _NO_LABELS
    mentioned = (_TEAM_SUFFIX.sub("", team.lower().rstrip("-")) for team in _MENTION.findall(prose))
    labels: dict[str, dict[str, None]] = {"sig": dict.fromkeys(mentioned), "kind": {}, "area": {}}
    for removes, label, text in _COMMAND.findall(prose):
        label = label.lower()
        names = [label_name(label, name).rstrip(".") for name in text.replace(",", " ").split()]
        for name in names if len(names) <= _MOST_NAMES_A_LINE else names[:1]:
            if not _NAME.fullmatch(name):
                break
            if removes:
                labels[label].pop(name, None)
            else:
                labels[label][name] = None
    return Labels(*map(tuple, labels.values()))
