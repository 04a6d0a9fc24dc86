"""The marks of states, and the short phrases of searches, stories and picks."""

from collections.abc import Iterable
from typing import NamedTuple

from ..types import (
    CopyLink,
    FunctionChange,
    Line,
    Link,
    Missing,
    Results,
    State,
    Story,
    Trial,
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


def excluded(words: list[str], *, with_advice: bool = True) -> str:
    said = f"Records with {_first_words(words)} are left out."
    return f"{said} To search for a word that starts with -, or for NOT, put it in quotes." if with_advice else said


def why_likely(change: FunctionChange) -> str:
    if change["touches_line"]:
        return "changes this line"
    return "a fix in this function" if change["is_fix"] else ""


def missing_count(result: Missing, *, fold: bool) -> str:
    if result["query_finds_nothing"]:
        return f"Nothing in {result['source']} matches this query, on any branch"
    if not result["total"]:
        return f"{result['branch']} lacks no {'matching ' if result['query'] else ''}change of {result['main']}"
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
        said += f" in {file_names(tried['conflicts'])}"
    if tried["needs"]:
        needs = (f"{short_name(need)} ({pull(need)})" if need["pr"] else short_name(need) for need in tried["needs"])
        said += f"; applies after {', '.join(needs)}"
    return said


def file_names(names: list[str]) -> str:
    """Names one or two, and counts more."""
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


def name_beside(link: Link, own: Link) -> str:
    """A backport may keep its original's number, which would then seem to name the original."""
    return short_name(link) if pull(link) == pull(own) else name(link)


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
            return f"pre-release {release}" if release else "in no release of this line yet"
        case "partly":
            return f"partly, from {release}" if release else "partly"
        case "reverted":
            return f"reverted; was in {release}" if release else "reverted, never shipped"


def _named(release: str, others: Iterable[str]) -> str:
    return f"{release} ({also})" if (also := ", ".join(others)) else release
