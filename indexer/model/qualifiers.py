"""The qualifiers, facets and sort orders, each declared once. Help, completion and the docs' test read these."""

from typing import NamedTuple


class Qualifier(NamedTuple):
    name: str
    help: str
    example: str
    values: tuple[str, ...] = ()  # every valid value, where they are fixed


FLAGS = (
    *("merge", "revert", "reverted", "backport", "backported"),
    *("action-required", "security", "follow-up", "topic-branch"),
)

QUALIFIERS = {
    qualifier.name: qualifier
    for qualifier in (
        Qualifier("title", "Text in the title.", 'title:"leader election"'),
        Qualifier("body", "Text in the body.", "body:timeout"),
        Qualifier("note", "Text in the release note.", "note:deprecated"),
        Qualifier("hash", "A prefix, 4 digits or more, of the own or the upstream hash.", "hash:53d14e9"),
        Qualifier("sig", "A SIG that is declared, published or inferred from OWNERS files.", "sig:node,storage"),
        Qualifier("kind", "A kind label.", "kind:bug"),
        Qualifier("area", "An area label.", "area:kubelet"),
        Qualifier("repo", "The name of a source.", "repo:client-go"),
        Qualifier("author", "The name or address of an author or co-author, or a pull request's handle.", "author:zoe"),
        Qualifier("pr", "The number of the pull request that merged the commit.", "pr:43609"),
        Qualifier("fixes", "The number of an issue that the commit closes.", "fixes:43541"),
        Qualifier("path", "A changed file, a folder above it, or a pattern such as *.toml.", "path:pkg/kubelet"),
        Qualifier("follow", "A file's history through its renames, as git log --follow.", "follow:src/main.c"),
        Qualifier("diff", "Text, or a /regular expression/, in a line that it added or removed.", 'diff:"conn->data"'),
        Qualifier("added", "The same, in a line that it added.", "added:/retry_[a-z]+/"),
        Qualifier("removed", "The same, in a line that it removed.", "removed:TODO"),
        Qualifier("function", "The name of a function in which it changed a line.", "function:loadIndex"),
        Qualifier("after", "Committed on or after a date (UTC), or since 2.weeks.ago.", "after:2017-03-01"),
        Qualifier("before", "Committed before a date (UTC).", "before:2018"),
        Qualifier(
            "release",
            "First contained in a release, with its pre-releases; or on a branch, and unreleased.",
            "release:v1.6.0",
        ),
        Qualifier("shipped", "A release that was the first of its line with the change.", "shipped:v1.5.2"),
        Qualifier("range", "The commits of git rev-list A..B, for tags and branches.", "range:v1.6.1..v1.6.2"),
        Qualifier("included", "In effect in a release or branch, counting backports and reverts.", "included:v1.6.2"),
        Qualifier("is", "What the record is, or what became of it.", "is:reverted", FLAGS),
        Qualifier("has", "What the record has.", "has:note", ("note", "sig", "follow-up")),
    )
}

_DATE = r'"?(?:[<>]=?|\*\.\.)?(?:[0-9]{4}(?![0-9])|[0-9]+[. _-](?:minute|hour|day|week|month|year)|yesterday)'
# What git and GitHub call our qualifiers, each with a pattern for the start of its value. With any other, it is text.
SPELLINGS = {
    "since": _DATE,
    "until": _DATE,
    "committer-date": _DATE,
    "merged": _DATE,
    "author-name": "",
    "author-email": "",
    "merge": r"(?:true|false)\b",
}
# Qualifiers of other tools that we lack, or that logs print too often to be taken for one. Each says what to type.
FOREIGN_QUALIFIERS = {
    **dict.fromkeys(("since", "until", "committer-date", "merged"), "Type, say, after:2017-03 or before:2.weeks.ago"),
    **dict.fromkeys(("author-date", "created", "updated", "closed", "date"), "Type after: or before:"),
    **dict.fromkeys(("committer", "committer-name", "committer-email", "user", "involves"), "Type author:{}"),
    **dict.fromkeys(("file", "filename"), "Type path:{}"),
    **dict.fromkeys(("extension", "ext"), "Type path:*.{}"),
    **dict.fromkeys(("language", "lang"), "Type, say, path:*.go"),
    **dict.fromkeys(("label", "type"), "Type kind:, area: or sig:"),
    **dict.fromkeys(("branch", "base", "tag"), "Type included:{}"),
    **dict.fromkeys(("commit", "sha"), "Type hash:{}"),
    "milestone": "Type release:{}",
    "symbol": "Type function:{}",
    "content": "Type diff:{}",
    "org": "Type repo:NAME",
    "in": "Type title:WORD or body:WORD",
    "sort": "The order is an option: --sort newest",
}

TEXT_QUALIFIERS = ("title", "body", "note")
DIFF_QUALIFIERS = ("diff", "added", "removed")
CODE_QUALIFIERS = (*DIFF_QUALIFIERS, "function")  # they need changed lines
# Each but `month` is named after the qualifier that narrows to one of its values.
FACETS = ("sig", "kind", "repo", "release", "author", "month")
SORTS = ("relevance", "newest", "oldest")


def label_name(label: str, text: str) -> str:
    """`SIG-Node`, `sig/node` and `node` are one name."""
    return text.strip().lower().removeprefix(f"{label}/").removeprefix(f"{label}-").replace(" ", "-")
