"""Reads one document in the format of OSV: https://ossf.github.io/osv-schema/."""

import json
import re
from datetime import UTC, datetime
from typing import Any, TypeVar

import yaml
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from ..conventions.advisories import as_advisory
from ..conventions.ecosystems import ecosystem_named
from ..errors import SourceError
from ..model.advisory import Advisory, Affected, Events

_Value = TypeVar("_Value", list[Any], dict[str, Any])
_ID = re.compile(r"[A-Za-z][\w.:-]{0,99}", re.ASCII)
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INTRODUCTION = re.compile(r"\A(?:\S+ ){1,5}is (?:an?|the) [^.]{1,200}\. (?=\S)")  # "Harbour is a library for ferries."
_YAML = re.compile(r"\.ya?ml(?:\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_LONGEST_SUMMARY = 200
_EVENTS = ("introduced", "fixed", "last_affected", "limit")


class _Loader(yaml.composer.Composer, CParser, yaml.constructor.BaseConstructor, yaml.resolver.BaseResolver):
    """Every value is a text, so 1.10 stays 1.10. The parser is C's, and the nesting is Python's, which cannot crash."""

    def __init__(self, stream: str) -> None:
        CParser.__init__(self, stream)
        for base in (yaml.composer.Composer, yaml.constructor.BaseConstructor, yaml.resolver.BaseResolver):
            base.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("it has an alias, which could repeat a part without end")
        return super().compose_node(parent, index)


def read_osv(data: bytes, name: str) -> list[Advisory]:
    """A document is one advisory, or a list of them as OSV's API gives it."""
    try:
        text = data.decode(json.detect_encoding(data))
        document = yaml.load(text, _Loader) if _YAML.search(name) else json.loads(text)  # type: ignore[arg-type]
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise SourceError(f"cannot be read: {' '.join(str(error).split())[:200]}.") from error
    listed = document.get("vulns", [document]) if isinstance(document, dict) else document
    return [_advisory(_checked(each, dict, "an advisory"), name) for each in _checked(listed, list, "the document")]


def _advisory(entry: dict[str, Any], file: str) -> Advisory:
    if not _ID.fullmatch(_text(entry.get("id"))):
        raise SourceError('is no advisory in the format of OSV: it has no "id".')
    ids = (_text(each) for each in (entry["id"], *_checked(entry.get("aliases"), list, "aliases")))
    packages = _objects(entry, "affected")
    git_ranges = [(_text(one.get("repo")), _events(one)) for each in packages for one in _ranges(each, "GIT")]
    return Advisory(
        ids=list(dict.fromkeys(as_advisory(each) or each for each in ids if _ID.fullmatch(each))),
        summary=_summary(entry),
        is_withdrawn=entry.get("withdrawn") not in (None, "", "null"),
        affected=[_affected(each, _specific(entry, "package")) for each in packages],
        git_ranges=git_ranges,
        links=[(_text(each.get("type")), _text(each.get("url"))) for each in _objects(entry, "references")],
        file=file,
        modified=_seconds(_text(entry.get("modified"))),
    )


def _affected(entry: dict[str, Any], default_name: str) -> Affected:
    """A project that publishes its own advisories, as curl does, may name itself once for the whole entry."""
    package = _checked(entry.get("package"), dict, "package")
    return Affected(
        ecosystem=ecosystem_named(_text(package.get("ecosystem"))),
        package=_text(package.get("name")) or default_name,
        ranges=[_events(one) for one in _ranges(entry, "SEMVER", "ECOSYSTEM")],
        versions=list(map(_text, _checked(entry.get("versions"), list, "versions"))),
        is_semver=not _ranges(entry, "ECOSYSTEM"),
        repositories=[_text(one.get("repo")) for one in _ranges(entry, "GIT")],
        known_up_to=_specific(entry, "last_known_affected_version_range"),
    )


def _ranges(affected: dict[str, Any], *types: str) -> list[dict[str, Any]]:
    return [one for one in _objects(affected, "ranges") if one.get("type") in types]


def _specific(parent: dict[str, Any], key: str) -> str:
    """Each database fills this part as it likes, so no form of it is an error."""
    specific = parent.get("database_specific")
    return _text(specific.get(key)) if isinstance(specific, dict) else ""


def _seconds(timestamp: str) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp.upper())
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _events(one_range: dict[str, Any]) -> Events:
    events = _objects(one_range, "events")
    found = [(name, _text(event[name])) for event in events for name in _EVENTS if name in event]
    if not all(value for _, value in found):
        raise SourceError("has an event whose version is no text.")
    return found


def _summary(entry: dict[str, Any]) -> str:
    text = _text(entry.get("summary")) or _INTRODUCTION.sub("", _text(entry.get("details"))) or entry["id"]
    return text if len(text) <= _LONGEST_SUMMARY else text[:_LONGEST_SUMMARY].rsplit(" ", 1)[0] + "…"


def _objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [_checked(each, dict, f"an item of {key}") for each in _checked(parent.get(key), list, key)]


def _checked(value: Any, kind: type[_Value], what: str) -> _Value:
    if value and value != "null" and not isinstance(value, kind):
        raise SourceError(f"is not in the format of OSV: {what} is no {'list' if kind is list else 'object'}.")
    return value if isinstance(value, kind) else kind()


def _text(value: Any) -> str:
    return " ".join(_UNFIT.sub(" ", value[:2000]).split()) if isinstance(value, str) and value != "null" else ""
