"""The matches of one query, fetched only as far as they are read."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence

from ...model.record import Json
from ...model.tree import Node, Ranking, Terms
from ..protocol import Row, StaleSnapshotError
from .mapping import TERM_FIELDS, facet_field, number_field
from .queries import matching, scoring
from .records import Records

_FIRST_PAGE = 64
_FACET_PAGE = 5000
_COLUMNS = [*map(number_field, ("change", "precedence", "oldest", "serial")), TERM_FIELDS["id"]]
# `cardinality` only estimates.
_DISTINCT_CHANGES = {
    "scripted_metric": {
        "init_script": "state.seen = new HashSet()",
        "map_script": f"state.seen.add(doc['{number_field('change')}'].value)",
        "combine_script": "return new ArrayList(state.seen)",
        "reduce_script": "Set all = new HashSet(); "
        "for (seen in states) { if (seen != null) { all.addAll(seen) } } return all.size()",
    }
}


class ClusterMatches:
    def __init__(self, records: Records, match: Node, ranking: Ranking | None) -> None:
        self._records = records
        self._match = matching(match)
        self._scoring, self._base_score = scoring(match, ranking or Ranking())
        self._total: int | None = None
        self._every_row: list[Row] | None = None  # where the first page held them all
        self._recent_changes: deque[set[int]] = deque(maxlen=2)  # a reader's batch can span two pages

    @property
    def total(self) -> int:
        if self._total is None:
            [self._total] = self._records.counts([self._match])
        return self._total

    def changes(self) -> int:
        if self._every_row is not None:
            return len({row.change for row in self._every_row})
        return int(self._records.aggregate(self._match, {"changes": _DISTINCT_CHANGES})["changes"].get("value", 0))

    def rows(self, sort: str) -> Iterator[Row]:
        keys = [number_field("newest" if sort == "relevance" else sort), number_field("serial")]
        body = self._body([self._match], ["_score", *keys] if sort == "relevance" and self._scoring else keys)
        for number, (total, hits) in enumerate(self._records.pages(body, _FIRST_PAGE)):
            rows = list(map(self._row, hits))
            if number == 0:
                self._total = total
                self._every_row = rows if total == len(rows) else None
            self._recent_changes.append({row.change for row in rows})
            yield from rows

    def within(self, changes: Collection[int]) -> list[Row]:
        if self._every_row is not None or not changes:
            return [row for row in self._every_row or () if row.change in changes]
        members = matching(Terms("change", tuple(map(str, changes))))
        body = self._body([self._match, members], [number_field("serial"), number_field("oldest")])
        rows = list(map(self._row, self._records.hits(body)))
        unmatched = set(changes) - {row.change for row in rows}
        if any(unmatched & recent for recent in self._recent_changes):  # a writer took what was just listed
            raise StaleSnapshotError
        return rows

    def facets(self, names: Sequence[str]) -> dict[str, dict[str, int]]:
        facets: dict[str, dict[str, int]] = {name: {} for name in names}
        # Unlike `terms`, `composite` is exact across shards, and goes on past the limit on buckets.
        pending: Json = {
            name: {"composite": {"size": _FACET_PAGE, "sources": [{"value": {"terms": {"field": facet_field(name)}}}]}}
            for name in names
        }
        while pending and self._total != 0:
            for name, found in self._records.aggregate(self._match, pending).items():
                facets[name] |= {bucket["key"]["value"]: bucket["doc_count"] for bucket in found["buckets"]}
                if len(found["buckets"]) < _FACET_PAGE:
                    del pending[name]
                else:
                    pending[name]["composite"]["after"] = found["after_key"]
        return facets

    def _body(self, filters: list[Json], sort: list[str]) -> Json:
        return {
            "query": {"bool": {"filter": filters, "should": self._scoring}},
            "sort": sort,
            "track_scores": bool(self._scoring),
            "stored_fields": "_none_",
            "docvalue_fields": _COLUMNS,
        }

    def _row(self, hit: Json) -> Row:
        fields = hit["fields"]
        return Row((hit["_score"] or 0.0) + self._base_score, *(fields[column][0] for column in _COLUMNS))
