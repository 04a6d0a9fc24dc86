"""Lists every known advisory whose fix a version or a folder lacks."""

from collections.abc import Callable, Sequence

from ... import deadline
from ...engines.protocol import ADVISORIES, Snapshot
from ...errors import QueryError
from ...query.refs import every_name, flaws_of, names_of
from ...types import Audit, AuditedAdvisory, Verdict
from ...wording import DEEPEN, counted
from ..certainty import check_joined, check_unmoved, history_warnings
from ..has import refs_meant, verdict
from ..has.by_history import ByHistory
from ..has.files import CUT, Files
from ..lookup import cleaned
from .folder import FolderAudit
from .known import Known, known_advisories


def audit(snapshot: Snapshot, version: str, source: str | None) -> Audit:
    version = cleaned(version)
    refs = refs_meant(snapshot, version)
    source = _one_source(snapshot, list(refs), source, version)
    ref, files = refs[source], Files(snapshot, source)
    warnings = check_unmoved(snapshot, source, version, ref)
    known = known_advisories(snapshot, source)
    found = _audited(
        snapshot, source, ref, known, lambda each: verdict(snapshot, files, each.subject, each.ids[0], version, ref)
    )
    if names_of(snapshot, source).shallow and not found["advisories"]:
        raise QueryError(f"The clone is shallow, and its cut may hide fixes that {ref} lacks. {DEEPEN}")
    found["upgrade"] = _upgrade(snapshot, ref, known, found["advisories"])
    return found | {"warnings": warnings + found["warnings"]}


def audit_folder(snapshot: Snapshot, folder: str, source: str | None) -> Audit:
    source = _one_source(snapshot, list(every_name(snapshot)), source, folder)
    judge, known = FolderAudit(snapshot, source, folder), known_advisories(snapshot, source)
    found = _audited(snapshot, source, folder, known, judge.verdict)
    if not (judge.base or judge.has_seen_a_copy):
        raise QueryError(f"No copy of {source} was found in {folder}.")
    upgrade = judge.base and _upgrade(snapshot, judge.base, known, found["advisories"])
    return found | {"resembles": judge.base, "upgrade": upgrade}


def _one_source(snapshot: Snapshot, options: list[str], chosen: str | None, version: str) -> str:
    options = [name for name in options if name == chosen or not chosen]
    if not options:
        raise QueryError(
            f"{chosen[:100]} is no repository that has {version}." if chosen else "No repository is indexed."
        )
    if len(options) > 1:
        raise QueryError(f"Choose the source to audit {version} as: {', '.join(options)}.")
    return options[0]


def _audited(
    snapshot: Snapshot, source: str, version: str, known: Sequence[Known], ask: Callable[[Known], Verdict]
) -> Audit:
    own, general = [each for each in known if not each.is_a_dependencys], history_warnings(snapshot, source)
    unread = flaws_of(snapshot, source).unread
    found: Audit = {
        "version": version,
        "source": source,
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
        "warnings": [*check_joined(snapshot, source), *general],
    }
    if unread:
        found["warnings"].append(
            f"{counted(len(unread), 'file')} of advisories could not be read, such as {unread[0]}."
        )
    for each in known:
        deadline.check()
        answer = ask(each)
        said = [warning for warning in answer["warnings"] if warning not in general]
        row: AuditedAdvisory = {
            "ids": list(each.ids),
            "summary": each.summary,
            "url": each.url,
            **answer,
            "warnings": said,
        }
        if answer["has"]:
            found["warnings"] += (f"{each.ids[0]}: {warning}" for warning in said if warning != CUT)
        elif each.is_a_dependencys:
            found["dependencies"] += [row] * _is_decided(answer)
        else:
            found["advisories" if _is_decided(answer) else "undecided"].append(row)
    return found


def _is_decided(answer: Verdict) -> bool:
    """Of a no. Where no copy of the fix was found, only the code can rule out one that left no trace."""
    return answer["code"] == "as-before" or answer["reason"] in ("predates", "partly", "reverted", "database")


def _upgrade(snapshot: Snapshot, ref: str, known: Sequence[Known], lacking: Sequence[AuditedAdvisory]) -> str | None:
    """The first later release that has them all."""
    subjects, options = {each.ids[0]: each.subject for each in known}, []
    for each in lacking:
        history = ByHistory(snapshot, subjects[each["ids"][0]], ref)
        names = [release.name for release in history.upgrades(history.mask)]
        # Its own upgrade has passed over the releases whose code lacks the fix.
        options.append(names[names.index(each["upgrade"]) :] if each["upgrade"] in names else names)
    return next((name for first in options[:1] for name in first if all(name in own for own in options)), None)
