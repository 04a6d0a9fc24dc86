"""What is concluded from counts over a whole history: its forge, how it numbers changes, and people's names."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..conventions.forges import DEFAULT_FORGE
from .mailmap import Mailmap
from .rows import FORGE_NUMBERS, FORGE_SHIFT, address_key
from .table import CommitTable
from .thresholds import MOST_NAMES, TELLING_CLOSERS


@dataclass(frozen=True)
class Census:
    counts: Mapping[str, int]  # of commits: in all, of each forge's form, and by how they name a pull request
    signatures: Mapping[str, int]  # of commits, by the key of their author's address, a space and the name
    proper_names: frozenset[str]  # those of the signatures that the mailmap gives

    @classmethod
    def of(cls, table: CommitTable, mailmap: Mailmap) -> "Census":
        closers = [said for said in table.references.values() if said.closing_line]
        forges = Counter(shape >> FORGE_SHIFT for shape in table.shapes)
        counts = {
            "all": len(table.keys),
            "numbered": len(table.keys) - table.prs.count(0),
            "closers": len(closers),
            "telling closers": sum(said.closes_a_pull for said in closers),
            **{name: forges[number] for name, number in FORGE_NUMBERS.items()},
        }
        signatures = _signatures(table, mailmap)
        names = frozenset(signature.partition(" ")[2] for signature in signatures)
        return cls(counts, signatures, names & mailmap.names)

    def __add__(self, other: "Census") -> "Census":
        counts = {name: count + other.counts[name] for name, count in self.counts.items()}
        signatures = Counter(self.signatures) + Counter(other.signatures)
        return Census(counts, signatures, self.proper_names | other.proper_names)

    def bears_out(self, earlier: "Census") -> bool:
        """Whether all that an earlier one concluded still holds."""
        is_same = (self.forge, self.closes_pulls) == (earlier.forge, earlier.closes_pulls)
        return is_same and self.people.items() >= earlier.people.items()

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
        """For each name, a guess at the one that its person goes by. A name that the mailmap gives is never changed."""
        by_address: dict[str, set[str]] = {}
        counts: dict[str, int] = {}
        for signature, count in self.signatures.items():
            address, _, name = signature.partition(" ")
            by_address.setdefault(address, set()).add(name)
            counts[name] = counts.get(name, 0) + count
        by_spelling: dict[str, set[str]] = {}
        for names in by_address.values():
            for name in names:
                by_spelling.setdefault(name.casefold(), set()).update(names if len(names) <= MOST_NAMES else [name])

        def likelihood(name: str) -> tuple[bool, bool, bool, int, str]:
            return name in self.proper_names, " " in name, not name.islower(), counts[name], name

        likeliest = {spelling: max(names, key=likelihood) for spelling, names in by_spelling.items() if len(names) > 1}
        chosen = {name: likeliest.get(name.casefold(), name) for name in counts}
        chosen |= {name: name for name in self.proper_names}
        return {name: chosen[chosen[name]] for name in chosen}


def _signatures(table: CommitTable, mailmap: Mailmap) -> Counter[str]:
    signatures: Counter[str] = Counter()
    for (address, name), count in Counter(zip(table.author_keys, table.authors, strict=True)).items():
        proper = mailmap.proper(name, address)
        key = address_key(proper.email) if proper.email else address
        if key in mailmap.shared_addresses:  # it is no sign that two names are one person's
            key = address_key(proper.name or name)
        signatures[f"{key} {proper.name or name}"] += count
    return signatures
