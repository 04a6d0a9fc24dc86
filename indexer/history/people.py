"""Gives each person one name, whichever names and addresses their commits have."""

from collections import Counter

from .rows import PULL_MESSAGE
from .structure import Structure
from .thresholds import MOST_NAMES


def find_people(structure: Structure) -> list[str]:
    """By row. A merge is by the author of its first commit. For a pull request, it is empty where that is unknown."""
    table = structure.table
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
            by_spelling.setdefault(name.casefold(), set()).update(names if len(names) <= MOST_NAMES else [name])
    chosen = {name: likeliest(by_spelling[name.casefold()]) for name in counts}
    people = [chosen[chosen[name]] for name in table.authors]
    for row, second in enumerate(table.second_parents):
        if row in structure.changes.members:
            people[row] = people[structure.commits(row)[0]]
        elif second >= 0 and table.shapes[row] & PULL_MESSAGE:
            people[row] = ""
    return people
