"""Turns chosen changes into one `git cherry-pick` command, and tries it."""

from collections.abc import Sequence

from .. import limits
from ..errors import MovedRefError, QueryError
from ..lookup.naming import hash_filter
from ..model.record import Record
from ..model.tree import all_of, any_of, term
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..types import Picks
from ..wording import counted
from .missing import branch_of
from .trials import in_order, try_picks, untried


def picks(snapshot: Snapshot, name: str, hashes: Sequence[str], source: str | None) -> Picks:
    _check_hashes(hashes)
    wanted = any_of(*map(hash_filter, hashes))
    branch = branch_of(snapshot, name, all_of(wanted, term("repo", source)) if source else wanted)
    found = matching(snapshot, all_of(term("repo", branch.source), wanted))
    lacking = [each for each in found if each.serial in branch.lacks]
    warnings = []
    if others := len(set(hashes)) - len(lacking):
        warnings.append(f"{counted(others, 'chosen change')} left out, as not missing from {branch.ref}.")
    chosen = {each.hash for each in lacking}  # a pull request's merge brings its commits
    records = in_order(snapshot, branch.source, (each for each in lacking if each.merged_by not in chosen))
    try:
        trials, problems = try_picks(snapshot, branch, records, in_turn=True, progress=lambda _: None)
    except MovedRefError:
        raise
    except QueryError as error:  # the command is still of use
        trials, problems = [untried() for _ in records], [str(error)]
    tried = list(zip(records, trials, strict=True))
    return {
        "branch": branch.ref,
        "source": branch.source,
        "changes": [{**record.to_link(), **trial} for record, trial in tried],
        "command": _command([record for record, trial in tried if not trial["changes_nothing"]]),
        "warnings": warnings + problems,
    }


def _check_hashes(hashes: Sequence[str]) -> None:
    if not 0 < len(hashes) <= limits.PICKS:
        raise QueryError(f"Choose at least one change, and at most {limits.PICKS}.")
    if not all(len(each) in (40, 64) and not each.strip("0123456789abcdef") for each in hashes):
        raise QueryError("Give each change by its whole hash.")


def _command(records: Sequence[Record]) -> str | None:
    if not records:
        return None
    has_merge = any(len(record.entry.parents) > 1 for record in records)
    options = "-x -m 1" if has_merge else "-x"
    return f"git cherry-pick {options} {' '.join(record.entry.key for record in records)}"
