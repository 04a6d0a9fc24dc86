"""What has happened lately to the changes that meet a query: they landed, were backported, or were released."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from ..model.tree import all_of, term
from ..search.folding import ChangeGrouper
from ..search.matching import Request
from ..search.query.plan import make_plan
from ..search.results import records
from ..store.cached import presences_of
from ..store.loading import load_all
from ..store.protocol import Snapshot
from ..types import Activity

_BACKPORTS_CONSIDERED = 1000
_RELEASES_CONSIDERED = 8


def activity(snapshot: Snapshot, query: str, limit: int) -> list[Activity]:
    """Up to `limit` of each kind, so that one large release does not push the rest out."""
    landed: list[Activity] = [
        {"kind": "change", "date": record.date, "release": None, "record": record.to_json()}
        for record in records(snapshot, Request(query, limit, 1, "newest", True))
    ]
    listed = {each["record"]["id"] for each in landed}
    backports = (each for each in _backports(snapshot, query, limit) if each["record"]["id"] not in listed)
    found = [*landed, *backports, *islice(_releases(snapshot, query, limit), limit)]
    return sorted(found, key=lambda each: -datetime.fromisoformat(each["date"]).timestamp() if each["date"] else 0)


def _backports(snapshot: Snapshot, query: str, limit: int) -> Iterator[Activity]:
    recent = islice(snapshot.find(term("is", "backport")).rows("newest"), _BACKPORTS_CONSIDERED)
    rows = [row for row in recent if not row.is_merged]
    matches = snapshot.find(make_plan(snapshot, query).match)
    wanted = {row.change for row in matches.within({row.change for row in rows})} if rows else set()
    for record in load_all(snapshot, [row for row in rows if row.change in wanted][:limit]):
        yield {"kind": "backport", "date": record.date, "release": None, "record": record.to_json()}


def _releases(snapshot: Snapshot, query: str, limit: int) -> Iterator[Activity]:
    plan = make_plan(snapshot, query)
    sources = (name for name, info in snapshot.sources.items() if info.is_repository)
    every = ((name, series) for name in sources for series in presences_of(snapshot, name).series)
    stable = [(each.date, name, each.name) for name, series in every for each in series.releases if each.stable]
    for seconds, source, release in sorted(stable, reverse=True)[:_RELEASES_CONSIDERED]:
        shipped = all_of(term("repo", source), term("shipped_in", release))
        within = plan._replace(match=all_of(plan.match, shipped), filters=all_of(plan.filters, shipped))
        groups = ChangeGrouper(snapshot, within, snapshot.find(within.match)).by_date("newest", limit)
        date = datetime.fromtimestamp(seconds, UTC).isoformat()
        for record in load_all(snapshot, [group.lead for group in islice(groups, limit)]):
            yield {"kind": "release", "date": date, "release": release, "record": record.to_json()}
