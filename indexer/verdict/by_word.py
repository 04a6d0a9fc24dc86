"""What the project has written of an advisory, in a changelog or a tag, and what a database says of it."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from ..model.advisory import Flaw
from ..model.presence import Presences
from ..model.ref_set import RefSet
from ..types import Finding
from .subject import Subject

_Findings = Mapping[Finding, RefSet]
# They take a step for each release, and are the same for every version. So each advisory's are worked out once.
_known: WeakKeyDictionary[Presences, dict[frozenset[str], _Findings]] = WeakKeyDictionary()


def by_word(presences: Presences, subject: Subject) -> _Findings:
    """Gives the refs for which each finding holds. A release that a database does not know is in none of its sets."""
    if not subject.is_advisory:
        return {}
    known, ids = _known.setdefault(presences, {}), frozenset(subject.ids)
    if ids not in known:
        known[ids] = _findings(presences, subject)
    return known[ids]


def _findings(presences: Presences, subject: Subject) -> _Findings:
    parts = [presences.of(part.serial) for part in subject.parts if subject.has_commits]
    # What was said of a release no longer counts where the fix was taken back.
    taken_back = RefSet.union(part.contains - part.in_effect for part in parts)
    by_project = RefSet.union(_fixed_from(presences, tag, subject.flaw) for tag in subject.said_fixed)
    found: dict[Finding, RefSet] = {"project:fixed": by_project - taken_back}
    if flaw := subject.flaw:
        affected = presences.refs(flaw.releases["affected"])
        fixed = RefSet.union(_fixed_from(presences, tag, flaw) for tag in flaw.fixed_in)
        fixed -= presences.refs(flaw.releases["unknown"])
        fixed = (fixed | presences.refs(flaw.releases["fixed"])) - affected - taken_back
        found["database:fixed"] = fixed
        found["database:affected"] = affected
        found["database:before"] = presences.refs(flaw.releases["before"])
        if subject.said_fixed:
            found["project:fixed-later"] = fixed & (_of_named_lines(presences, subject) - by_project)
    return found


def _fixed_from(presences: Presences, tag: str, flaw: Flaw | None) -> RefSet:
    """The refs that contain a fixed release, less those where the database, knowing of it, has the flaw come back."""
    refs = presences.at(tag).contains
    if not (flaw and tag in flaw.releases["fixed"]):
        return refs
    reopened = (name for name in flaw.releases["affected"] if presences.places[name] in refs)
    return refs - RefSet.union(presences.at(name).contains for name in reopened)


def _of_named_lines(presences: Presences, subject: Subject) -> RefSet:
    """The releases of each line for which the project names a fixed release. Of other lines it may just be silent."""
    return RefSet.union(
        series.refs_of_line(release.line)
        for series in presences.series
        for release in series.releases
        if release.name in subject.said_fixed
    )
