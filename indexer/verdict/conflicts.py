"""Says what a witness holds against a standing, where the table has outranked it."""

from ..wording import short_name
from .by_code import ByCode
from .by_history import ByHistory
from .precedence import Standing


def conflict_in(standing: Standing, history: ByHistory, code: ByCode, ref: str) -> str | None:
    if standing.has:
        return _against_a_yes(standing, history, ref)
    return _against_a_no(standing, history, code, ref)


def _against_a_yes(standing: Standing, history: ByHistory, ref: str) -> str | None:
    evidence = standing.evidence
    if standing.state == "unaffected" and "files:as-before" in evidence:
        return f"The database calls {ref} not affected, though it has the code that the fix changes."
    if "database:affected" in evidence and standing.reason in ("tag", "changelog"):
        return f"The project calls it fixed in {history.said_by_project()}, and the database calls {ref} affected."
    if "database:affected" in evidence:
        return f"The database calls {ref} affected. It may not know of the fix there."
    if standing.reason == "code" and ("history:reverted" in evidence or "history:partly" in evidence):
        return "History says that it is not in effect here, and the code has it."
    return None


def _against_a_no(standing: Standing, history: ByHistory, code: ByCode, ref: str) -> str | None:
    evidence = standing.evidence
    if code.lacking_form:
        tag = history.tag()
        who = history.subject.said_fixed.get(tag or "", "database")
        said = f"The {who} calls it fixed{f' in {tag}' if tag else ''}"
        return f"{said}, but the code here is as it was before {short_name(code.lacking_form.to_link())}."
    if "project:fixed-later" in evidence:
        return f"The database calls {ref} fixed, and the project says that the fix came in a later release."
    if standing.state in ("reverted", "partly") and history.is_release and history.said_by_database() == "fixed":
        return f"The database calls {ref} fixed, and history says that the fix was taken back."
    return None
