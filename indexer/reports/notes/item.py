"""One change as it stands in release notes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ...conventions.kinds import requires_action, usual_names
from ...conventions.paths import product_files
from ...model.record import Record
from ...model.written import Written

_NO_PRODUCT = re.compile(r"\.[^/]+(?:/|$)|(?:.*/)?(?:OWNERS|test-requirements|tox\.ini)")


class ItemNote(NamedTuple):
    text: str
    origin: str | None
    kind: str | None = None
    is_habit: bool = True  # else it is a breaking change's footer, or was written for a release
    section: str = ""  # its heading in the changelog, where that is no kind
    names: Sequence[str] = ()  # what it cited

    @classmethod
    def of(cls, entry: Written, *, is_habit: bool) -> "ItemNote":
        return cls(entry.text, entry.path, entry.kind, is_habit, entry.section, entry.names)


@dataclass
class Item:
    carrier: Record  # the merge or commit in the range
    origin: Record | None  # what it backports; a batch of picks is an item for each
    records: Sequence[Record]  # those two, and those of their commits that say something
    notes: Sequence[ItemNote]
    is_told: bool = False  # its release has a changelog, so if it has no note it was left out on purpose
    is_listed: bool = False  # that changelog has an entry for it, which may stand with another item

    @property
    def original(self) -> Record:
        return self.origin or self.carrier

    @cached_property
    def is_outside_product(self) -> bool:
        """Whether it changes only such files as tests, documents and the settings of tools."""
        paths = self.original.entry.paths
        return bool(paths) and not any(product_files([path]) for path in paths if not _NO_PRODUCT.match(path))

    @cached_property
    def title(self) -> str:
        return self.original.title

    @cached_property
    def sigs(self) -> list[str]:
        return _each(record.sigs for record in self.records) or _each(record.inferred_sigs for record in self.records)

    @cached_property
    def kinds(self) -> list[str]:
        return _each(record.kinds for record in self.records)

    @cached_property
    def usual_kinds(self) -> list[str]:
        return list(usual_names(self.kinds) or self.original.usual_kinds)

    @cached_property
    def areas(self) -> list[str]:
        return _each(record.areas for record in self.records)

    @cached_property
    def advisories(self) -> list[str]:
        return _each(record.advisories for record in self.records)

    @cached_property
    def declines_note(self) -> bool:
        return any(record.declines_note for record in self.records)

    def requires_action(self, note: ItemNote | None) -> bool:
        if note and note.kind:  # one of several fragments
            return requires_action(note.kind)
        return any(record.action_required for record in self.records)


def _each(lists: Iterable[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(lists)))
