"""The sentences of `has`."""

from ..types import ComparedFile, CopyLink, Verdict
from .phrases import MARKS, counted, evidence, file_names, name, short_name


def verdict(answer: Verdict) -> str:
    """The answer of `has`, in a sentence or two."""
    sentence = _decision(answer)
    if answer["reason"] == "code":
        return sentence
    if not (answer["has"] and answer["is_branch"]) or answer["reason"] == "not-affected":
        return sentence
    since = answer["since"]
    return f"{sentence} {f'Its releases have it from {since} on.' if since else 'No stable release of it does yet.'}"


def verdict_tone(answer: Verdict) -> str:
    """`yes`, `no`, or `unsure` where there is more to read."""
    return "unsure" if answer["has"] and answer["warnings"] else MARKS[answer["state"]].tone


def verdict_mark(answer: Verdict) -> str:
    return MARKS[answer["state"]].of(answer["version"])


def _decision(answer: Verdict) -> str:
    version = f"the branch {answer['version']}" if answer["is_branch"] else answer["version"]
    subject = f"The branch {answer['version']}" if answer["is_branch"] else version
    match answer["reason"]:
        case "present":
            return f"Yes. {subject} has it{_through(answer['via'])}."
        case "code" if answer["copies"]:
            return _by_copies(answer, version)
        case "code":
            return _by_code(answer, version, subject)
        case "tag" | "changelog" | "database" | "not-affected":
            return _by_report(answer, version)
        case "partly" | "reverted" | "predates" | "undecided" | "not-found":
            return _short_of_yes(answer, version, subject)


def _short_of_yes(answer: Verdict, version: str, subject: str) -> str:
    via, revert = answer["via"], answer["reverted_by"]
    if answer["reason"] == "partly":
        through = f", through {short_name(via)}" if via else ""
        return f"No. {subject} has only a part of it{through}."
    if answer["reason"] == "reverted":
        by = f", by {name(revert)}" if revert else ""
        return f"No. It was reverted in {version}{by}."
    if answer["reason"] == "predates":
        return f"No. {version} was released before the change reached its line."
    if answer["reason"] == "undecided":
        remark = " Its history has the change." if via else ""
        return f"Cannot tell whether {version} has it.{remark}"
    if answer["code"] == "as-before":
        return f"No. The code of {version} is as it was before the change, and no backport was found."
    return f"No backport to {version} was found. One that left no trace in the history would be missed."


def _by_report(answer: Verdict, version: str) -> str:
    """Words a verdict that rests on what someone has said of an advisory."""
    if answer["reason"] == "tag":
        return f"Yes, by the message of the tag {answer['named_by_tag']}. No commit there names the advisory."
    if answer["reason"] == "changelog":
        return f"Yes, by the changelog, which lists it as fixed in {answer['said_fixed_in']}."
    if answer["reason"] == "not-affected":
        return f"Not affected. By the advisory database, {version} is from before the flaw."
    if answer["has"]:
        return f"Yes, by the advisory database, which calls it fixed in {answer['said_fixed_in'] or version}."
    return f"No. The advisory database calls {version} affected."


def _by_copies(answer: Verdict, version: str) -> str:
    """Words the verdict on a folder, which can hold several copies of a project."""
    count = len(answer["copies"])
    lacking = sum(copy["code"] != "holds" for copy in answer["copies"])
    if count > 1 and lacking:
        return f"No. It is not in {lacking} of the {count} copies in {version}."
    if count > 1:
        return f"Yes. All {count} copies in {version} have it."
    if lacking:
        return f"No. The code in {version} is as it was before the change."
    return f"Yes. The code in {version} has it."


def _by_code(answer: Verdict, version: str, subject: str) -> str:
    if answer["has"] and answer["code"] != "holds":
        return f"Yes. {subject} has it{_through(answer['via'])}."
    if answer["has"]:
        return (
            f"Yes. The code of {version} has it ({_lines_found(answer['compared'])}), though no commit there names it."
        )
    if not answer["via"]:
        return f"No. The code of {version} is as it was before the fix."
    if answer["code"] != "as-before" and answer["reverted_by"]:
        return f"No. {subject} contains the commit, but {short_name(answer['reverted_by'])} undid it."
    undoer = f": {short_name(answer['reverted_by'])} undid it" if answer["reverted_by"] else ""
    return f"No. {subject} contains the commit, but its code is as it was before{undoer}."


def _lines_found(files: list[ComparedFile]) -> str:
    names = [(file["found_at"] or file["path"]).rpartition("/")[2] for file in files]
    found = sum(file["found"] for file in files)
    compared = sum(file["of"] for file in files)
    return f"{found} of {counted(compared, 'line')} in {file_names(names)}"


def _of_the_code(answer: Verdict) -> list[str]:
    states = {"holds": "has it", "as-before": "is as before", "changed": "cannot be told"}
    said = [f"{copy['folder']} {states[copy['code']]}: {_lines_found(copy['compared'])}." for copy in answer["copies"]]
    if answer["code"] == "holds" and answer["has"]:
        if not answer["compared"]:
            said.append("Its files are just as the change left them.")
        elif answer["reason"] != "code":
            said.append(f"Its code agrees: {_lines_found(answer['compared'])}.")
    elif answer["code"] == "changed" and answer["reason"] not in ("not-affected", "undecided"):
        said.append(_why_code_cannot_tell(answer))
    return said


def _why_code_cannot_tell(answer: Verdict) -> str:
    if not any(file["found_at"] for file in answer["compared"]):
        return "It has none of the files that the change edits, so the code cannot tell."
    how = "has changed since" if answer["has"] else "is neither as before the change nor as after it"
    return f"Its code {how} ({_lines_found(answer['compared'])}), so the code cannot tell."


def alternatives(answer: Verdict) -> list[str]:
    """What the code shows, where else the change is, and where it is not."""
    said = _of_the_code(answer)
    upgrade = answer["upgrade"]
    if upgrade:
        said.append(f"Smallest upgrade: {upgrade}{_through(answer['upgrade_via'])}.")
    elif not (answer["has"] or answer["copies"] or answer["reason"] == "undecided"):
        branches = f" It is on {', '.join(answer['branches'])}." if answer["branches"] else ""
        said.append(f"No later stable release has it.{branches}")
    if others := [release for release in answer["shipped_in"] if release != upgrade]:
        said.append(f"{'Other lines' if upgrade else 'Shipped in'}: {', '.join(others)}.")
    if answer["lines_without"]:
        said.append(f"Not found on: {', '.join(answer['lines_without'])}.")
    return said


def _through(copy: CopyLink | None) -> str:
    return f", through {short_name(copy)} ({evidence(copy)})" if copy and copy["evidence"] else ""
