"""Chooses the headings: action required, security, and then SIGs, kinds or areas, whichever the project uses.

A note of several SIGs stands under "Several SIGs", or under the one that was asked for. A changelog's heading that is
no kind is kept. Last come "Dependencies", for entries that only raise one, and "Housekeeping", which has links alone:
to version bumps, bots' changes, documents and tests.
"""

import re
from collections import Counter
from collections.abc import Sequence

from ...conventions.kinds import (
    ACTION_REQUIRED,
    DEPENDENCIES,
    HEADING_OF,
    HEADINGS,
    SECURITY,
    kind_of_verb,
    usual_names,
)
from ...conventions.paths import is_manifest
from ...conventions.versions import version
from ...model.record import Record
from .item import Item, ItemNote

HOUSEKEEPING, SEVERAL_SIGS = "Housekeeping", "Several SIGs"
_HIGHLIGHTS, _OTHER, _ONLY = "Highlights", "Other", "Changes"
_USED_SHARE = 0.4
_FEWEST_OF_AN_AREA = 5
_CHORE_HEADINGS = ("Documentation", "Packaging", DEPENDENCIES, "Internal changes")
_CHORE_AREAS = re.compile(
    r"docs?|tests?\w*|ci|misc|gha|github|release-notes|thanks|changelog|deps?|dependenc\w+|build\(deps"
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

_BUMP = re.compile(
    r"\W*(?:(?:\w+\()?deps(?:-dev)?\)?\W*:|(?:bump|upgrade|update)[sd]? \S+ (?:\w+ )?(?:from|to) \W?v?[0-9])",
    re.IGNORECASE,
)


def is_housekeeping(item: Item) -> bool:
    if item.is_outside_product:
        return True
    if "feature" in usual_names(item.kinds):
        return False
    original = item.original
    if _BOT.search(f"{original.person} {original.handle}") and "backport" not in original.flags:
        return True
    if item.kinds and all(HEADING_OF.get(kind) in _CHORE_HEADINGS for kind in item.kinds):
        return True
    if item.areas and all(map(_CHORE_AREAS.fullmatch, item.areas)):
        return True
    return bool(_CHORE_TITLE.match(original.title)) or _names_its_release(original)


def _names_its_release(record: Record) -> bool:
    """Such a change only raises the version, in whatever words."""
    own = version(record.first_release or "")
    spelled = re.findall(r"(?i:version|release) v?([0-9]+(?:\.[0-9]+)+)", record.title)
    return not own.unnumbered and any(version(each).numbers == own.numbers for each in spelled)


def _telling_items(items: Sequence[Item]) -> list[Item]:
    """Gives the items that show which labels a project uses: those with notes, if it writes notes."""
    noted = [item for item in items if item.notes]
    if any(item.is_listed or note.is_habit for item in noted for note in item.notes):
        return noted
    return [item for item in items if not is_housekeeping(item)]


def _has_kind(item: Item) -> bool:
    return any(kind in HEADING_OF for kind in item.usual_kinds) or any(map(_own_kind, item.notes))


def _own_kind(note: ItemNote) -> str | None:
    """Where a changelog has no headings, the entry's first word may tell."""
    return note.kind or (None if note.is_habit else kind_of_verb(note.text))


def _is_a_bump(item: Item, note: ItemNote) -> bool:
    """Whether a note only says that another version of a dependency is used."""
    paths = item.original.entry.paths
    if not _BUMP.match(note.text):
        return False
    return not paths or any(map(is_manifest, paths))


def _kind_headings(item: Item, note: ItemNote | None) -> list[str]:
    kind = note and _own_kind(note)
    kinds = [kind] if kind else item.usual_kinds
    return [heading for heading in HEADINGS if heading in map(HEADING_OF.get, kinds)]


class Sections:
    def __init__(self, items: Sequence[Item], asked_sigs: set[str]) -> None:
        telling = _telling_items(items)
        enough = max(_USED_SHARE * len(telling), 1)
        with_sig = sum(bool(item.sigs) for item in telling)
        self._asked_sigs = asked_sigs
        self._own_sizes = Counter(note.section for item in items for note in item.notes)
        self._by_kind = sum(map(_has_kind, telling)) >= enough
        self._by_sig = bool(asked_sigs) or with_sig >= (enough if self._by_kind else 1)
        areas = Counter(item.areas[0] for item in telling if item.areas)
        self._areas = {area for area, count in areas.items() if count >= _FEWEST_OF_AN_AREA and areas.total() >= enough}

    def of(self, item: Item, note: ItemNote | None) -> str:
        if item.requires_action(note):
            return ACTION_REQUIRED
        headings = _kind_headings(item, note)
        if SECURITY in headings or (item.advisories and (note or not item.is_outside_product)):
            return SECURITY
        if not note and is_housekeeping(item):
            return HOUSEKEEPING
        if self._by_sig:
            return self._sig_section(item)
        if note and _is_a_bump(item, note):
            return DEPENDENCIES
        if note and note.section:
            return note.section
        if self._by_kind or (note and note.kind):
            return self._kind_section(headings, note)
        return self._area_section(item) if self._areas else _ONLY

    def _sig_section(self, item: Item) -> str:
        sigs = [sig for sig in item.sigs if sig in self._asked_sigs] or item.sigs
        if not sigs:
            return _OTHER
        return f"SIG {sigs[0]}" if len(sigs) == 1 or self._asked_sigs else SEVERAL_SIGS

    @staticmethod
    def _kind_section(headings: list[str], note: ItemNote | None) -> str:
        if headings:
            return headings[0]
        return note.kind.replace("-", " ").capitalize() if note and note.kind else _OTHER

    def _area_section(self, item: Item) -> str:
        return item.areas[0] if item.areas and item.areas[0] in self._areas else _OTHER

    def order(self, used: Sequence[str]) -> list[str]:
        """What users notice comes before the chores. Of a changelog's own headings, the fuller comes first."""
        first = [ACTION_REQUIRED, SECURITY, _HIGHLIGHTS]
        first += [heading for heading in HEADINGS if heading not in (*first, *_CHORE_HEADINGS)]
        last = [SEVERAL_SIGS, _ONLY, _OTHER, *_CHORE_HEADINGS, HOUSEKEEPING]
        middle = sorted(set(used) - {*first, *last}, key=lambda heading: (-self._own_sizes[heading], heading))
        return [heading for heading in (*first, *middle, *last) if heading in used]
