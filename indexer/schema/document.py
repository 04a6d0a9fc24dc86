"""What of a record is searchable, as index terms. Every engine stores exactly this; a change is a format change."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from ..conventions.forges import project_key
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
    *("follows", "advisory", "shipped_in"),
)
# `newest` and `oldest` are ascending sort keys; `serial` settles their ties the same way in every engine.
NUMBER_COLUMNS = ("date", "newest", "oldest", "serial", "change", "precedence")
NO_DATE = -(1 << 50)
NO_PROJECT = "-"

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
    people = filter(None, (record.entry.author, record.entry.email, record.handle, *record.co_authors))
    passages["author"] = [person_terms(person) for person in people]
    date = datetime.fromisoformat(record.entry.date) if record.entry.date else None
    seconds = int(date.timestamp()) if date else NO_DATE
    moment = min(max(seconds, 0), _LAST_SECOND)
    oldest = (moment if date else _LAST_SECOND + 1) << _DEPTH_BITS | record.depth % (1 << _DEPTH_BITS)
    sigs = tuple(dict.fromkeys([*record.sigs, *record.inferred_sigs]))
    spellings = {
        spelling for found in texts.values() for word in found for spelling in word.spellings + word.run_spellings
    }
    return Document(
        passages=passages,
        term_weights=term_weights(record, texts),
        keywords=_keywords(record, sigs) | {"word": spellings},
        numbers={
            "date": seconds,
            "newest": newest_key(oldest),
            "oldest": oldest,
            "serial": record.serial,
            "change": number_for(record.change),
            "precedence": record.precedence,
        },
        facets={
            "sig": sigs,
            "kind": tuple(record.kinds),
            "repo": (record.source,),
            "release": _one(record.first_stable or record.first_release),
            "author": _one(record.handle or record.entry.author),
            "month": (datetime.fromtimestamp(moment, UTC).isoformat()[:7],) if date else (),
        },
    )


def newest_key(oldest: int) -> int:
    """Records with no date come last in both orders."""
    return -(oldest % ((_LAST_SECOND + 1) << _DEPTH_BITS))


@lru_cache(maxsize=1 << 12)
def person_terms(text: str) -> list[str]:
    """Names are not stemmed, and not split at capitals."""
    return [spelling for word in words(text) for spelling in word.run_spellings]


def _one(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()


def _passages(found: list[Word]) -> list[list[str]]:
    parts = [part for word in found for part in word.parts]
    runs = [run for word in found for run in word.runs]
    joins = {join: [join] for word in found for join in word.joins}
    return [parts, *([runs] if len(runs) != len(parts) else []), *joins.values()]


def _keywords(record: Record, sigs: Sequence[str]) -> dict[str, Iterable[str]]:
    source = record.source
    has = {"note": record.release_note, "sig": sigs, "follow-up": record.is_followed}
    paths = {*record.entry.paths}
    for folder in {path.rpartition("/")[0] for path in paths}:
        paths.update(_with_parents(folder))
    return {
        "id": (record.id,),
        "repo": (source,),
        "hash": {commit for commit in (record.hash, record.upstream) if commit},
        "fingerprint": _one(str(record.message_fingerprint or "")),
        "sig": sigs,
        "kind": record.kinds,
        "area": record.areas,
        "pr": _one(str(record.pr or "")),
        "fixes": {name for issue in record.fixes for name in (issue.lower(), issue.partition("#")[2])},
        "path": paths,
        "is": record.flags,
        "has": [name for name, value in has.items() if value],
        "project": (project_key(record.project) if record.project else NO_PROJECT,),
        "earliest_tag": record.earliest_tags,
        "release": record.first_releases,
        "change": (str(number_for(record.change)),),
        "merged_by": _one(record.merged_by and record_id(source, record.merged_by)),
        "picks": {record_id(source, key) for key in record.picks},
        "undoes": {record_id(source, key) for key in record.undoes},
        "redoes": {record_id(source, key) for key in record.redoes},
        "follows": {record_id(source, key) for key in record.follows},
        "advisory": record.advisories,
        "shipped_in": set(record.shipped_in),
    }


@lru_cache(maxsize=1 << 15)
def _with_parents(folder: str) -> tuple[str, ...]:
    steps = folder.split("/") if folder else []
    return tuple("/".join(steps[: count + 1]) for count in range(len(steps)))
