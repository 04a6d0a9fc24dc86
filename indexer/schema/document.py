"""What of a record is searchable, as index terms. Every engine stores exactly this; a change is a format change."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from ..conventions.forges import project_key
from ..conventions.versions import version
from ..model.record import Record, number_for, record_id
from ..text.tokens import Word, words
from .term_weights import term_weights

# Terms with positions, for phrases.
PHRASE_FIELDS = ("title", "body", "note", "branch", "author")
# Terms with a whole number from 1 to 255 that says how much the term is about the record. `text` has the record's
# own words; `context` has evidence that ranks it but never makes it match.
WEIGHT_FIELDS = ("text", "context")
KEYWORD_FIELDS = (
    *("id", "repo", "hash", "fingerprint", "word", "sig", "kind", "area", "pr", "fixes", "path", "is", "has"),
    *("project", "earliest_tag", "change", "merged_by", "picks", "undoes", "redoes", "release"),
    *("follows", "advisory", "shipped_in", "person", "part"),
)
# `newest` and `oldest` are ascending sort keys; `serial` settles their ties the same way in every engine.
NUMBER_COLUMNS = ("date", "newest", "oldest", "serial", "change", "precedence")
NO_DATE = -(1 << 50)
NO_PROJECT = "-"

_SPELLINGS, _RUN_SPELLINGS = attrgetter("spellings"), attrgetter("run_spellings")
_DEPTH_BITS = 18
_LAST_SECOND = (1 << 34) - 2  # with the depth, a sort key stays within 53 bits


class Document(NamedTuple):
    passages: dict[str, list[list[str]]]  # no phrase spans two passages
    term_weights: dict[str, dict[str, int]]
    keywords: dict[str, Iterable[str]]  # no term twice
    numbers: dict[str, int]
    facets: dict[str, tuple[str, ...]]


def to_document(record: Record) -> Document:
    texts = {
        "title": words(record.title),
        "note": words(record.release_note or ""),
        "body": words(record.body),
        "branch": words(record.branch or ""),
    }
    passages = {field: _passages(found) for field, found in texts.items() if found}
    if "branch" in passages:  # it has no qualifier, so only phrases look here, and a join is no phrase
        passages["branch"] = [passage for passage in passages["branch"] if len(passage) > 1]
    people = dict.fromkeys((record.entry.author, record.entry.email, record.handle, *record.co_authors))
    passages["author"] = list(map(person_terms, filter(None, people)))
    date = datetime.fromisoformat(record.entry.date) if record.entry.date else None
    seconds = int(date.timestamp()) if date else NO_DATE
    moment = min(max(seconds, 0), _LAST_SECOND)
    oldest = (moment if date else _LAST_SECOND + 1) << _DEPTH_BITS | record.depth % (1 << _DEPTH_BITS)
    sigs = tuple(dict.fromkeys([*record.sigs, *record.inferred_sigs]))
    keywords, every = _keywords(record, sigs), [word for found in texts.values() for word in found]
    keywords["word"] = set().union(*map(_SPELLINGS, every), *map(_RUN_SPELLINGS, every))
    return Document(
        passages=passages,
        term_weights=term_weights(record, texts),
        keywords=keywords,
        numbers={
            "date": seconds,
            "newest": newest_key(oldest),
            "oldest": oldest,
            "serial": record.serial,
            "change": number_for(record.change),
            "precedence": record.precedence,
        },
        facets={
            "sig": sigs or ("",),
            "kind": tuple(record.kinds),
            "repo": (record.source,),
            "release": _releases(tuple(record.first_releases)),
            "author": tuple(keywords.get("person", ())),
            "month": _month(moment // 86_400) if date else (),
        },
    )


def newest_key(oldest: int) -> int:
    """Records with no date come last in both orders."""
    return -(oldest % ((_LAST_SECOND + 1) << _DEPTH_BITS))


@lru_cache(maxsize=1 << 12)
def person_terms(text: str) -> list[str]:
    """Names are not stemmed, and not split at capitals."""
    return [spelling for word in words(text) for spelling in word.run_spellings]


@lru_cache(maxsize=1 << 12)
def _month(day: int) -> tuple[str]:
    return (datetime.fromtimestamp(day * 86_400, UTC).isoformat()[:7],)


@lru_cache(maxsize=1 << 12)
def _people(*people: str | None) -> tuple[str, ...]:
    """Each can be put in quotes."""
    names = (" ".join(re.sub('["\u201c\u201d]|<.*', " ", person or "").split()) for person in people)
    return tuple(dict.fromkeys(filter(None, names)))


@lru_cache(maxsize=1 << 12)
def _releases(firsts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in firsts if version(name).stable) or firsts


def _one(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()


def _passages(found: list[Word]) -> list[list[str]]:
    parts: list[str] = []
    runs: list[str] = []
    joins: list[str] = []
    for word in found:
        parts += word.parts
        runs += word.runs
        joins += word.joins
    passages = [parts, runs] if len(runs) != len(parts) else [parts]
    return passages + [[join] for join in dict.fromkeys(joins)] if joins else passages


def _keywords(record: Record, sigs: Sequence[str]) -> dict[str, Iterable[str]]:
    """Only the fields that have any."""
    source = record.source
    keywords: dict[str, Collection[str]] = {
        "id": (record.id,),
        "repo": (source,),
        "hash": set(filter(None, (record.hash, record.upstream))),
        "fingerprint": _one(str(record.message_fingerprint or "")),
        "sig": sigs,
        "kind": record.kinds,
        "area": record.areas,
        "pr": _one(str(record.pr or "")),
        "fixes": record.fixes and {name for issue in record.fixes for name in (issue.lower(), issue.partition("#")[2])},
        "path": _with_folders(tuple(record.entry.paths)),
        "is": record.flags,
        "has": list(compress(("note", "sig", "follow-up"), (record.release_note, sigs, record.is_followed))),
        "project": (project_key(record.project) if record.project else NO_PROJECT,),
        "earliest_tag": record.earliest_tags,
        "release": record.first_releases,
        "change": (str(number_for(record.change)),),
        "merged_by": _one(record.merged_by and record_id(source, record.merged_by)),
        "person": _people(record.person, *record.co_authors),
        "part": list(compress(("commit", "fragment"), (record.merged_by, record.entry.fragments))),
        "advisory": record.advisories,
        "shipped_in": set(record.shipped_in),
    }
    for field, keys in (
        ("picks", record.picks),
        ("undoes", record.undoes),
        ("redoes", record.redoes),
        ("follows", record.follows),
    ):
        if keys:
            keywords[field] = {record_id(source, key) for key in keys}
    return dict(compress(keywords.items(), keywords.values()))


@lru_cache(maxsize=8)  # a merge and its commits come together, and mostly change the same files
def _with_folders(paths: tuple[str, ...]) -> set[str]:
    return set(paths).union(*map(_with_parents, {path.rpartition("/")[0] for path in paths}))


@lru_cache(maxsize=1 << 15)
def _with_parents(folder: str) -> tuple[str, ...]:
    steps = folder.split("/") if folder else []
    return tuple("/".join(steps[: count + 1]) for count in range(len(steps)))
