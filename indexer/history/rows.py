"""What the commit table keeps of one commit."""

import base64
import marshal
import sys
import zlib
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from ..conventions.advisories import advisories_in, stances
from ..conventions.forges import FORGES
from ..conventions.paths import only_numbers_a_release, product_files
from ..conventions.pulls import merges_a_line
from ..conventions.titles import bare_title
from ..model.record import Entry, Json, number_for
from ..model.written import Written
from ..parse.changelogs.entries import entries_in_lines
from ..parse.changelogs.fragments import read_fragment
from ..parse.message import Message
from ..parse.message.mentions import every_pull
from ..parse.message.references import NO_REFERENCES, References
from .thresholds import MOST_FILES

# Bits of a row's shape.
PULL_MESSAGE = 1  # the merge of a pull request, or a copy of its message
UNTITLED = 2
MIRRORED = 4
NO_PRODUCT = 8  # it changes only tests, documents and the number of the release
MERGES_A_LINE = 16  # its subject names the main line, a release branch or a tag
ONE_FOLDER = 32  # a merge that changes nothing outside of one folder
EDITS_A_CHANGELOG = 64
FORGE_SHIFT = 7  # the bits above these number the forge whose form the message has

FORGE_NUMBERS = {name: number for number, name in enumerate(FORGES, 1)}
_FILE_KEY_LENGTH = 4


class Row(NamedTuple):
    """Each field is named after its column."""

    keys: str
    parents: str  # as one string, to save memory
    titles: str
    prs: int  # as the message gives it; 0 for none
    shapes: int
    dates: int  # when it was committed, in seconds; 0 if unknown
    authored: int
    authors: str
    author_keys: int
    title_keys: int  # of the title without what a backport adds; 0 for none
    files: str  # a key for each of the files that say what it does; empty for none, or very many
    message_fingerprints: int  # the text of a merge, however it was saved; else 0
    checksums: int  # of the whole entry
    references: References | None
    upstreams: str | None
    published: Json | None
    packages: Sequence[str]
    co_authors: Sequence[str]
    issues: Sequence[str]  # those that it closes, or that its title or a fragment's name gives
    writings: Sequence[Sequence[Any]]  # its fragments and the entries that it adds: key, names and summary


def to_row(entry: Entry, message: Message, packages: Sequence[str] = ()) -> Row:
    date = int(datetime.fromisoformat(entry.date).timestamp()) if entry.date else 0
    bare = "" if message.untitled else bare_title(message.title)
    product = product_files(entry.paths)
    fragments, added = own_fragments(entry), added_entries(entry)
    references = _with_fixed_advisories(entry, message, fragments)
    return Row(
        keys=entry.key,
        parents=" ".join(entry.parents),
        titles=message.title,
        prs=message.pull.number if message.pull else 0,
        shapes=_shape(entry, message, product),
        dates=date,
        authored=int(entry.authored) if entry.authored and entry.authored.isdecimal() else date,
        authors=sys.intern(entry.author or ""),
        author_keys=address_key(entry.email or entry.author or ""),
        title_keys=number_for(bare) if bare else 0,
        files=_file_keys(product or entry.paths),
        message_fingerprints=message.message_fingerprint(entry.occurrence),
        checksums=checksum(tuple(entry)),
        references=None if references == NO_REFERENCES else references,
        upstreams=message.upstream,
        published=entry.published and {**entry.published, "text": entry.message},
        packages=packages,
        co_authors=message.co_authors,
        issues=_issues(message, fragments),
        writings=[[number_for(each.opening), each.names, each.summary] for each in (*fragments, *added)],
    )


def address_key(address: str) -> int:
    return zlib.crc32(address.lower().encode(errors="replace"))


def own_fragments(entry: Entry) -> list[Written]:
    """Those that it only edits are another change's."""
    return [note for path, text, was in entry.fragments if was != path for note in read_fragment(path, text)]


def added_entries(entry: Entry) -> list[Written]:
    return [each for path, text in entry.changelog_lines for each in entries_in_lines(text, path)]


def file_set(keys: str) -> frozenset[str]:
    return frozenset(keys[at : at + _FILE_KEY_LENGTH] for at in range(0, len(keys), _FILE_KEY_LENGTH))


def checksum(values: tuple[Any, ...]) -> int:
    """The values must be plain. If a later Python marshals them otherwise, records are only written again."""
    return zlib.crc32(marshal.dumps(values, 2))


def _shape(entry: Entry, message: Message, product: Sequence[str]) -> int:
    pull = message.pull
    is_merge = len(entry.parents) > 1
    shape = 0
    if message.untitled:
        shape |= UNTITLED
    if message.upstream:
        shape |= MIRRORED
    if entry.edits_a_changelog:
        shape |= EDITS_A_CHANGELOG
    if entry.paths and (not product or only_numbers_a_release(message.title, product)):
        shape |= NO_PRODUCT
    if is_merge and _is_within_one_folder(entry):
        shape |= ONE_FOLDER
    if pull:
        shape |= FORGE_NUMBERS.get(pull.forge or "", 0) << FORGE_SHIFT
        if pull.merge or is_merge:
            shape |= PULL_MESSAGE
    elif is_merge and merges_a_line(message.title):
        shape |= MERGES_A_LINE
    return shape


def _is_within_one_folder(entry: Entry) -> bool:
    if "git-subtree-dir: " in entry.message:
        return True
    folder, slash, _ = min(entry.paths, default="").partition("/")
    return bool(slash) and max(entry.paths).startswith(folder + slash)


def _issues(message: Message, fragments: list[Written]) -> list[str]:
    issues = set(message.closings.issues)
    if "#" in message.title:
        issues.update(every_pull(message.title))
    for fragment in fragments:
        issues.update(fragment.names)
    issues.discard(f"#{message.pull.number}" if message.pull else "")
    return sorted(issues)


def _with_fixed_advisories(entry: Entry, message: Message, fragments: list[Written]) -> References:
    notes = "\n\n".join(each.text for each in fragments)
    if not (named := tuple(dict.fromkeys([*message.references.advisories, *advisories_in(notes)]))):
        return message.references
    subject = entry.message.partition("\n")[0]  # GitHub's merge of a private fork names it there alone
    fixed = stances(f"{message.title}\n\n{subject}", f"{message.note}\n\n{notes}", message.body, entry.paths)
    return message.references._replace(advisories=named, fixed_advisories=tuple(fixed))


def _file_keys(paths: Sequence[str]) -> str:
    return "".join(sorted(set(map(file_key, paths)))) if len(paths) <= MOST_FILES else ""


@lru_cache(maxsize=1 << 16)
def file_key(path: str) -> str:
    """Folders are left out, since they are often moved between one release line and the next."""
    return base64.b64encode(zlib.crc32(path.rpartition("/")[2].encode(errors="replace")).to_bytes(4)[1:]).decode()
