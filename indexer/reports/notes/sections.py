"""Chooses the headings: action required, security, and then SIGs, kinds or areas, whichever the project uses."""

import re
from collections import Counter
from collections.abc import Sequence

from ...conventions.kinds import ACTION_REQUIRED, HEADING_OF, HEADINGS, SECURITY, usual_names
from .item import Item, ItemNote

HOUSEKEEPING, SEVERAL_SIGS = "Housekeeping", "Several SIGs"
_OTHER, _ONLY = "Other", "Changes"
_USED_SHARE = 0.4
_FEWEST_OF_AN_AREA = 5
_CHORE_HEADINGS = ("Documentation", "Packaging", "Internal changes")
_CHORE_AREAS = re.compile(
    r"docs?|tests?\w*|ci|gha|github|release-notes|thanks|changelog|deps?|dependenc\w+|build\(deps"
)
_BOT = re.compile(r"\[bot\]|dependabot|renovate|pre-commit-ci|(?:proposal|release|translation) bot", re.IGNORECASE)
_CHORE_TITLE = re.compile(
    r"(?:\[[^\]]{0,30}\] ?)*(?:[\w()/*.-]{1,40}: ?)?"
    r"(?:bump\w* |(?:update|upgrade)\w* (?:\S+ ){0,3}(?:to|from) v?[0-9]|update\w* (?:all )?dep"
    r"|prepare (?:for )?(?:the )?release"
    r"|(?:\w+ )?(?:release |version )?v?[0-9]+\.[0-9]+\S*(?: release)?$"
    r"|(?:\w+ ){0,3}(?:version|dev(?:elopment)?) (?:bump|number|placeholder|iteration)|(?:\S+ ){0,5}placeholder\W*$"
    r"|(?:cut|tag|release|prepare|open|begin)\w* (?:\w+ ){0,2}v?[0-9]+\.[0-9]|release: |back to dev|\[maven-release"
    r"|start (?:version )?[0-9]|(?:fix(?:ed)? )?(?:a |some )?typos?\b)",
    re.IGNORECASE,
)


def is_housekeeping(item: Item) -> bool:
    own = item.origin or item.carrier
    if "feature" in usual_names(item.kinds) and not own.entry.paths:
        return False
    has_only_chores = bool(item.kinds) and all(HEADING_OF.get(kind) in _CHORE_HEADINGS for kind in item.kinds)
    by_bot = _BOT.search(f"{own.person} {own.handle}") and "backport" not in own.flags
    is_chore = (
        has_only_chores
        or _CHORE_TITLE.match(own.title)
        or (item.areas and all(map(_CHORE_AREAS.fullmatch, item.areas)))
    )
    return bool(by_bot or is_chore or own.entry.paths)


class Sections:
    def __init__(self, items: Sequence[Item], asked_sigs: set[str]) -> None:
        telling = [item for item in items if item.notes] or [item for item in items if not is_housekeeping(item)]
        if not any(item.is_listed or note.is_habit for item in telling for note in item.notes):
            telling = [item for item in items if not is_housekeeping(item)]
        enough = max(_USED_SHARE * len(telling), 1)
        self._asked_sigs = asked_sigs
        with_sig = sum(bool(item.sigs) for item in telling)
        with_kind = sum(
            any(kind in HEADING_OF for kind in item.usual_kinds) or any(note.kind for note in item.notes)
            for item in telling
        )
        self._by_kind = with_kind >= enough
        self._by_sig = bool(asked_sigs) or with_sig >= (enough if self._by_kind else 1)
        areas = Counter(item.areas[0] for item in telling if item.areas)
        self._areas = {area for area, count in areas.items() if count >= _FEWEST_OF_AN_AREA and areas.total() >= enough}

    def of(self, item: Item, note: ItemNote | None) -> str:
        kinds = [note.kind] if note and note.kind else item.usual_kinds
        headings = [heading for heading in HEADINGS if heading in map(HEADING_OF.get, kinds)]
        if item.requires_action(note):
            return ACTION_REQUIRED
        if SECURITY in headings or (item.advisories and (note or not (item.origin or item.carrier).entry.paths)):
            return SECURITY
        if not note and is_housekeeping(item):
            return HOUSEKEEPING
        if self._by_sig:
            sigs = [sig for sig in item.sigs if sig in self._asked_sigs] or item.sigs
            return _OTHER if not sigs else f"SIG {sigs[0]}" if len(sigs) == 1 or self._asked_sigs else SEVERAL_SIGS
        if self._by_kind:
            return (
                headings[0] if headings else note.kind.replace("-", " ").capitalize() if note and note.kind else _OTHER
            )
        if self._areas:
            return item.areas[0] if item.areas and item.areas[0] in self._areas else _OTHER
        return _ONLY

    @staticmethod
    def order(used: Sequence[str]) -> list[str]:
        first, last = list(HEADINGS), [SEVERAL_SIGS, _ONLY, _OTHER, HOUSEKEEPING]
        middle = sorted(set(used) - {*first, *last})
        return [heading for heading in (*first, *middle, *last) if heading in used]
