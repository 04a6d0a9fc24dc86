"""Gives each person one name, whichever names and addresses their commits have."""

from collections import Counter

from .pulls import Graph, plain_commits
from .table import PULL_MESSAGE, CommitTable

_MOST_NAMES = 4  # an address with more is shared, or a tool's default


def find_people(table: CommitTable, graph: Graph) -> list[str]:
    """By row. A pull request is by the author of its first commit; it is empty where that is unknown."""
    uses = Counter(zip(table.author_keys, table.authors, strict=True))
    by_address: dict[int, set[str]] = {}
    for address, name in uses:
        by_address.setdefault(address, set()).add(name)
    counts = Counter(table.authors)

    def likeliest(names: set[str]) -> str:
        return max(names, key=lambda name: (" " in name, not name.islower(), counts[name], name))

    by_spelling: dict[str, set[str]] = {}
    for names in by_address.values():
        for name in names:
            by_spelling.setdefault(name.casefold(), set()).update(names if len(names) <= _MOST_NAMES else [name])
    chosen = {name: likeliest(by_spelling[name.casefold()]) for name in counts}
    people = [chosen[chosen[name]] for name in table.authors]
    for row, second in enumerate(table.second_parents):
        if table.shapes[row] & PULL_MESSAGE and second >= 0:
            people[row] = people[plain_commits(table, graph, row)[0]] if row in graph.members else ""
    return people
