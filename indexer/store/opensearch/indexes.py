"""The concrete indexes behind a name. Each carries our mark, and one without it is never touched."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ...errors import IndexUnavailableError
from ...model.record import Json
from ..protocol import IndexVersion
from . import changed_lines, mapping
from .client import Client, RefusedError

NOT_FOUND = "index_not_found_exception"
_EXISTS = "resource_already_exists_exception"
_ZONES = re.compile(r"multiple of total awareness attributes \[([0-9]+)\]")
_MARK = "commitdex"
_COPIES = ("number_of_shards", "number_of_replicas", "auto_expand_replicas")


class Generation(NamedTuple):
    """An index of records. The alias names the current one, and the catalog files its sources under `id`."""

    name: str
    id: str
    version: IndexVersion


class Indexes:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.alias = client.settings.name
        self.catalog = f"{self.alias}.catalog"
        self.lines = f"{self.alias}.lines"

    def current(self) -> Generation | None:
        marks = self._marks(self.alias)
        if not marks:
            return None
        (index, mark), *others = marks.items()
        if others or mark.get("records_of") != self.alias or index == self.alias:
            raise self._foreign(self.alias)
        return Generation(index, mark["generation"], IndexVersion(mark["format"], mark.get("analyser", "")))

    def ensure_catalog(self) -> None:
        keys = {name: {"type": "keyword"} for name in ("kind", "generation", "source", "blob", "id")}
        settings = {"number_of_shards": 1, "auto_expand_replicas": "0-2"}
        self._ensure(self.catalog, {"catalog_of": self.alias}, lambda: settings, {"dynamic": False, "properties": keys})

    def ensure_lines(self) -> None:
        self._ensure(
            self.lines,
            {"lines_of": self.alias},
            lambda: changed_lines.SETTINGS | self._copies(self.current()),
            changed_lines.MAPPINGS,
        )

    def has_lines(self) -> bool:
        return self._marks(self.lines) == {self.lines: {"lines_of": self.alias}}

    def ensure_current(self) -> Generation:
        """The first index has a fixed name, so that of two writers that start at once only one makes it."""
        if not (current := self.current()):
            self._create_records(f"{self.alias}.records", _new_id(), None, aliases={self.alias: {}})
            if not (current := self.current()):
                raise self._foreign(f"{self.alias}.records")
        return current

    def create_successor(self, current: Generation | None) -> Generation:
        new_id = _new_id()
        successor = Generation(f"{self.alias}.records-{new_id}", new_id, IndexVersion.current())
        self._create_records(successor.name, new_id, current, aliases={})
        return successor

    def swap(self, current: Generation | None, successor: Generation) -> None:
        actions: list[Json] = [{"add": {"index": successor.name, "alias": self.alias}}]
        actions += [{"remove_index": {"index": current.name}}] if current else []
        try:
            self._client.request("POST", "/_aliases", {"actions": actions})
        except RefusedError:
            if self.current() != successor:  # else an earlier try worked, and only its answer was lost
                raise

    def clear_all_but(self, current: Generation | None) -> None:
        for index, mark in self._marks(f"{self.alias}.records-*").items():
            if mark.get("records_of") == self.alias and not (current and current.name == index):
                self._client.request("DELETE", f"/{index}", ignore_unavailable="true")

    def expunge(self, current: Generation) -> None:
        """Asks the cluster to drop deleted documents from its files. The update stands even if it will not."""
        indexes = ",".join([current.name, self.catalog, *([self.lines] if self.has_lines() else [])])
        with suppress(IndexUnavailableError):
            # By default, a segment is spared until a tenth of it is deleted.
            self._client.request("PUT", f"/{indexes}/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
        with suppress(IndexUnavailableError):
            self._client.request("POST", f"/{indexes}/_flush")  # a merge keeps whatever came after the last flush
            self._client.request("POST", f"/{indexes}/_refresh")
            self._client.request("POST", f"/{indexes}/_forcemerge", only_expunge_deletes="true")
            self._client.request("POST", f"/{indexes}/_refresh")  # searches hold the old files until then

    def _ensure(self, index: str, mark: Json, settings: Callable[[], Json], mappings: Json) -> None:
        if not (marks := self._marks(index)):
            self._create(index, settings=settings(), mappings=mappings | {"_meta": {_MARK: mark}})
            marks = self._marks(index)
        if marks != {index: mark}:
            raise self._foreign(index)

    def _create_records(self, index: str, new_id: str, earlier: Generation | None, aliases: Json) -> None:
        mark = {"records_of": self.alias, "generation": new_id, **IndexVersion.current()._asdict()}
        settings = mapping.SETTINGS | self._copies(earlier)
        self._create(index, settings=settings, mappings=mapping.mappings() | {"_meta": {_MARK: mark}}, aliases=aliases)

    def _copies(self, earlier: Generation | None) -> Json:
        """What the environment asks for, else what the earlier index had, else a replica if there is a node for it."""
        copies: Json = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
        if earlier:
            had = self._client.request("GET", f"/{earlier.name}/_settings")[earlier.name]["settings"]["index"]
            copies = {name: had[name] for name in _COPIES if name in had}
        wanted = self._client.settings
        if wanted.shards is not None:
            copies["number_of_shards"] = wanted.shards
        if wanted.replicas is not None:
            copies |= {"number_of_replicas": wanted.replicas, "auto_expand_replicas": "false"}
        return copies

    def _create(self, index: str, **body: Json) -> None:
        try:
            self._client.request("PUT", f"/{index}", body)
        except RefusedError as error:
            # A cluster that balances zones wants as many copies in each.
            zones = _ZONES.search(str(error))
            settings = body["settings"]
            if zones and settings.get("auto_expand_replicas", "false") not in ("false", f"0-{int(zones[1]) - 1}"):
                self._create(
                    index, **body | {"settings": settings | {"auto_expand_replicas": f"0-{int(zones[1]) - 1}"}}
                )
            elif error.kind != _EXISTS:
                raise

    def _marks(self, pattern: str) -> dict[str, Json]:
        try:
            # Answered by the node itself, so that searches neither load the cluster manager nor wait for an election.
            found = self._client.request("GET", f"/{pattern}/_mapping", local="true")
            return {index: body["mappings"].get("_meta", {}).get(_MARK, {}) for index, body in found.items()}
        except RefusedError as error:
            if error.kind != NOT_FOUND:
                raise
            return {}
        except (KeyError, TypeError):
            raise self._foreign(pattern) from None

    def _foreign(self, name: str) -> IndexUnavailableError:
        message = (
            f"The cluster at {self._client.label} has a {name} that is not a commitdex index. Choose another name."
        )
        return IndexUnavailableError("foreign", message)


def _new_id() -> str:
    return os.urandom(6).hex()
