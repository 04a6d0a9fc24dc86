"""The words that the terminal and the pages share."""

from collections.abc import Iterable

from .types import (
    Audit,
    AuditedAdvisory,
    ComparedFile,
    CopyLink,
    FunctionChange,
    Line,
    Link,
    Missing,
    Results,
    Story,
    Trial,
    Verdict,
)

DEEPEN = "Deepen it with `git fetch --unshallow --tags`, or in CI set `fetch-depth: 0` or `GIT_DEPTH: 0`."

_HASH_DIGITS = 10
_EVIDENCE = {
    "trailer": "its message names the commit",
    "reference": "it names the pull request",
    "change-id": "the same Change-Id",
    "patch": "the same patch",
    "contents": "it makes the same edits",
    "advisory": "the same advisory",
    "title": "a matching title",
}


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith(("ry", "py")) else f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def found_count(results: Results) -> str:
    records = counted(results["total"], "matching record")
    return (
        records if results["changes"] == results["total"] else f"{counted(results['changes'], 'change')}, in {records}"
    )


def lacks(words: list[str]) -> str:
    shown = ", ".join(word[:40] for word in words[:8])
    return f"It lacks {shown}{f' and {len(words) - 8} more' * (len(words) > 8)}." if words else ""


def excluded(words: list[str]) -> str:
    shown = ", ".join(word[:40] for word in words[:8])
    return f"Records with {shown} are left out. To search for a word that starts with -, or for NOT, put it in quotes."


def why_likely(change: FunctionChange) -> str:
    return "changes this line" if change["touches_line"] else "a fix in this function" * change["is_fix"]


def missing_count(result: Missing, *, fold: bool) -> str:
    if result["query_finds_nothing"]:
        return f"Nothing in {result['source']} matches this query, on any branch"
    total = counted(result["total"], "change" if fold else "commit")
    return f"{total} of {result['main']} not found in {result['branch']}"


def trial(tried: Trial) -> str:
    """What became of a cherry-pick. It is empty where none was asked for."""
    if "applies" not in tried:
        return ""
    if tried["applies"] is None:
        return "could not be tried"
    if tried["applies"]:
        return "changes nothing: the branch has this code" if tried["changes_nothing"] else "applies"
    paths = tried["conflicts"]
    where = f" in {' and '.join(paths) if len(paths) <= 2 else counted(len(paths), 'file')}" * bool(paths)
    needs = ", ".join(short_name(need) + f" ({pull(need)})" * bool(need["pr"]) for need in tried["needs"])
    return f"conflicts{where}" + f"; applies after {needs}" * bool(needs)


def trial_tone(tried: Trial) -> str:
    """As `verdict_tone`."""
    if tried["applies"] is None or tried["needs"] or tried["changes_nothing"]:
        return "unsure"
    return "yes" if tried["applies"] else "no"


def pull(link: Link) -> str:
    return f"{link['pr_sign']}{link['pr']}" if link["pr"] else ""


def title(link: Link) -> str:
    """For beside its number, which a squashed title ends with."""
    return link["title"].removesuffix(f" ({pull(link)})")


def short_name(link: Link) -> str:
    """What `show` takes to find it again."""
    commit = link["hash"] or link["upstream"]
    return commit[:_HASH_DIGITS] if commit else link["id"]


def name(link: Link) -> str:
    return pull(link) or short_name(link)


def shipped_in(link: Link) -> str:
    """Empty if it is in no stable release."""
    return ", ".join(_named(release, link["also_named"].get(release, ())) for release in link["shipped_in"])


def not_shipped(link: Link) -> str:
    """What there is to say of a change that is in no stable release. It is empty where nothing is known."""
    if link["first_stable"]:
        return "never shipped" if "reverted" in link["flags"] else "never shipped whole"
    return f"pre-release {link['first_release']}" if link["first_release"] and "reverted" not in link["flags"] else ""


def commits(story: Story) -> str:
    others = story["commit_count"] - len(story["commits"])
    return counted(story["commit_count"], "commit") + (f", {others:,} of them in other pull requests" * (others > 0))


def evidence(copy: CopyLink) -> str:
    return ("only partly; " * copy["partly"]) + _EVIDENCE[copy["evidence"]] if copy["evidence"] else ""


def line_state(line: Line) -> str:
    release = _named(line["release"], line["also_named"]) if line["release"] else ""
    match line["state"]:
        case "shipped":
            return release
        case "unreleased":
            return f"pre-release {release}" if release else "in no release yet"
        case "partly":
            return f"partly, from {release}" if release else "partly"
        case "reverted":
            return f"reverted; was in {release}" if release else "reverted, never shipped"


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
    is_guess = answer["reason"] == "not-found" and answer["code"] != "as-before"
    if is_guess or answer["reason"] == "undecided" or (answer["has"] and answer["warnings"]):
        return "unsure"
    return "yes" if answer["has"] else "no"


def _decision(answer: Verdict) -> str:
    via, revert = answer["via"], answer["reverted_by"]
    version = f"the branch {answer['version']}" if answer["is_branch"] else answer["version"]
    subject = f"The branch {answer['version']}" if answer["is_branch"] else version
    match answer["reason"]:
        case "present":
            return f"Yes. {subject} has it{f', through {_copy(via)}' if via and via['evidence'] else ''}."
        case "code":
            return _by_code(answer, version, subject)
        case "tag":
            return f"Yes, by the message of the tag {answer['named_by_tag']}. No commit there names the advisory."
        case "changelog":
            return f"Yes, by the changelog, which lists it as fixed in {answer['said_fixed_in']}."
        case "database" if answer["has"]:
            return f"Yes, by the advisory database, which calls it fixed in {answer['said_fixed_in'] or version}."
        case "database":
            return f"No. The advisory database calls {version} affected."
        case "not-affected":
            return f"Not affected. By the advisory database, {version} is from before the flaw."
        case "partly":
            return f"No. {subject} has only a part of it{f', through {short_name(via)}' if via else ''}."
        case "reverted":
            return f"No. It was reverted in {version}{f', by {name(revert)}' if revert else ''}."
        case "predates":
            return f"No. {version} was released before the change reached its line."
        case "undecided":
            return f"Cannot tell whether {version} has it.{' Its history has the change.' if via else ''}"
        case "not-found" if answer["code"] == "as-before":
            return f"No. The code of {version} is as it was before the change, and no backport was found."
        case "not-found":
            return f"No backport to {version} was found. One that left no trace in the history would be missed."


def _by_code(answer: Verdict, version: str, subject: str) -> str:
    if answer["copies"]:
        lacking = sum(copy["code"] != "holds" for copy in answer["copies"])
        if len(answer["copies"]) > 1:
            share = f"{lacking} of the" if lacking else "All"
            copies = f"{share} {len(answer['copies'])} copies in {version}"
            return f"No. It is not in {copies}." if lacking else f"Yes. {copies} have it."
        return (
            f"No. The code in {version} is as it was before the change."
            if lacking
            else f"Yes. The code in {version} has it."
        )
    if answer["has"]:
        return (
            f"Yes. The code of {version} has it ({_lines_found(answer['compared'])}), though no commit there names it."
        )
    if not answer["via"]:
        return f"No. The code of {version} is as it was before the fix."
    undoer = f": {short_name(answer['reverted_by'])} undid it" if answer["reverted_by"] else ""
    return f"No. {subject} contains the commit, but its code is as it was before{undoer}."


def _lines_found(files: list[ComparedFile]) -> str:
    names = [(file["found_at"] or file["path"]).rpartition("/")[2] for file in files]
    where = " and ".join(names) if len(names) <= 2 else counted(len(names), "file")
    return f"{sum(file['found'] for file in files)} of {counted(sum(file['of'] for file in files), 'line')} in {where}"


def _of_the_code(answer: Verdict) -> list[str]:
    states = {"holds": "has it", "as-before": "is as before", "changed": "cannot be told"}
    said = [f"{copy['folder']} {states[copy['code']]}: {_lines_found(copy['compared'])}." for copy in answer["copies"]]
    if answer["has"] and answer["code"] == "holds" and not answer["compared"]:
        said.append("Its files are just as the change left them.")
    elif answer["has"] and answer["reason"] != "code" and answer["code"] == "holds":
        said.append(f"Its code agrees: {_lines_found(answer['compared'])}.")
    elif answer["reason"] in ("not-affected", "undecided"):
        return said
    elif answer["code"] == "changed" and not any(file["found_at"] for file in answer["compared"]):
        said.append("It has none of the files that the change edits, so the code cannot tell.")
    elif answer["code"] == "changed":
        how = "has changed since" if answer["has"] else "is neither as before the change nor as after it"
        said.append(f"Its code {how} ({_lines_found(answer['compared'])}), so the code cannot tell.")
    return said


def alternatives(answer: Verdict) -> list[str]:
    """What the code shows, where else the change is, and where it is not."""
    upgrade, via, said = answer["upgrade"], answer["upgrade_via"], _of_the_code(answer)
    if upgrade:
        said.append(f"Smallest upgrade: {upgrade}{f', through {_copy(via)}' if via and via['evidence'] else ''}.")
    elif not (answer["has"] or answer["copies"] or answer["reason"] == "undecided"):
        branches = f" It is on {', '.join(answer['branches'])}." if answer["branches"] else ""
        said.append(f"No later stable release has it.{branches}")
    if others := [release for release in answer["shipped_in"] if release != upgrade]:
        said.append(f"{'Other lines' if upgrade else 'Shipped in'}: {', '.join(others)}.")
    if answer["lines_without"]:
        said.append(f"Not found on: {', '.join(answer['lines_without'])}.")
    return said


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
    lacking, known, version = len(audit["advisories"]), counted(audit["checked"], "known advisory"), audit["version"]
    if lacking:
        return f"{version} lacks the {'fixes' if lacking > 1 else 'fix'} of {lacking:,} of {known}."
    if audit["checked"]:
        return f"Of {known}, no fix was found lacking in {version}."
    if audit["all_clear"]:
        return f"No advisory of {audit['source']} is known."
    return f"No advisory of {audit['source']} is known, so nothing can be said of {version}."


def audit_tone(audit: Audit) -> str:
    """As `verdict_tone`."""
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
    if release := advisory["upgrade"] or next(iter(advisory["shipped_in"]), None):
        return f"fixed in {release}"
    return f"fixed on {advisory['branches'][0]}" if advisory["branches"] else "no fix is known"


def _copy(copy: CopyLink) -> str:
    return f"{short_name(copy)} ({evidence(copy)})" if copy["evidence"] else short_name(copy)


def _named(release: str, others: Iterable[str]) -> str:
    return f"{release} ({also})" if (also := ", ".join(others)) else release
