"""Takes the score of a keyword search's hit apart, by asking the engine for each part alone."""

from collections.abc import Sequence

from ...model.tree import Ranking, Serials
from ...store.protocol import Snapshot
from ..folding import Group
from ..query.plan import Plan
from .weights import Weighing


def explained(snapshot: Snapshot, groups: Sequence[Group], plan: Plan, weighing: Weighing) -> list[Group]:
    """A related change has its points already."""
    points: dict[int, dict[str, float]] = {group.best.serial: {} for group in groups if group.points is None}
    parts = {f'the word "{term}"': Ranking({term: weight}) for term, weight in weighing.weights.items()}
    parts["named by the query"] = Ranking({}, plan.named)
    parts["words in a row"] = Ranking({}, weighing.runs)
    for name, ranking in parts.items():
        if points and (ranking.weights or ranking.bonuses):
            for row in snapshot.find(Serials(frozenset(points)), ranking).rows("relevance"):
                if row.score:
                    points[row.serial][name] = row.score
    return [group._replace(points=points.get(group.best.serial, group.points)) for group in groups]
