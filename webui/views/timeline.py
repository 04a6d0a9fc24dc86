"""Puts what happened to a change in order."""

from datetime import UTC, datetime
from typing import NamedTuple

from indexer.types import Link, Story


class Event(NamedTuple):
    kind: str
    label: str
    record: Link


def events(story: Story) -> list[Event]:
    found = [
        *(Event("merge", "Original change", link) for link in story["backport_of"]),
        *(Event("undone", "The change that this reverts", link) for link in story["reverts"]),
        Event("own", _own_label(story), story),
        *(Event("merge", "Merged", link) for link in filter(None, [story["merge"]])),
        *(Event("backport", "Backported", link) for link in story["backports"]),
        *(Event("revert", "Reverted", link) for link in story["reverted_by"]),
        *(Event("merge", "Reapplied", link) for link in story["reapplied_by"]),
        *(Event("undone", "The change that this brings back", link) for link in story["reapplies"]),
        *(Event("undone", "The change that this mends", link) for link in story["follows"]),
        *(Event("follow-up", "Follow-up", link) for link in story["follow_ups"]),
        *(Event("mirror", f"Also in {link['source']}", link) for link in story["mirrors"]),
    ]
    return sorted(found, key=lambda event: _moment(event.record["date"] or story["date"]))


def _own_label(story: Story) -> str:
    if "backport" in story["flags"]:
        return "Backported"
    return "Merged" if "merge" in story["flags"] else "Committed"


def _moment(timestamp: str | None) -> datetime:
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        moment = datetime.max
    return moment.replace(tzinfo=moment.tzinfo or UTC)
