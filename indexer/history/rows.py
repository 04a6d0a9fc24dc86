"""What the commit table keeps of one commit."""

import base64
import marshal
import re
import sys
import zlib
from array import array
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

from ..conventions.advisories import advisories_in, stances
from ..conventions.forges import FORGES
from ..conventions.paths import only_numbers_a_release, product_files
from ..conventions.pulls import merges_a_line
from ..conventions.titles import SCOPED, bare_title, relanded_title
from ..model.record import Entry, Json, number_for, record_id
from ..model.written import Written
from ..parse.changelogs.entries import entries_in_lines
from ..parse.changelogs.fragments import read_fragment
from ..parse.message import Message
from ..parse.message.mentions import every_pull
from ..parse.message.references import NO_REFERENCES, References
from . import touchpoints
from .packages import Packages
from .thresholds import MOST_FILES

# Bits of a row's shape.
PULL_MESSAGE = 1  # the merge of a pull request, or a copy of its message
UNTITLED = 2
MIRRORED = 4
NO_PRODUCT = 8  # it changes only tests, documents and the number of the release
MERGES_A_LINE = 16  # its subject names the main line, a release branch or a tag
ONE_FOLDER = 32  # a merge that changes nothing outside of one folder
EDITS_A_CHANGELOG = 64
NAMES_PICKED_HASHES = 128
MERGES_A_BATCH = 256  # as bors does, with a parent for each pull request
PLAIN_MERGE_TITLE = 512  # it starts as those that git writes
EMPTY_TITLE = 1024
FORGE_SHIFT = 11  # the bits above these number the forge whose form the message has

FORGE_NUMBERS = {name: number for number, name in enumerate(FORGES, 1)}
_FILE_KEY = re.compile("....")


class Details(NamedTuple):
    """What a row has besides its numbers."""

    references: References = NO_REFERENCES
    title: str = ""
    author: str = ""
    files: str = ""  # a key for each of the files that say what it does; empty for none, or very many
    upstream: str | None = None
    published: Json | None = None
    packages: Sequence[str] = ()
    co_authors: Sequence[str] = ()
    issues: Sequence[str] = ()  # those that it closes, or that its title or a fragment's name gives
    writings: Sequence[Sequence[Any]] = ()  # its fragments and the entries that it adds: key, names and summary

    @property
    def topics(self) -> list[str | int]:
        """The issues that it closes, and the notes that it adds."""
        return [*self.issues, *map(itemgetter(0), self.writings)]


NO_DETAILS = Details()


class Row(NamedTuple):
    """Each number is named after its column."""

    keys: str
    parents: str  # as one string, to save memory
    serials: int  # of its record
    prs: int  # as the message gives it; 0 for none
    closing_lines: int  # the number in a last line "Closes #N"
    shapes: int
    dates: int  # when it was committed, in seconds; 0 if unknown
    authored: int
    author_keys: int
    title_keys: int  # of the title without what a backport adds; 0 for none
    message_fingerprints: int  # the text of a merge, however it was saved; else 0
    checksums: int  # of the whole entry
    touchpoints: "array[int]"
    details: Details


def to_rows(source: str, entries: Sequence[Entry], messages: Sequence[Message], packages: Packages) -> list[Row]:
    products = [product_files(entry.paths) for entry in entries]
    details = list(map(partial(_details, packages), entries, messages, products))
    shapes = list(map(_shape, entries, messages, products))
    return list(map(partial(_row, source), entries, messages, shapes, details))


def _details(packages: Packages, entry: Entry, message: Message, product: Sequence[str]) -> Details:
    fragments = own_fragments(entry) if entry.fragments else []
    written = fragments + added_entries(entry) if entry.changelog_lines else fragments
    return Details(
        references=_with_fixed_advisories(entry, message, fragments),
        title=message.title,
        author=sys.intern(entry.author or ""),
        files=_file_keys(product or entry.paths),
        upstream=message.upstream,
        published=entry.published and {**entry.published, "text": entry.message},
        packages=tuple(packages.of(entry.paths)),
        co_authors=message.co_authors,
        issues=tuple(_issues(message, fragments)),
        writings=tuple([number_for(each.opening), each.names, each.summary] for each in written) if written else (),
    )


def _row(source: str, entry: Entry, message: Message, shape: int, details: Details) -> Row:
    date = int(datetime.fromisoformat(entry.date).timestamp()) if entry.date else 0
    bare = "" if message.untitled else bare_title(message.title)
    title_key = number_for(bare) if bare else 0
    return Row(
        keys=entry.key,
        parents=" ".join(entry.parents),
        serials=number_for(record_id(source, entry.key)),
        prs=message.pull.number if message.pull else 0,
        closing_lines=message.references.closing_line,
        shapes=shape,
        dates=date,
        authored=int(entry.authored) if entry.authored and entry.authored.isdecimal() else date,
        author_keys=address_key(entry.email or entry.author or ""),
        title_keys=title_key,
        message_fingerprints=message.message_fingerprint(entry.occurrence),
        checksums=checksum(tuple(entry)),
        touchpoints=array("I", sorted(set(_touchpoints(entry.key, title_key, details)))),
        details=details,
    )


def address_key(address: str) -> int:
    return zlib.crc32(address.lower().encode(errors="replace"))


def own_fragments(entry: Entry) -> list[Written]:
    """Those that it only edits are another change's."""
    return [note for path, text, was in entry.fragments if was != path for note in read_fragment(path, text)]


def added_entries(entry: Entry) -> list[Written]:
    return [each for path, text in entry.changelog_lines for each in entries_in_lines(text, path)]


def file_set(keys: str) -> frozenset[str]:
    return frozenset(_FILE_KEY.findall(keys))


def checksum(values: tuple[Any, ...]) -> int:
    """The values must be plain. If a later Python marshals them otherwise, records are only written again."""
    return zlib.crc32(marshal.dumps(values, 2))


def _touchpoints(key: str, title_key: int, details: Details) -> Iterator[int]:
    said = details.references
    yield touchpoints.commit(key)
    yield touchpoints.author(details.author)
    if details.upstream:
        yield touchpoints.commit(details.upstream)
    if title_key:
        yield touchpoints.title(title_key)
    if relanded := relanded_title(details.title):
        yield touchpoints.relanding(number_for(relanded))
    if scoped := SCOPED.match(details.title):
        yield touchpoints.scope(scoped[1])
    if said.change_id:
        yield touchpoints.change_id(said.change_id)
    if said.fixed_advisories:
        yield touchpoints.advisories(said.fixed_advisories)
    if details.files:
        yield touchpoints.files(details.files)
        yield from map(touchpoints.file, file_set(details.files))
    yield from map(touchpoints.topic, details.topics)


def _shape_of_words(message: Message) -> int:
    shape = 0
    if message.untitled:
        shape |= UNTITLED
    if not message.title:
        shape |= EMPTY_TITLE
    if message.title.startswith("Merge "):
        shape |= PLAIN_MERGE_TITLE
    if message.upstream:
        shape |= MIRRORED
    if message.references.picked_hashes:
        shape |= NAMES_PICKED_HASHES
    if message.references.batch:
        shape |= MERGES_A_BATCH
    return shape


def _shape(entry: Entry, message: Message, product: Sequence[str]) -> int:
    pull = message.pull
    is_merge = len(entry.parents) > 1
    shape = _shape_of_words(message)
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
    if not (fragments or message.references.advisories):
        return message.references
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
