"""The words that the terminal and the pages share."""

from collections.abc import Iterable
from typing import NamedTuple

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
    State,
    Story,
    Trial,
    Verdict,
)

DEEPEN = "Deepen it with `git fetch --unshallow --tags`, or in CI set `fetch-depth: 0` or `GIT_DEPTH: 0`."

_HASH_DIGITS = 10
_MOST_WORDS = 8
_EVIDENCE = {
    "trailer": "its message names the commit",
    "reference": "it names the pull request",
    "change-id": "the same Change-Id",
    "patch": "the same patch",
    "contents": "it makes the same edits",
    "advisory": "the same advisory",
    "title": "a matching title",
    "issue": "the same issue or note",
    "lines": "it rewrites the same lines",
}


class Mark(NamedTuple):
    """How a state is shown, wherever it is shown."""

    sign: str
    words: str  # the version follows them
    tone: str  # yes, no or unsure

    def of(self, version: str) -> str:
        return f"{self.sign} {self.words} {version}"


MARKS: dict[State, Mark] = {
    "present": Mark("✓", "in", "yes"),
    "partly": Mark("◐", "partly in", "no"),
    "reverted": Mark("↶", "reverted in", "no"),
    "absent": Mark("✗", "not found in", "no"),
    "unaffected": Mark("○", "does not affect", "yes"),
    "unknown": Mark("?", "not known to be in", "unsure"),
}


def mark_of(link: Link) -> Mark:
    """Where the code has not been seen, a yes says only what history shows."""
    mark = MARKS[link["state"]]
    return mark._replace(words="in the history of") if link["included"] and link["state"] == "unknown" else mark


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    if noun.endswith(("ry", "py")):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def found_count(results: Results) -> str:
    records = counted(results["total"], "matching record")
    if results["changes"] == results["total"]:
        return records
    return f"{counted(results['changes'], 'change')}, in {records}"


def lacks(words: list[str]) -> str:
    if not words:
        return ""
    more = f" and {len(words) - _MOST_WORDS} more" if len(words) > _MOST_WORDS else ""
    return f"It lacks {_first_words(words)}{more}."


def _first_words(words: list[str]) -> str:
    return ", ".join(word[:40] for word in words[:_MOST_WORDS])


def claim(results: Results, version: str | None) -> str:
    """Introduces the first near result, where that is the answer."""
    first = results["near"][0]
    if not results["is_report"]:
        return " ".join(filter(None, ["The closest change.", lacks(first["lacks"]), _way_to_it(results, version)]))
    return " ".join(filter(None, ["This is very likely the fix.", _way_to_it(results, version)]))


def related(results: Results, version: str | None) -> str:
    """Introduces the near results that are not the answer."""
    if not results["is_report"]:
        return "Near results, which do not match every word:"
    if results["best"]:
        return "Other related changes:"
    upgrade = f" The first is in {results['upgrade']}, and not in {version}." if results["upgrade"] else ""
    return f"No change stands out as the fix. These are related.{upgrade}"


def nothing_related() -> str:
    return "No related change was found."


def _way_to_it(results: Results, version: str | None) -> str:
    included = results["near"][0].get("included")
    if results["upgrade"]:
        return f"{version} lacks it: upgrade to {results['upgrade']}."
    if included is None:
        return ""
    return f"{version} has it already." if included else f"{version} lacks it, and no later stable release has it."


def excluded(words: list[str]) -> str:
    shown = _first_words(words)
    return f"Records with {shown} are left out. To search for a word that starts with -, or for NOT, put it in quotes."


def why_likely(change: FunctionChange) -> str:
    if change["touches_line"]:
        return "changes this line"
    return "a fix in this function" if change["is_fix"] else ""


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
    said = "conflicts"
    if tried["conflicts"]:
        said += f" in {_files(tried['conflicts'])}"
    if tried["needs"]:
        needs = (f"{short_name(need)} ({pull(need)})" if need["pr"] else short_name(need) for need in tried["needs"])
        said += f"; applies after {', '.join(needs)}"
    return said


def _files(names: list[str]) -> str:
    return " and ".join(names) if len(names) <= 2 else counted(len(names), "file")


def trial_tone(tried: Trial) -> str:
    """Gives `yes`, `no` or `unsure`, as `verdict_tone` does."""
    if tried["applies"] is None or tried["needs"] or tried["changes_nothing"]:
        return "unsure"
    return "yes" if tried["applies"] else "no"


def pull(link: Link) -> str:
    return f"{link['pr_sign']}{link['pr']}" if link["pr"] else ""


def title(link: Link) -> str:
    """A squashed title ends with its number, which is left out because it is shown beside it."""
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
    total = counted(story["commit_count"], "commit")
    return f"{total}, {others:,} of them in other pull requests" if others > 0 else total


def evidence(copy: CopyLink) -> str:
    if not copy["evidence"]:
        return ""
    said = _EVIDENCE[copy["evidence"]]
    return f"only partly; {said}" if copy["partly"] else said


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
    return f"{found} of {counted(compared, 'line')} in {_files(names)}"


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
    if release := advisory["upgrade"] or next(iter(advisory["shipped_in"]), None):
        return f"fixed in {release}"
    return f"fixed on {advisory['branches'][0]}" if advisory["branches"] else "no fix is known"


def _through(copy: CopyLink | None) -> str:
    return f", through {short_name(copy)} ({evidence(copy)})" if copy and copy["evidence"] else ""


def _named(release: str, others: Iterable[str]) -> str:
    return f"{release} ({also})" if (also := ", ".join(others)) else release
