"""Lists the main line's changes that a branch lacks."""

from collections.abc import Iterator, Sequence

from ..errors import QueryError
from ..lookup.references import cleaned
from ..lookup.relatives import by_keys
from ..lookup.versions import one_source, refs_named
from ..model.record import Record, record_id
from ..model.tree import EVERYTHING, Node, Not, Serials, all_of, any_of, term
from ..search.matching import check_paging
from ..search.query.complete import Listing
from ..search.query.plan import Plan, make_plan, required
from ..search.query.spelling import correct, correct_label
from ..store.cached import names_of
from ..store.loading import load_all
from ..store.protocol import Row, Snapshot
from ..text.controls import readable
from ..types import Missing, MissingChange, Progress, Trial
from ..verdict.certainty import history_warnings
from ..verdict.version import Version
from .trials import Branch, try_picks


def missing(
    snapshot: Snapshot, name: str, query: str, limit: int, page: int, *, fold: bool, checking: Progress | None
) -> Missing:
    """With `checking`, each change is also tried on the branch."""
    check_paging(limit, page)
    plan = make_plan(snapshot, query)
    match = plan.match
    branch = branch_of(snapshot, name, match)
    source, ref = branch.source, branch.ref
    version = Version(snapshot, source, ref)
    mending = version.mended_by()
    rows = _rows(snapshot, branch, Serials(version.lacks()), match, fold=fold)
    rows.sort(key=lambda row: (row.serial not in mending, row.oldest, row.serial))
    records = list(load_all(snapshot, rows[limit * (page - 1) : limit * page or None]))
    trials: list[Trial] = [{} for _ in records]
    problems: list[str] = []
    if checking and records:
        trials, problems = try_picks(
            snapshot, branch, records, in_turn=False, progress=lambda done: checking(ref, "picking", done, len(records))
        )
    finds_nothing = not rows and not snapshot.find(all_of(term("repo", source), match)).total
    return {
        "branch": ref,
        "source": source,
        "main": names_of(snapshot, source).main or "",
        "query": readable(query),
        "query_finds_nothing": finds_nothing,
        "suggestion": _corrected(snapshot, readable(query), plan) if finds_nothing else None,
        "total": len(rows),
        "follow_ups": sum(row.serial in mending for row in rows),
        "page": page,
        "more": 0 < limit * page < len(rows),
        "changes": list(_described(snapshot, source, records, trials, mending)),
        "warnings": [*plan.warnings, *problems, *history_warnings(snapshot, source, needs_main=True)],
    }


def missing_listing(snapshot: Snapshot, name: str, *, fold: bool) -> Listing:
    """What completions count while a query for `missing` is typed."""
    refs = refs_named(snapshot, [cleaned(name)])
    lacking = {source: Serials(Version(snapshot, source, names[0]).lacks()) for source, names in refs.items()}

    def count(match: Node) -> int:
        branch = branch_of(snapshot, name, match)
        return len(_rows(snapshot, branch, lacking[branch.source], match, fold=fold))

    return Listing(any_of(*lacking.values()), count, "change" if fold else "commit")


def branch_of(snapshot: Snapshot, name: str, match: Node) -> Branch:
    """Where several sources have the name, `match` tells which is meant."""
    source, ref = _source_and_ref(snapshot, cleaned(name), match)
    if not names_of(snapshot, source).main:
        raise QueryError(f"The branches of {source} are not known yet. Run `commitdex index`.")
    return Branch(source, cleaned(name), ref, Version(snapshot, source, ref).lacks(with_undone=True))


def _corrected(snapshot: Snapshot, query: str, plan: Plan) -> str | None:
    correction = correct(snapshot, query, plan)
    return correct_label(snapshot, query, plan) or (correction.query if correction else None)


def _source_and_ref(snapshot: Snapshot, branch: str, match: Node) -> tuple[str, str]:
    if not branch:
        raise QueryError("Give the branch or release to compare with the main line.")
    refs = refs_named(snapshot, [branch])
    candidates = sorted(required(match, "repo") & refs.keys()) or list(refs)
    if len(candidates) > 1:
        having = snapshot.find(match).facets(["repo"])["repo"]
        # Where the query meets nothing in any of them, each gives the same empty list.
        candidates = [source for source in candidates if source in having] or [min(candidates)]
    source = one_source(candidates, branch, option="repo:")
    return source, refs[source][0]


def _rows(snapshot: Snapshot, branch: Branch, lacking: Node, match: Node, *, fold: bool) -> list[Row]:
    return _changes(snapshot, lacking, match) if fold else _commits(snapshot, lacking, Serials(branch.lacks), match)


def _changes(snapshot: Snapshot, lacking: Node, match: Node) -> list[Row]:
    """A pull request stands for its commits, also where only one of those meets the query."""
    rows = list(snapshot.find(all_of(match, lacking)).rows("oldest"))
    changes = {row.change for row in rows if row.is_merged} - {row.change for row in rows if not row.is_merged}
    if changes and match != EVERYTHING:
        rows += (row for row in snapshot.find(lacking).within(changes) if not row.is_merged)
    led = {row.change for row in rows if not row.is_merged}
    return [row for row in rows if not (row.is_merged and row.change in led)]


def _commits(snapshot: Snapshot, lacking: Node, steps: Node, match: Node) -> list[Row]:
    """What `git cherry-pick` takes as it is: the commits of those changes, with their drafts and without merges."""
    changes = {row.change for row in snapshot.find(all_of(match, lacking)).rows("oldest")}
    return snapshot.find(all_of(steps, Not(term("is", "merge")))).within(changes) if changes else []


def _described(
    snapshot: Snapshot, source: str, records: Sequence[Record], trials: Sequence[Trial], mending: set[int]
) -> Iterator[MissingChange]:
    mended = {each.id: each for each in by_keys(snapshot, source, {key for each in records for key in each.follows})}
    for record, trial in zip(records, trials, strict=True):
        found = (mended.get(record_id(source, key)) for key in record.follows)
        follows = [each.to_link() for each in found if each]
        yield {**record.to_json(), "follows": follows, "mends_the_branch": record.serial in mending, **trial}
