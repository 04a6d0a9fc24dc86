"""Holds what history and the code say against the ranges of an advisory database."""

from typing import NamedTuple

from ..types import Reason
from .by_code import ByCode
from .by_history import ByHistory


class Decision(NamedTuple):
    has: bool
    reason: Reason
    warning: str | None = None


def decide(history: ByHistory, code: ByCode, ref: str) -> Decision:
    """A database knows only releases. Elsewhere the code decides."""
    has, said = history.has != code.overrules, history.said_by_database()
    found = Decision(has, "code" if code.overrules else history.reason())
    if said == "before" and not has and found.reason in ("predates", "not-found"):
        if history.is_release and code.state == "as-before":
            warning = f"The database calls {ref} not affected, though it has the code that the fix changes."
            return Decision(True, "not-affected", warning)
        return Decision(True, "not-affected") if history.is_release or code.state == "changed" else found
    if not history.is_release:
        return found
    if said == "affected" and has:
        return found._replace(warning=f"The database calls {ref} affected. It may not know of the fix there.")
    if said == "affected" and (tag := history.said_by_project()):
        return Decision(
            False, "database", f"The project calls it fixed in {tag}, and the database calls {ref} affected."
        )
    if said == "affected" and code.state != "as-before" and found.reason in ("predates", "not-found"):
        return Decision(False, "database")
    if said == "fixed" and not history.has and not has:
        return found._replace(warning=f"The database calls {ref} fixed, and history says that the fix was taken back.")
    return found
