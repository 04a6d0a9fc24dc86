"""Says which commits' contents are worth comparing, and adds what the comparisons found to the claims."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...conventions.titles import are_alike
from ...model.refs import Comparisons, Relation
from .. import touchpoints
from ..rows import NO_PRODUCT
from ..structure import Structure
from .claims import Claim
from .likeness import Likeness


class Question(NamedTuple):
    """What to compare one commit with. All are rows."""

    namesake: int | None  # the origin that its title suggests, which the files may bear out or refute
    twins: list[int]  # they change files of the very same names, so even a source without contents can tell
    rivals: list[int]  # they change one of its files


Questions = dict[int, Question]
_NOTHING_TO_ASK = Question(None, [], [])


def questions(structure: Structure, likeness: Likeness, claims: Mapping[int, Claim]) -> Questions:
    suspects = (row for row in structure.rows if row in likeness.suspects and _is_open(structure, claims, row))
    found = {row: _question(structure, likeness, row, _sole_origin(claims.get(row))) for row in suspects}
    return {row: question for row, question in found.items() if question != _NOTHING_TO_ASK}


def _question(structure: Structure, likeness: Likeness, row: int, namesake: int | None) -> Question:
    """Looks among the changes that reached the main line."""
    table = structure.table
    if namesake is not None and (picked := likeness.same_authorship(row)):
        return Question(namesake, [other for other in picked if other not in structure.off_main], [])

    def may_be_its_origin(other: int) -> bool:
        return structure.goes_further(row, other) and not structure.ancestry.precedes(row, other)

    files = () if table.shapes[row] & NO_PRODUCT else sorted(table.files_of(row))
    groups = (likeness.nearest(row, touchpoints.file(file), likeness.by_file_on_main, file) for file in files)
    rivals = dict.fromkeys(other for group in groups for other in group)
    twins = likeness.nearest(row, touchpoints.files(table.files[row]), likeness.by_files_on_main, table.files[row])
    return Question(namesake, list(filter(may_be_its_origin, twins)), list(filter(may_be_its_origin, rivals)))


def _sole_origin(claim: Claim | None) -> int | None:
    return claim.origins[0] if claim and claim.is_all and len(claim.origins) == 1 else None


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


def with_contents(structure: Structure, claims: Mapping[int, Claim], comparisons: Comparisons) -> dict[int, Claim]:
    found = dict(claims)
    held_by: dict[int, list[int]] = {}  # for a row, those whose edits are among its own
    for row, relations in _compared(structure, comparisons):
        if not _is_open(structure, claims, row):
            continue
        structure.asks.join(row, relations)
        found.pop(row, None)
        if claim := _claim(structure, row, claims.get(row), relations):
            found[row] = claim
        for other, relation in relations.items():
            if relation == "within":
                held_by.setdefault(other, []).append(row)
        twins = _twins_on_main(structure, relations)
        for twin in twins[1:]:
            found.setdefault(twin, Claim("patch", [twins[0]]))
    for row, held in held_by.items():
        found[row] = _also_holding(found.get(row), held)
    return found


def _compared(structure: Structure, comparisons: Comparisons) -> Iterator[tuple[int, dict[int, Relation]]]:
    """Gives the stored comparisons by rows, origins first, without the commits that are gone."""
    keys = structure.table.keys
    for row in sorted((row for row in structure.rows if keys[row] in comparisons), key=structure.rank):
        stored = comparisons[keys[row]].relations
        yield row, {other: stored[key] for key, other in keys.rows_of(stored).items()}


def _twins_on_main(structure: Structure, relations: Mapping[int, Relation]) -> list[int]:
    """The main line may have got the same patch twice, through two branches."""
    table = structure.table
    same = (row for row, relation in relations.items() if relation == "patch" and row not in structure.off_main)
    return [row for row in same if not (table.is_merge(row) or table.says(row).is_revert)]


def _also_holding(claim: Claim | None, held: list[int]) -> Claim:
    """A claim that explains the whole commit stands as it is."""
    if claim is None:
        return Claim("contents", held, is_all=False)
    if claim.origins and claim.is_all:
        return claim
    return Claim("contents", [*claim.origins, *held], is_all=False)


def _claim(structure: Structure, row: int, said: Claim | None, relations: Mapping[int, Relation]) -> Claim | None:
    """The relations come likeliest first. `said` is what the message and the title suggest."""
    numbers = said.numbers if said else ()
    held = [other for other, relation in relations.items() if relation in ("bundles", "holds")]
    origin = _origin_by_contents(structure, row, relations)
    if origin is not None:
        if relations[origin] == "patch":
            return Claim("patch", [origin], numbers)
        # What was adapted may be the lines of a later change that mends it.
        return Claim("contents", [origin, *held], numbers)
    standing = _unrefuted(said, relations) if said else None
    named = standing.origins if standing else []
    if not (named or held) and (origin := _rewritten(structure, row, relations)) is not None:
        return Claim("lines", [origin], numbers)
    if not held or (standing and standing.is_all and set(held) <= set(named)):
        return standing
    return Claim("contents", list(dict.fromkeys([*named, *held])), numbers, is_all="holds" not in relations.values())


def _origin_by_contents(structure: Structure, row: int, relations: Mapping[int, Relation]) -> int | None:
    for other, relation in relations.items():
        is_earlier = structure.rank(other) < structure.rank(row) or other not in structure.off_main
        if relation in ("patch", "same") and is_earlier and structure.goes_further(row, other):
            return other
    return None


def _rewritten(structure: Structure, row: int, relations: Mapping[int, Relation]) -> int | None:
    """Gives the one change that replaces the very same lines, if it is about the same thing."""
    table, title = structure.table, structure.changes.title
    others = [other for other, relation in relations.items() if relation == "rewrites"]
    alike = [other for other in others if are_alike(title(row), title(other)) and structure.goes_further(row, other)]
    own = [other for other in alike if table.author_keys[row] in _authors(structure, other)]
    return own[0] if len({structure.changes.leads[other] for other in own}) == 1 else None


def _authors(structure: Structure, row: int) -> set[int]:
    return {structure.table.author_keys[commit] for commit in structure.commits(row)}


def _unrefuted(said: Claim, relations: Mapping[int, Relation]) -> Claim | None:
    """Takes out the origins that the files refute. A claim that rested on those alone is gone."""
    kept = [origin for origin in said.origins if relations.get(origin) not in ("lacks", "within")]
    if said.origins and not kept and not said.numbers:
        return None
    return said._replace(origins=kept)
