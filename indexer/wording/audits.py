"""The sentences of `audit`."""

from ..types import Audit, AuditedAdvisory
from .phrases import counted


def audit_verdict(audit: Audit) -> str:
    sentences = [_audit_finding(audit)]
    if audit["undecided"]:
        sentences.append(f"{len(audit['undecided']):,} could not be decided.")
    if audit["upgrade"]:
        sentences.append(f"{audit['upgrade']} has {'them all' if audit['advisories'][1:] else 'it'}.")
    if audit["ignored"]:
        sentences.append(f"Left out, as you asked: {', '.join(audit['ignored'])}.")
    if not (audit["all_clear"] or audit["advisories"]):
        sentences.append("This is no all-clear.")
    return " ".join(sentences)


def _audit_finding(audit: Audit) -> str:
    lacking = len(audit["advisories"])
    known = counted(audit["checked"], "known advisory")
    version = audit["version"]
    if lacking:
        return f"{version} lacks the {'fixes' if lacking > 1 else 'fix'} of {lacking:,} of {known}."
    if audit["checked"]:
        return f"Of {known}, no fix was found lacking in {version}."
    if audit["all_clear"]:
        return f"No advisory of {audit['source']} is known."
    return f"No advisory of {audit['source']} is known, so nothing can be said of {version}."


def audit_tone(audit: Audit) -> str:
    """Gives `yes`, `no` or `unsure`, as `verdict_tone` does."""
    if audit["advisories"]:
        return "no"
    return "yes" if audit["all_clear"] else "unsure"


def audit_basis(audit: Audit) -> str:
    """What the audit had to go by."""
    counts = audit["known_from"]
    databases = f"and the databases ({', '.join(audit['databases'])}) {counts['database']:,}."
    if not audit["databases"]:
        databases = "and no advisory database is indexed. Most advisories are known only to a database."
    copy = f" Most of its files are those of {audit['resembles']}." if audit["resembles"] else ""
    return f"Commit messages name {counts['history']:,}, changelogs {counts['changelog']:,}, {databases}{copy}"


def remedy(advisory: AuditedAdvisory) -> str:
    """Where its fix is to be had."""
    if advisory["state"] == "reverted" and not (advisory["upgrade"] or advisory["branches"]):
        return "no later fix is known"
    if release := advisory["upgrade"] or next(iter(advisory["shipped_in"]), None):
        return f"fixed in {release}"
    return f"fixed on {advisory['branches'][0]}" if advisory["branches"] else "no fix is known"
