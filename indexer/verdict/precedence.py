"""The one table of precedence. Each witness says what it finds, and the first row whose findings are all there decides.

docs/changes.md has the same table in words.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..model.ref_set import RefSet
from ..types import Finding, Reason, Ruling, State


class Row(NamedTuple):
    findings: tuple[Finding, ...]
    state: State
    reason: Reason


TABLE = (
    Row(("history:cut",), "unknown", "undecided"),
    Row(("files:undone",), "reverted", "code"),
    Row(("history:present", "files:unreadable"), "unknown", "undecided"),
    Row(("history:present", "history:copied"), "present", "code"),
    Row(("history:present",), "present", "present"),
    # A line may have mended the flaw in another way, so code that reads as before only casts doubt on the project.
    Row(("project:fixed", "files:as-before"), "unknown", "undecided"),
    Row(("project:fixed", "files:unreadable"), "unknown", "undecided"),
    Row(("project:fixed",), "present", "changelog"),
    Row(("database:fixed", "files:as-before"), "absent", "code"),
    Row(("project:fixed-later", "files:exact"), "present", "code"),
    Row(("project:fixed-later",), "absent", "predates"),
    Row(("database:fixed", "files:unreadable"), "unknown", "undecided"),
    Row(("database:fixed",), "present", "database"),
    Row(("files:exact",), "present", "code"),
    Row(("history:partly",), "partly", "partly"),
    Row(("history:undone",), "reverted", "code"),
    Row(("history:reverted",), "reverted", "reverted"),
    Row(("files:holds",), "present", "code"),
    Row(("database:before",), "unaffected", "not-affected"),
    Row(("database:forked-before", "files:changed"), "unaffected", "not-affected"),
    Row(("files:as-before", "history:predates"), "absent", "predates"),
    Row(("files:as-before",), "absent", "not-found"),
    Row(("database:affected",), "absent", "database"),
    Row(("history:predates",), "absent", "predates"),
    Row(("files:unreadable",), "unknown", "undecided"),
    Row(("history:uncopied",), "absent", "not-found"),
    Row((), "unknown", "not-found"),
)


class Standing(NamedTuple):
    """How a change stands in a version."""

    state: State
    reason: Reason
    evidence: tuple[Finding, ...]
    conflict: str | None = None  # what a witness that was outranked says

    @property
    def has(self) -> bool:
        return self.state in ("present", "unaffected")

    def to_json(self) -> Ruling:
        return {
            "has": self.has,
            "state": self.state,
            "reason": self.reason,
            "evidence": list(self.evidence),
            "conflict": self.conflict,
        }


def decide(evidence: Collection[Finding]) -> Standing:
    row = next(row for row in TABLE if all(finding in evidence for finding in row.findings))
    return Standing(row.state, row.reason, tuple(evidence))


def refs_where_present(evidence: Mapping[Finding, RefSet]) -> RefSet:
    """Decides for all refs at once. `evidence` has the refs for which each finding holds."""
    undecided = RefSet.union(evidence.values())
    present = RefSet()
    for row in (row for row in TABLE if evidence.keys() >= set(row.findings)):
        meeting = undecided
        for finding in row.findings:
            meeting &= evidence[finding]
        if row.state == "present":
            present |= meeting
        undecided -= meeting
    return present
