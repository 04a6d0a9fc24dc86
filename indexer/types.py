"""The shape of every answer. At run time each is a plain dict, and the OpenAPI schemas are made from these."""

from collections.abc import Callable
from typing import Annotated, Literal, NotRequired, TypedDict

# A server says this in each answer. Raise it when `--server` needs a parameter that an older one would ignore.
API_LEVEL = 1
API_LEVEL_HEADER = "Commitdex-Api-Level"

Background = Literal["detached", "attached"]
# It gets a source's name, the stage, the records done, and their total.
Progress = Callable[[str, str, int, int | None], None]
Warn = Callable[[str], None]
Spans = Annotated[list[list[int]], "Pairs of start and end, in Unicode code points."]
State = Literal["present", "partly", "reverted", "absent", "unaffected", "unknown"]


class Urls(TypedDict):
    commit: str | None
    upstream: str | None
    pr: str | None
    project: str | None
    fixes: dict[str, str]


class Link(TypedDict):
    id: Annotated[str, "Stable, and accepted as a reference."]
    source: str
    hash: Annotated[str | None, "Null in a log of bodies, in published notes, and for an entry that has no change."]
    upstream: Annotated[str | None, "The hash of the commit that this one mirrors, or that a published note names."]
    pr: int | None
    pr_sign: Annotated[str, "What its forge writes before that number: # or !."]
    title: Annotated[str, "The pull request's title for a merge, else the first line."]
    date: Annotated[str | None, "The commit date in ISO 8601, in UTC. A saved log may have only the author's."]
    first_release: Annotated[str | None, "The earliest release that contains this commit."]
    first_stable: Annotated[str | None, "The earliest such release that is no pre-release."]
    shipped_in: Annotated[list[str], "The first stable release of each line in which the change is in effect."]
    also_named: Annotated[dict[str, list[str]], "For each of these releases that has other names, those."]
    flags: Annotated[list[str], "The values of is: that it matches."]
    urls: Annotated[Urls, "On the forge. Those in fixes are by issue."]
    included: NotRequired[Annotated[bool, "In a search with a version, whether it is in effect there."]]
    state: NotRequired[Annotated[State, "With `included`. It is unknown where only history has been asked."]]


class Record(Link):
    body: Annotated[str, "The text without boilerplate."]
    message: Annotated[str, "The message as it was read."]
    local_date: Annotated[str | None, "The moment of date, with the committer's own offset."]
    release_note: Annotated[str | None, "Null for every way of saying that there is none."]
    note_from: Annotated[
        str | None, '"message", the path of a fragment or a changelog, or the source that published the note.'
    ]
    action_required: bool
    sigs: Annotated[list[str], "Like kinds and areas, the lower-case names that a message or a note declares."]
    published_sigs: Annotated[list[str], "Those of sigs that only published notes or a changelog declare."]
    inferred_sigs: Annotated[list[str], "From the OWNERS files above the changed paths."]
    kinds: list[str]
    areas: list[str]
    cherry_pick_of: Annotated[list[int], "The pull requests that it backports."]
    fixes: Annotated[list[str], 'The issues that it closes, as "#12" or "owner/repo#12".']
    advisories: Annotated[list[str], "The ids of the advisories that it names, or that a database says it fixes."]
    advisory_summary: Annotated[str | None, "What a database says of the flaws that it fixes."]
    author: Annotated[str | None, "As .mailmap names them."]
    person: Annotated[
        str | None,
        "Who wrote it, as .mailmap names them, or else under their commonest name. For a merge, who wrote its commits.",
    ]
    handle: Annotated[str | None, "The account that the pull request came from."]


class Highlights(TypedDict):
    snippet: Spans
    title: Spans
    release_note: Spans


SnippetField = Literal["title", "body", "release_note", "advisory_summary", "code", "folded"]


class Passage(TypedDict):
    snippet: str
    snippet_field: Annotated[SnippetField, "With folded, it is another record's text."]
    snippet_from: Annotated[str, "The id of the record that the snippet is from."]
    snippet_path: Annotated[str | None, "For a snippet of code, its file."]
    highlights: Highlights


class OnRequest(TypedDict):
    folded: NotRequired[Annotated[list[Link], "Links to the records in `also`, where they were asked for."]]
    signals: NotRequired[
        Annotated[dict[str, float], "The parts of the score, on request and for a report. Names may change."]
    ]


class ChangedLine(TypedDict):
    path: str
    added: Annotated[bool, "Else it was removed."]
    text: str
    highlights: Spans


class Hit(Record, Passage, OnRequest):
    score: Annotated[float, "Of the change's best match. It can be compared within one search only."]
    also: Annotated[list[str], "The ids of the matching records that are folded into this one."]
    lacks: Annotated[list[str], "For a near result, the query's words that it does not have."]
    changed_lines: Annotated[list[ChangedLine], "The first 20 that diff:, added: or removed: found."]
    changed_line_count: int


class LineChange(Link):
    removed: Annotated[bool, "Whether it took the text out, and did not put it back."]


class Printed(TypedDict):
    text: Annotated[str, "The string in the code."]
    path: Annotated[str, "Where the version has it; else where it was added."]
    present: Annotated[bool | None, "Whether the version's files have it, or else the main line's. Null if unread."]
    share: Annotated[float, "How much of the query's letters it explains, from 0 to 1."]
    added: Annotated[Link, "The earliest commit that added the text."]
    changed: Annotated[list[LineChange], "The later changes to lines that hold it, oldest first."]


class FunctionChange(Link):
    touches_line: Annotated[bool, "Whether it was seen to edit the frame's line, or within two lines of it."]
    is_fix: Annotated[bool, "Whether it calls itself a fix."]


class Frame(TypedDict):
    source: str
    version: Annotated[str | None, "What it was held against: the version given, or else the one in the trace's paths."]
    path: Annotated[str, "In the repository."]
    function: str | None
    line: int
    text: Annotated[str | None, "The line, as the version has it."]
    last_changed: Annotated[Link | None, "The version's last commit that added this line. Null with no version."]
    later: Annotated[list[FunctionChange], "All changes of the function that the version lacks, likeliest first."]


Best = Literal["hits", "near", "code", "frames"]


class Results(TypedDict):
    query: str
    is_report: Annotated[bool, "Whether the query is a bug report. It then has related changes in `near`, and no hits."]
    total: Annotated[int, "The matching records, counted before folding."]
    changes: Annotated[int, "The changes that they belong to."]
    best: Annotated[Best | None, "Which list starts with the answer. For a report, near means very likely the fix."]
    upgrade: Annotated[str | None, "With a version that lacks the first near result, the smallest release that has it."]
    code: Annotated[list[Printed], "The source lines that print the query's text, best first."]
    frames: Annotated[list[Frame], "The frames of a pasted stack trace that are in the project, innermost first."]
    excluded: Annotated[list[str], "The words and phrases that the query leaves out."]
    without_sig: Annotated[int | None, "The matching records that have no SIG. Null where facets were not asked for."]
    warnings: list[str]
    page: int
    more: Annotated[bool, "Whether there is a next page."]
    hits: list[Hit]
    near: Annotated[list[Hit], "Close records that do not match. They are never counted."]
    facets: Annotated[dict[str, dict[str, int]], "The 30 commonest values with their counts; all months, in order."]
    suggestion: Annotated[str | None, "The query with its spelling corrected."]


class Records(TypedDict):
    total: Annotated[int, "The matching records, counted before folding."]
    page: int
    more: bool
    records: list[Record]
    warnings: list[str]


# The strongest first.
Evidence = Literal["trailer", "reference", "change-id", "patch", "contents", "advisory", "title", "issue", "lines"]
LineState = Literal["shipped", "unreleased", "partly", "reverted"]


class CopyLink(Link):
    evidence: Annotated[Evidence | None, "The strongest reason to take the two for one change. Null for the origin."]
    partly: Annotated[bool, "Whether the backport has only some of the origin's commits."]


class Event(Link):
    release: Annotated[str | None, "The first stable release of this line that contains it."]


class Line(TypedDict):
    line: Annotated[str, "Its version, such as 1.6; or its branch, while it has no release."]
    branch: str | None
    state: Annotated[LineState, "How the change stands at the line's end."]
    release: Annotated[str | None, "Its first stable release with the change, else a pre-release that has it."]
    also_named: list[str]
    via: Annotated[CopyLink | None, "The copy that brought the change here."]
    reverted_by: list[Event]
    reapplied_by: list[Event]


class Story(Record):
    in_repository: Annotated[bool, "If false, its releases and backports cannot be known."]
    email: Annotated[str | None, "The author's."]
    parents: list[str]
    paths: list[str]
    merge: Annotated[Link | None, "The merge that brought this commit."]
    commits: Annotated[list[Link], "Those of this merge. In the other lists, a merge stands for its commits."]
    commit_count: Annotated[int, "All that its merge brought. `commits` lacks those of other pull requests within it."]
    backport_of: list[CopyLink]
    backports: list[CopyLink]
    reverts: list[Link]
    reverted_by: list[Link]
    reverted: Annotated[bool, "Whether it is out of effect on the line where it was made."]
    reapplied_by: list[Link]
    reapplies: list[Link]
    follows: Annotated[list[Link], "The changes that it mends."]
    follow_ups: Annotated[list[Link], "The changes that mend it."]
    mirrors: Annotated[list[Link], "The same commit in other sources."]
    original: Annotated[Link | None, "For a record of a saved file, its change in a repository, if that is indexed."]
    branches: Annotated[list[str], "The lines on which the change is in effect, main first."]
    lines: Annotated[list[Line], "What became of it on each release line."]


# What one witness says of a change and a version.
Finding = Literal[
    "history:present",
    "history:copied",
    "history:undone",
    "history:partly",
    "history:reverted",
    "history:predates",
    "history:not-found",
    "history:uncopied",
    "history:cut",
    "project:fixed",
    "project:fixed-later",
    "database:fixed",
    "database:affected",
    "database:before",
    "database:forked-before",
    "files:exact",
    "files:holds",
    "files:changed",
    "files:as-before",
    "files:undone",
    "files:unreadable",
]
CodeState = Literal["holds", "as-before", "changed"]
# `code` means that the files overrule history, or that there is no history to ask.
Reason = Literal[
    "present",
    "tag",
    "changelog",
    "database",
    "not-affected",
    "code",
    "partly",
    "reverted",
    "predates",
    "not-found",
    "undecided",
]


class ComparedLine(TypedDict):
    text: Annotated[str, "Without comments. It has several lines where only their order tells."]
    added: Annotated[bool, "Whether the code reads so after the change. Else it did before."]
    found: Annotated[bool, "Whether the version's file has it."]


class ComparedFile(TypedDict):
    path: Annotated[str, "As the change has it."]
    found_at: Annotated[str | None, "The version's file that stands for it."]
    found: Annotated[int, "How many of the new lines that file has."]
    of: int
    lines: Annotated[list[ComparedLine], "The first 12 of before, and of after."]


class ProjectCopy(TypedDict):
    folder: str
    code: CodeState
    compared: list[ComparedFile]


class Ruling(TypedDict):
    state: State
    has: Annotated[bool, "Whether the state is present or unaffected."]
    reason: Annotated[Reason, "With not-found, a traceless backport may be there. With undecided, a warning says why."]
    evidence: Annotated[list[Finding], "What history, the project's word, a database and the files each say."]
    conflict: Annotated[str | None, "What one of those holds against the state. It is among the warnings too."]


class Verdict(Ruling):
    ref: str
    version: Annotated[str, "The tag, branch or folder that was meant."]
    is_branch: Annotated[bool, "Whether the version is a branch, whose answer holds for its tip alone."]
    since: Annotated[str | None, "For a branch that has it, the first of its stable releases from which all do."]
    change: Link
    code: Annotated[CodeState | None, "What the version's files show. Null if no code could be compared."]
    compared: list[ComparedFile]
    copies: Annotated[list[ProjectCopy], "For a folder, each copy of the project that was found in it."]
    via: Annotated[CopyLink | None, "The copy that the version contains."]
    named_by_tag: Annotated[str | None, "A tag within the version whose message names the advisory."]
    said_fixed_in: Annotated[str | None, "A release within the version in which the advisory is called fixed."]
    reverted_by: Annotated[Link | None, "The commit that undid it, whether or not its message says so."]
    upgrade: Annotated[str | None, "The lowest later stable release in which the change is in effect."]
    upgrade_via: CopyLink | None
    shipped_in: list[str]
    lines_without: Annotated[list[str], "The lines that have made a release since it was written, and lack it."]
    branches: list[str]
    lacks_follow_ups: list[Link]
    warnings: Annotated[list[str], "What may have been meant instead, and what the answer could not see."]


class AuditedAdvisory(Verdict):
    ids: Annotated[list[str], "Its id, and then its aliases."]
    summary: str
    url: str | None


class Audit(TypedDict):
    version: Annotated[str, "The tag, branch or folder that was meant."]
    source: str
    all_clear: Annotated[bool, "Whether it saw everything, and every fix is there. Else the lists or warnings say why."]
    checked: Annotated[int, "The advisories that are known of the project's own flaws."]
    known_from: Annotated[dict[str, int], "How many of those history, the changelogs and the databases each know."]
    databases: Annotated[list[str], "The names of the sources of advisories in the index."]
    resembles: Annotated[str | None, "For a folder, the release that most of its files are from."]
    upgrade: Annotated[str | None, "The smallest release that has every fix which it lacks."]
    advisories: Annotated[list[AuditedAdvisory], "Those whose fix it lacks."]
    undecided: Annotated[list[AuditedAdvisory], "Those that nothing could decide."]
    dependencies: Annotated[list[AuditedAdvisory], "The bumps that it lacks, which were made for a dependency's flaw."]
    ignored: Annotated[list[str], "The first id of each advisory that was left out on request."]
    warnings: list[str]


class Trial(TypedDict, total=False):
    applies: Annotated[bool | None, "Whether it was cherry-picked without a conflict. Null if it could not be tried."]
    changes_nothing: Annotated[bool, "Whether it applies, but the branch has that code already."]
    conflicts: Annotated[list[str], "The paths."]
    needs: Annotated[list[Link], "The missing commits after which it does apply, in order. Empty if none were found."]


class PickedChange(Link, Trial):
    pass


class Picks(TypedDict):
    branch: str
    source: str
    changes: Annotated[list[PickedChange], "In the order to pick them. Each was tried on top of those that applied."]
    command: Annotated[str | None, "It picks all that change something."]
    warnings: list[str]


class MissingChange(Record, Trial):
    follows: Annotated[list[Link], "The changes that it mends."]
    mends_the_branch: Annotated[bool, "Whether the branch has one of those."]


class Missing(TypedDict):
    branch: Annotated[str, "The branch or tag that was meant."]
    source: str
    main: Annotated[str, "The main line's branch."]
    query: str
    query_finds_nothing: Annotated[bool, "In the whole source. An empty list then says nothing of the branch."]
    suggestion: Annotated[str | None, "Such a query with its spelling corrected."]
    total: Annotated[int, "The missing changes, on all pages."]
    follow_ups: Annotated[int, "How many of those mend a change that the branch has. They come first."]
    page: int
    more: bool
    changes: list[MissingChange]
    warnings: list[str]


class Activity(TypedDict):
    kind: Literal["change", "backport", "release"]
    date: str | None
    release: Annotated[str | None, "The release that shipped the record's change."]
    record: Record


class Note(TypedDict):
    id: str
    hash: Annotated[str | None, "For a changelog's entry with no change, its release's."]
    pr: int | None
    pr_sign: str
    origins: Annotated[list[int], "The pull requests that it backports."]
    title: str
    text: str
    note_from: str | None
    section: Annotated[str, "The heading that it stands under."]
    sigs: list[str]
    sigs_inferred: bool
    kinds: list[str]
    areas: list[str]
    advisories: list[str]
    action_required: bool
    urls: Annotated[dict[str, str], "By the number of a pull request."]
    issue_urls: Annotated[dict[str, str], 'The other numbers that its note cites or mentions, such as "#12".']
    commit_url: str | None
    is_published: Annotated[bool, "Whether it stands in `markdown`. Else it is in `review`."]


class RevertedLink(Link):
    reverted_by: Link


class Coverage(TypedDict):
    commits: int
    prs: Annotated[int, "The range's merged pull requests that meet the query."]
    with_note: Annotated[int, "How many of those have a note."]


class Notes(TypedDict):
    source: str
    range: str
    date: Annotated[str | None, "Of the release that the range ends with, as 2017-03-24."]
    query: str
    notes: list[Note]
    changes: Annotated[list[Note], "The changes that nobody wrote a note for. The text is the title."]
    writes_notes: Annotated[bool, "Whether the project writes notes. If so, `changes` are for review alone."]
    sections: Annotated[list[str], "The headings of the notes and changes, in reading order."]
    reverted: list[RevertedLink]
    coverage: Coverage
    already_shipped: Annotated[list[Link], "Left out, since they are in effect at the range's start."]
    warnings: list[str]
    swapped: Annotated[str | None, "The range the other way round, if it runs backwards."]
    markdown: Annotated[str, "The text to publish."]
    review: Annotated[str, "Markdown for the release manager: what was left out, and why."]


class Diffs(TypedDict):
    complete: bool
    commits: Annotated[int, "Those that were read. Merges never are."]
    size: Annotated[int, "In bytes, roughly."]
    left_out: Annotated[dict[str, int], "By reason: changes to files, or for a long line, lines."]
    include: str
    exclude: str
    problem: str | None


class Changelog(TypedDict):
    path: str
    entries: int
    placed: Annotated[int, "The entries that found their change."]
    generated: Annotated[bool, "Whether it repeats the titles, and so adds nothing."]
    problem: Annotated[str | None, "Why it gave no releases, if it should have."]


class Source(TypedDict):
    name: str
    kind: Annotated[str, "repository, clone, file, stdin or advisories."]
    location: NotRequired[Annotated[str, "Left out over HTTP."]]
    project: Annotated[str | None, "Its address on the forge."]
    records: int
    with_sig: int
    with_note: int
    advisories: Annotated[int, "Those that a source of advisories has; for a repository, those that join it."]
    newest_tag: str | None
    releases: Annotated[list[str], "Patterns of the tags that count as releases."]
    main_branch: str | None
    release_branches: Annotated[list[str], "The newest first."]
    overridden: Annotated[list[str], "Which of releases, main_branch and changelogs the user chose."]
    changelogs: Annotated[list[Changelog], "Those that were read."]
    diffs: Annotated[Diffs | None, "Null where changed lines are not indexed."]
    indexed_at: str | None
    needs_refresh: Annotated[bool, "Whether it was last read for an older format, and so lacks some facts."]
    error: Annotated[str | None, "Why its last refresh failed. The text is left out over HTTP."]


class Status(TypedDict):
    format: int
    size: Annotated[int, "In bytes."]
    records: int
    with_sig: int
    with_note: int
    sources: list[Source]


class Completion(TypedDict):
    text: Annotated[str, "What replaces the query's last word."]
    help: str


class Clause(TypedDict):
    text: str
    filter: Annotated[str | None, "The qualifier that it starts with, unless that one searches text."]


class DiffOptions(TypedDict, total=False):
    diffs: bool | None
    diff_include: str | None
    diff_exclude: str | None


class SourceOptions(DiffOptions, total=False):
    main_branch: str | None
    releases: str | None
    changelogs: str | None


class Updated(TypedDict):
    name: str
    records: int
    added: int
    updated: int
    removed: int
    advisories: NotRequired[Annotated[int, "For a source of advisories, how many it has."]]
    warnings: list[str]
    seconds: float


class Removed(TypedDict):
    name: str
    removed: int


class Rebuilt(TypedDict):
    sources: int
    records: int
