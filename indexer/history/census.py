"""What is concluded from counts over a whole history: its forge, how it numbers changes, and people's names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..conventions.forges import DEFAULT_FORGE
from .mailmap import Mailmap
from .rows import FORGE_NUMBERS, FORGE_SHIFT, address_key
from .table import CommitTable
from .thresholds import MOST_NAMES, TELLING_CLOSERS


@dataclass(frozen=True)
class Census:
    """Each counts commits."""

    mailmap: Mailmap
    counts: Counter[str] = field(default_factory=Counter)  # in all, of each forge's form, and by how they name a pull
    signatures: Counter[str] = field(default_factory=Counter)  # by the key of an address, a space and the name
    packages: Counter[str] = field(default_factory=Counter)

    def after(self, table: CommitTable, gained: Sequence[int], lost: Sequence[int]) -> "Census":
        """Takes rows."""
        return Census(
            self.mailmap,
            self.counts + _counts(table, gained) - _counts(table, lost),
            self.signatures + _signatures(table, gained, self.mailmap) - _signatures(table, lost, self.mailmap),
            self.packages + _packages(table, gained) - _packages(table, lost),
        )

    @property
    def forge(self) -> str:
        return max(filter(self.counts.get, FORGE_NUMBERS), key=self.counts.__getitem__, default=DEFAULT_FORGE)

    @property
    def closes_pulls(self) -> bool:
        """Where maintainers push by hand, "Closes #N" names the pull request. Elsewhere it names an issue."""
        closers = self.counts["closers"]
        is_habit = closers > 2 and 2 * closers >= self.counts["all"]
        is_telling = self.counts["telling closers"] >= TELLING_CLOSERS * closers
        return closers > self.counts["numbered"] and (is_habit or is_telling)

    @cached_property
    def people(self) -> dict[str, str]:
        """By name, a guess at another that its person goes by. A name that the mailmap gives is never changed."""
        by_address: dict[str, list[str]] = defaultdict(list)
        spellings: dict[str, set[str]] = defaultdict(set)
        counts: dict[str, int] = defaultdict(int)
        for signature, count in self.signatures.items():
            address, _, name = signature.partition(" ")
            by_address[address].append(name)
            spellings[name.casefold()].add(name)
            counts[name] += count
        others = {spelling: set(names) for spelling, names in spellings.items() if len(names) > 1}
        for names in by_address.values():
            for name in names if 1 < len(names) <= MOST_NAMES else ():
                others.setdefault(name.casefold(), set()).update(names)

        def likelihood(name: str) -> tuple[bool, bool, bool, int, str]:
            return name in self.mailmap.names, " " in name, not name.islower(), counts[name], name

        chosen: dict[str, str] = {}
        for spelling, options in others.items():
            chosen |= dict.fromkeys(spellings[spelling] - self.mailmap.names, max(options, key=likelihood))
        final = {name: chosen.get(other, other) for name, other in chosen.items()}
        return {name: other for name, other in final.items() if other != name}


def _counts(table: CommitTable, rows: Sequence[int]) -> Counter[str]:
    closers = [said for said in map(table.says, rows) if said.closing_line]
    forges = Counter(table.shapes[row] >> FORGE_SHIFT for row in rows)
    counts = {
        "all": len(rows),
        "numbered": sum(1 for row in rows if table.prs[row]),
        "closers": len(closers),
        "telling closers": sum(said.closes_a_pull for said in closers),
        **{name: forges[number] for name, number in FORGE_NUMBERS.items()},
    }
    return Counter(counts)


def _packages(table: CommitTable, rows: Sequence[int]) -> Counter[str]:
    return Counter(package for row in rows for package in table.packages[row] if package)


def _signatures(table: CommitTable, rows: Sequence[int], mailmap: Mailmap) -> Counter[str]:
    signatures: Counter[str] = Counter()
    for (address, name), count in Counter((table.author_keys[row], table.authors[row]) for row in rows).items():
        proper = mailmap.proper(name, address)
        key = address_key(proper.email) if proper.email else address
        if key in mailmap.shared_addresses:  # it is no sign that two names are one person's
            key = address_key(proper.name or name)
        signatures[f"{key} {proper.name or name}"] += count
    return signatures
