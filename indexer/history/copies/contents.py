"""Says which commits' contents are worth comparing, and adds what the comparisons found to the claims."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...model.refs import Comparisons, Relation
from ..rows import NO_PRODUCT
from ..structure import Structure
from .claims import Claim
from .likeness import Groups, Likeness


class Question(NamedTuple):
    """What to compare one commit with. All are rows."""

    namesake: int | None  # the origin that its title suggests, which the files may bear out or refute
    twins: list[int]  # they change files of the very same names, so even a source without contents can tell
    rivals: list[int]  # they change one of its files


Questions = dict[int, Question]


def questions(structure: Structure, likeness: Likeness, claims: Mapping[int, Claim]) -> Questions:
    table, found = structure.table, Questions()
    suspects = [row for row in likeness.suspects if _is_open(structure, claims, row)]
    by_file, by_files = _origins(structure, likeness, suspects)

    def candidates(row: int, group: list[int]) -> Iterator[int]:
        for other in likeness.nearest(row, group):
            if structure.goes_further(row, other) and not structure.ancestry.precedes(row, other):
                yield other

    for row in suspects:
        claim = claims.get(row)
        namesake = claim.origins[0] if claim and claim.is_all and len(claim.origins) == 1 else None
        if namesake is not None and (picked := likeness.same_authorship(row)):
            found[row] = Question(namesake, [other for other in picked if other not in structure.off_main], [])
            continue
        files = () if table.shapes[row] & NO_PRODUCT else sorted(table.files_of(row))
        rivals = (other for file in files for other in candidates(row, by_file.get(file, [])))
        twins = candidates(row, by_files.get(table.files[row], []))
        found[row] = Question(namesake, list(twins), list(dict.fromkeys(rivals)))
    return {row: question for row, question in found.items() if question != (None, [], [])}


def _is_open(structure: Structure, claims: Mapping[int, Claim], row: int) -> bool:
    """Whether the files can add to what the messages say."""
    table, lead = structure.table, structure.changes.leads[row]

    if not (table.files[row] and structure.is_on_a_line(row)) or table.says(row).is_revert:
        return False
    # A merge is only asked about where its commits may be the steps of one squashed change.
    commits = structure.commits(row)
    if commits != [row] and row not in claims and (len(commits) == 1 or all(each in claims for each in commits)):
        return False
    return not any(claims[each].is_final for each in (row, lead) if each in claims)


def _origins(structure: Structure, likeness: Likeness, suspects: list[int]) -> tuple[Groups, Groups]:
    """The changes that reached the main line: by each file that a suspect has, and by all their files."""
    table, masks, main = structure.table, structure.ancestry.masks, structure.ancestry.main
    sets = {table.files[row] for row in suspects}
    files = frozenset().union(*map(table.files_of, suspects))
    rows = [row for row in structure.graph.order if suspects and masks[row] & main and likeness.has_own_edits(row)]
    leads = (row for row in rows if structure.changes.leads[row] == row)
    return (
        likeness.grouped((file, row) for row in leads for file in table.files_of(row) & files),
        likeness.grouped((table.files[row], row) for row in rows if table.files[row] in sets),
    )


def with_contents(structure: Structure, claims: Mapping[int, Claim], comparisons: Comparisons) -> dict[int, Claim]:
    table, rows, found = structure.table, structure.table.rows, dict(claims)
    holders: dict[int, list[int]] = {}
    for row in sorted((rows[key] for key in comparisons if key in rows), key=structure.rank):
        stored = comparisons[structure.table.keys[row]].relations
        relations = {rows[key]: relation for key, relation in stored.items() if key in rows}
        if _is_open(structure, claims, row):
            found.pop(row, None)
            found |= {row: claim} if (claim := _claim(structure, row, claims.get(row), relations)) else {}
            for other in (other for other in relations if relations[other] == "within"):
                holders.setdefault(other, []).append(row)
            # The main line may have got the same patch twice, through two branches.
            same = (other for other in relations if relations[other] == "patch" and other not in structure.off_main)
            twins = [twin for twin in same if not (table.is_merge(twin) or table.says(twin).is_revert)]
            found |= {twin: Claim("patch", twins[:1]) for twin in twins[1:] if twin not in found}
    for row, held in holders.items():
        earlier = found.get(row)
        if not (earlier and earlier.origins and earlier.is_all):
            found[row] = Claim("contents", [*(earlier.origins if earlier else ()), *held], is_all=False)
    return found


def _claim(structure: Structure, row: int, said: Claim | None, relations: Mapping[int, Relation]) -> Claim | None:
    """The relations come likeliest first. `said` is what the message and the title suggest."""
    named, numbers = (said.origins, said.numbers) if said else ([], ())
    held = [other for other, relation in relations.items() if relation in ("bundles", "holds")]
    for other, relation in relations.items():
        is_earlier = structure.rank(other) < structure.rank(row) or other not in structure.off_main
        if relation in ("patch", "same") and is_earlier and structure.goes_further(row, other):
            # What was adapted may be the lines of a later change that mends it.
            return (
                Claim("patch", [other], numbers) if relation == "patch" else Claim("contents", [other, *held], numbers)
            )
    kept = [origin for origin in named if relations.get(origin) not in ("lacks", "within")]
    if held and not (said and said.is_all and kept and set(held) <= set(kept)):
        is_all = "holds" not in relations.values()
        return Claim("contents", list(dict.fromkeys([*kept, *held])), numbers, is_all)
    return said._replace(origins=kept) if said and (kept or numbers or not named) else None
