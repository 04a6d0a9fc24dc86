"""The ids of security advisories, and which commits only write about one."""

import re
from collections.abc import Sequence

_ID = re.compile(r"\b(?:CVE-[0-9]{4}-[0-9]{4,12}|GHSA(?:-[2-9cfghjmpqrvwx]{4}){3})\b", re.IGNORECASE)
_NO_CODE = re.compile(
    r"(?:^|/)(?:docs?|documentation|man|changelogs?|changes|release-?notes|releases|news|tests?|testdata)/"
    r"|(?:^|/)(?:version\.\w+|test_[^/]*|[^/]*_test\.\w+|(?:news|changes|history|thanks|authors|security)(?:\.txt)?)$"
    r"|(?:changelog|release[-_]?notes)[^/]*$|\.(?:md|rst|adoc|pod|[1-8])$",
    re.IGNORECASE,
)


def advisories_in(text: str) -> tuple[str, ...]:
    """Each is spelled as its database does."""
    spelled = (found[:4].upper() + found[4:].lower() for found in _ID.findall(text))
    return tuple(dict.fromkeys(spelled))


def as_advisory(text: str) -> str | None:
    return advisories_in(text)[0] if _ID.fullmatch(text) else None


def changes_no_code(paths: Sequence[str]) -> bool:
    """True of a commit that changes only documents, tests and the version number."""
    return bool(paths) and all(map(_NO_CODE.search, paths))
