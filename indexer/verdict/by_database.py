"""Holds what history and the code say against the ranges of an advisory database."""

from typing import NamedTuple

from ..types import Reason
from .by_code import ByCode
from .by_history import ByHistory

_NO_TRACE: tuple[Reason, ...] = ("predates", "not-found")  # history shows neither the fix nor a revert of it


class Decision(NamedTuple):
    has: bool
    reason: Reason
    warning: str | None = None


def decide(history: ByHistory, code: ByCode, ref: str) -> Decision:
    """A database knows only releases. Elsewhere the code decides."""
    found = Decision(not history.has, "code") if code.overrules else Decision(history.has, history.reason())
    said = history.said_by_database()
    if said == "before":
        return _before_the_flaw(found, history, code, ref)
    if said == "affected" and history.is_release:
        return _affected(found, history, code, ref)
    if said == "fixed" and history.is_release and not history.has and not found.has:
        return found._replace(warning=f"The database calls {ref} fixed, and history says that the fix was taken back.")
    return found


def _before_the_flaw(found: Decision, history: ByHistory, code: ByCode, ref: str) -> Decision:
    if found.has or found.reason not in _NO_TRACE:
        return found
    if history.is_release and code.state == "as-before":
        warning = f"The database calls {ref} not affected, though it has the code that the fix changes."
        return Decision(True, "not-affected", warning)
    if history.is_release or code.state == "changed":
        return Decision(True, "not-affected")
    return found


def _affected(found: Decision, history: ByHistory, code: ByCode, ref: str) -> Decision:
    if found.has:
        return found._replace(warning=f"The database calls {ref} affected. It may not know of the fix there.")
    if tag := history.said_by_project():
        warning = f"The project calls it fixed in {tag}, and the database calls {ref} affected."
        return Decision(False, "database", warning)
    if code.state != "as-before" and found.reason in _NO_TRACE:
        return Decision(False, "database")
    return found
