"""What of a record is searchable. Every engine stores exactly this; a change is a format change."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from ...conventions.forges import project_key
from ...conventions.versions import version
from ...model.record import Record, number_for, record_id
from ...text.tokens import words

# Terms with positions, for phrases.
PHRASE_FIELDS = ("title", "body", "note", "branch", "author")
# Terms with a whole number that says how much the term is about the record. `text` has the record's own words;
# `context` has evidence that ranks it but never makes it match.
WEIGHT_FIELDS = ("text", "context")
HIGHEST_WEIGHT = 255
KEYWORD_FIELDS = (
    *("id", "repo", "hash", "fingerprint", "word", "sig", "kind", "area", "pr", "fixes", "path", "is", "has"),
    *("project", "earliest_tag", "change", "merged_by", "picks", "undoes", "redoes", "release"),
    *("follows", "advisory", "shipped_in", "person", "part", "noted_in"),
)
# `newest` and `oldest` are ascending sort keys; `serial` settles their ties the same way in every engine.
NUMBER_COLUMNS = ("date", "newest", "oldest", "serial", "change", "precedence")
NO_DATE = -(1 << 50)
NO_PROJECT = "-"

_MOST_PATHS = 40  # a change to more files is about none of them
_DEPTH_BITS = 18
_LAST_SECOND = (1 << 34) - 2  # with the depth, a sort key stays within 53 bits


class Document(NamedTuple):
    texts: dict[str, str | None]
    author_terms: Sequence[str]  # an empty one ends each name, so that no phrase spans two
    paths: Sequence[str]
    keywords: dict[str, Collection[str]]  # all but `word` and `path`, which come from the above
    numbers: dict[str, int]
    facets: dict[str, tuple[str, ...]]


def to_document(record: Record) -> Document:
    date = datetime.fromisoformat(record.entry.date) if record.entry.date else None
    seconds = int(date.timestamp()) if date else NO_DATE
    moment = min(max(seconds, 0), _LAST_SECOND)
    oldest = (moment if date else _LAST_SECOND + 1) << _DEPTH_BITS | record.depth % (1 << _DEPTH_BITS)
    sigs = tuple(dict.fromkeys([*record.sigs, *record.inferred_sigs]))
    paths = record.entry.paths
    change = number_for(record.change)
    keywords = _keywords(record, sigs, change)
    return Document(
        texts={
            "title": record.title,
            "note": "\n\n".join(filter(None, (record.release_note, record.advisory_summary))) or None,
            "body": record.body,
            "branch": record.branch,
            "commits": " ".join(record.commit_titles),
            "paths": _path_steps(tuple(paths)) if len(paths) <= _MOST_PATHS else None,
        },
        author_terms=_author_terms(*_names_and_addresses(record)),
        paths=paths,
        keywords=keywords,
        numbers={
            "date": seconds,
            "newest": newest_key(oldest),
            "oldest": oldest,
            "serial": record.serial,
            "change": change,
            "precedence": record.precedence,
        },
        facets={
            "sig": sigs or ("",),
            "kind": tuple(keywords["kind"]),
            "repo": (record.source,),
            "release": _releases(tuple(record.first_releases)),
            "author": tuple(keywords["person"]),
            "month": _month(moment // 86_400) if date else (),
        },
    )


def newest_key(oldest: int) -> int:
    """Records with no date come last in both orders."""
    return -(oldest % ((_LAST_SECOND + 1) << _DEPTH_BITS))


def person_terms(text: str) -> list[str]:
    """Names are not stemmed, and not split at capitals."""
    return [spelling for word in words(text) for spelling in word.run_spellings]


def _names_and_addresses(record: Record) -> tuple[str | None, ...]:
    """People are found as the commit names them, and as the mailmap does."""
    author = (record.entry.author, record.entry.email, *record.proper_author)
    return (*author, record.handle, *record.co_authors, *record.co_author_aliases)


@lru_cache(maxsize=1 << 12)
def _author_terms(*people: str | None) -> list[str]:
    return [term for person in dict.fromkeys(people) if person for term in (*person_terms(person), "")]


@lru_cache(maxsize=64)  # a merge and its commits come together, and mostly change the same files
def _path_steps(paths: tuple[str, ...]) -> str:
    return " ".join(dict.fromkeys("/".join([path.rpartition(".")[0] or path for path in paths]).split("/")))


@lru_cache(maxsize=1 << 12)
def _month(day: int) -> tuple[str]:
    return (datetime.fromtimestamp(day * 86_400, UTC).isoformat()[:7],)


@lru_cache(maxsize=1 << 12)
def _people(*people: str | None) -> tuple[str, ...]:
    """The names lose their addresses and quotation marks, so that a query can quote each."""
    names = (" ".join(re.sub('["\u201c\u201d]|<.*', " ", person or "").split()) for person in people)
    return tuple(dict.fromkeys(filter(None, names)))


@lru_cache(maxsize=1 << 12)
def _releases(firsts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in firsts if version(name).stable) or firsts


def _one(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()


def _keywords(record: Record, sigs: Sequence[str], change: int) -> dict[str, Collection[str]]:
    source = record.source
    return {
        "id": (record.id,),
        "repo": (source,),
        "hash": _one(record.hash) + _one(record.upstream),
        "fingerprint": _one(str(record.message_fingerprint or "")),
        "sig": sigs,
        "kind": record.usual_kinds,
        "area": record.areas,
        "pr": _one(str(record.pr or "")),
        "fixes": record.fixes and {name for issue in record.fixes for name in (issue.lower(), issue.partition("#")[2])},
        "is": record.flags,
        "has": list(compress(("note", "sig", "follow-up"), (record.release_note, sigs, record.is_followed))),
        "project": (project_key(record.project) if record.project else NO_PROJECT,),
        "earliest_tag": record.earliest_tags,
        "release": record.first_releases,
        "change": (str(change),),
        "merged_by": _one(record.merged_by and record_id(source, record.merged_by)),
        "person": _people(record.person, *record.co_authors),
        "part": list(compress(("commit", "fragment"), (record.merged_by, record.entry.fragments))),
        "advisory": record.advisories,
        "shipped_in": record.shipped_in,
        "noted_in": {entry.release for entry in record.written if entry.release} if record.entries else (),
        "picks": record.picks and _ids(source, record.picks),
        "undoes": record.undoes and _ids(source, record.undoes),
        "redoes": record.redoes and _ids(source, record.redoes),
        "follows": record.follows and _ids(source, record.follows),
    }


def _ids(source: str, keys: Sequence[str]) -> set[str]:
    return {record_id(source, key) for key in keys}
