"""The keys by which a rule can look for commits. Two may be equal by chance, so a rule checks what it finds."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

from ..model.record import is_hash

_HASH_DIGITS = 7
_KEY_MASK = 0xFFFFFFFF


def commit(key: str) -> int:
    """It is the same for a hash and its abbreviations. A mirror's commit also has that of its original."""
    return _key("commit", key[:_HASH_DIGITS] if key and is_hash(key) else key)


def title(title_key: int) -> int:
    return title_key & _KEY_MASK


def relanding(title_key: int) -> int:
    """Is that of a commit whose title says that it lands this title again."""
    return _key("relanding", title_key)


def scope(name: str) -> int:
    return _key("scope", name)


def pull(number: int) -> int:
    """No row stores it, since which commit has a number depends on the rest of the history."""
    return _key("pull", abs(number))


def topic(issue_or_note: str | int) -> int:
    """An issue counts by its number alone. A note is given by the key of its opening."""
    return _key("topic", str(issue_or_note).rpartition("#")[2])


def change_id(name: str) -> int:
    return _key("change", name)


def advisories(names: Iterable[str]) -> int:
    return _key("advisories", " ".join(sorted(set(names))))


@lru_cache(maxsize=1 << 16)
def file(file_key: str) -> int:
    return _key("file", file_key)


def files(file_keys: str) -> int:
    """Is that of a commit which changes just these files."""
    return _key("files", file_keys)


@lru_cache(maxsize=1 << 14)
def author(name: str) -> int:
    return _key("author", name)


def _key(kind: str, value: object) -> int:
    return zlib.crc32(f"{kind} {value}".encode(errors="replace"))
