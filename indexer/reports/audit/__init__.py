"""Lists every known advisory whose fix a version or a folder lacks."""

from collections.abc import Callable, Collection, Sequence

from ... import deadline
from ...errors import QueryError
from ...lookup.references import cleaned
from ...lookup.versions import one_source
from ...store.cached import every_name
from ...store.protocol import ADVISORIES, Snapshot
from ...types import Audit, AuditedAdvisory, Verdict
from ...verdict.by_history import ByHistory
from ...verdict.certainty import check_unmoved
from ...verdict.files import CUT, NOT_COMPARED
from ...verdict.in_ref import refs_meant
from .coverage import blind_spots
from .folder import FolderAudit
from .known import Known, known_advisories
from .ref import RefAudit


def audit(snapshot: Snapshot, version: str, source: str | None, ignore: Collection[str]) -> Audit:
    version = cleaned(version)
    refs = refs_meant(snapshot, version)
    source = one_source(_candidates(refs, source, version), version, option="--source ")
    ref = refs[source]
    unseen = check_unmoved(snapshot, source, version, ref)
    known = known_advisories(snapshot, source)
    unseen += blind_spots(snapshot, source, ref, knows_advisories=any(not each.is_a_dependencys for each in known))

    judge = RefAudit(snapshot, source, ref, version, known)
    found = _audited(snapshot, source, ref, known, judge.verdict, ignore, unseen)
    return found | {"upgrade": _upgrade(snapshot, ref, known, found["advisories"])}


def audit_folder(snapshot: Snapshot, folder: str, source: str | None, ignore: Collection[str]) -> Audit:
    source = one_source(_candidates(every_name(snapshot), source, folder), folder, option="--source ")
    judge = FolderAudit(snapshot, source, folder)
    known = known_advisories(snapshot, source)
    knows_advisories = any(not each.is_a_dependencys for each in known)
    unseen = blind_spots(snapshot, source, judge.base, knows_advisories=knows_advisories)
    found = _audited(snapshot, source, folder, known, judge.verdict, ignore, unseen)
    if not (judge.base or judge.has_seen_a_copy):
        raise QueryError(f"No copy of {source} was found in {folder}.")
    upgrade = judge.base and _upgrade(snapshot, judge.base, known, found["advisories"])
    return found | {"resembles": judge.base, "upgrade": upgrade}


def _candidates(repositories: Collection[str], chosen: str | None, version: str) -> Collection[str]:
    if chosen and chosen not in repositories:
        raise QueryError(f"{chosen[:100]} is no repository that has {version}.")
    if not repositories:
        raise QueryError("No repository is indexed.")
    return [chosen] if chosen else repositories


def _audited(
    snapshot: Snapshot,
    source: str,
    version: str,
    known: Sequence[Known],
    ask: Callable[[Known], Verdict | None],
    ignore: Collection[str],
    unseen: Sequence[str],
) -> Audit:
    own = [each for each in known if not each.is_a_dependencys]
    ignored, unknown_ids = _chosen(known, ignore)
    found: Audit = {
        "version": version,
        "source": source,
        "all_clear": False,
        "checked": len(own),
        "known_from": {
            name: sum(name in each.known_from for each in own) for name in ("history", "changelog", "database")
        },
        "databases": [name for name, info in sorted(snapshot.sources.items()) if info.kind == ADVISORIES],
        "resembles": None,
        "upgrade": None,
        "advisories": [],
        "undecided": [],
        "dependencies": [],
        "ignored": ignored,
        "warnings": [
            *unseen,
            *(f"{name} is no known advisory of {source}, so nothing was left out." for name in unknown_ids),
        ],
    }
    for each in known:
        deadline.check()
        if each.ids[0] not in ignored and (answer := ask(each)):
            _file_under(found, each, answer)
    found["all_clear"] = not (unseen or found["advisories"] or found["undecided"])
    return found


def _chosen(known: Sequence[Known], ids: Collection[str]) -> tuple[list[str], list[str]]:
    """Gives the first id of each advisory that these ids name, and the ids that name none."""
    first_ids = {name.upper(): each.ids[0] for each in known for name in each.ids}
    typed = list(dict.fromkeys(map(cleaned, ids)))
    named = dict.fromkeys(first_ids[name.upper()] for name in typed if name.upper() in first_ids)
    return list(named), [name[:100] for name in typed if name.upper() not in first_ids]


def _file_under(found: Audit, advisory: Known, answer: Verdict) -> None:
    """Adds the advisory to the list that it belongs in. One whose fix is there leaves only its warnings."""
    warnings = [warning for warning in answer["warnings"] if warning not in found["warnings"]]
    row: AuditedAdvisory = {
        "ids": list(advisory.ids),
        "summary": advisory.summary,
        "url": advisory.url,
        **answer,
        "warnings": warnings,
    }
    if advisory.is_a_dependencys:
        if not answer["has"] and answer["state"] != "unknown":
            found["dependencies"].append(row)
    elif NOT_COMPARED in warnings and answer["has"]:
        found["undecided"].append(row)
    elif answer["has"]:
        found["warnings"] += (f"{advisory.ids[0]}: {warning}" for warning in warnings if warning != CUT)
    elif answer["state"] != "unknown":
        found["advisories"].append(row)
    else:
        found["undecided"].append(row)


def _upgrade(snapshot: Snapshot, ref: str, known: Sequence[Known], lacking: Sequence[AuditedAdvisory]) -> str | None:
    """The first later release that has them all."""
    subjects = {each.ids[0]: each.subject for each in known}
    options = []
    for each in lacking:
        history = ByHistory(snapshot, subjects[each["ids"][0]], ref)
        names = [release.name for release in history.upgrades(history.having)]
        # Its own upgrade has passed over the releases whose code lacks the fix.
        options.append(names[names.index(each["upgrade"]) :] if each["upgrade"] in names else names)
    if not options:
        return None
    shared = set(options[0]).intersection(*options)
    return next((name for name in options[0] if name in shared), None)
