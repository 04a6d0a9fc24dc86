"""The copies of a repository's changelogs: each file as it stands at the end of some line.

There may be hundreds, and a pull changes one or two. So an outline of each is kept, and the others are not read again.
"""

import hashlib
import json
import zlib
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .. import limits
from ..conventions.versions import version
from ..git.objects import changed_files, files_in, present, read_files
from ..model.written import Remembered
from ..parse.changelogs.markup import Links, defined_links, link_names, links_among
from ..parse.changelogs.names import is_changelog, may_name_a_changelog, pathspecs
from ..parse.changelogs.releases import Releases
from ..store.protocol import FORMAT
from ..types import Warn
from .decoding import decoded, uncoloured, warn_if_garbled

_COPIED_SHARE = 0.7  # of its words. Then a part is another file's, in other markup


class Copy(NamedTuple):
    path: str
    blob: str


class Outline(NamedTuple):
    """What is kept of one part of a copy."""

    version: str
    is_unreleased: bool
    words: int
    digest: str  # of its text
    links: str  # a digest of the addresses that its links stand for


def digest_of(values: object) -> str:
    """What an earlier format read is read again."""
    return _digest(json.dumps([FORMAT, values]))


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()


class Copies:
    def __init__(self, folder: Path, choice: str | None, tags: Collection[str], earlier: Remembered) -> None:
        self._folder, self._choice = folder, choice
        self._earlier = earlier if earlier.choice == digest_of(choice) else Remembered()
        self.releases = Releases(tags)
        self._tagged = set(map(_version_key, tags))
        self._measured, self._link_names = cache(_measure), cache(link_names)  # most parts are in many copies
        self._texts: dict[tuple[str, str], tuple[str, Links]] = {}  # by the two digests of an outline
        self._garbled: dict[Copy, str] = {}
        self._repeats: dict[str, bool] = {}
        self._by_end: dict[str, list[Copy]] = {}
        self._asked: set[int] = set()
        self.outlines: dict[Copy, list[Outline]] = {}

    def find(self, ends: Sequence[str], commits: Container[str]) -> dict[str, list[Copy]]:
        """Gives the copies that each commit has, less those that a partial clone lacks.

        `commits` are all that the history has now. A force push may have taken an earlier end away.
        """
        known = [Copy(*each) for each in self._earlier.copies]
        earlier = self._earlier.ends
        by_end = {end: [known[number] for number in numbers] for end, numbers in earlier.items() if end in commits}
        self._by_end = _copies_by_end(self._folder, ends, self._choice, by_end)
        there = {known[int(number)].blob for number in self._earlier.outlines}
        there |= present(self._folder, {copy.blob for own in self._by_end.values() for copy in own} - there)
        return {end: [copy for copy in own if copy.blob in there] for end, own in self._by_end.items()}

    def outline(self, copies: Sequence[Copy], warn: Warn) -> None:
        """Fills `outlines`, in the order of the copies."""
        known = self._known_outlines()
        known |= self._read([copy for copy in copies if copy not in known])
        for copy in copies:
            if copy in known:
                self.outlines[copy] = known[copy]
            else:
                warn(f"{copy.path} is over the limit of {limits.CHANGELOG_BYTES // limits.MIB} MiB for a changelog.")

    def warn_if_garbled(self, copy: Copy, warn: Warn) -> None:
        """Only a copy that was just read is told of."""
        warn_if_garbled(copy.path, [self._garbled.get(copy, "")], warn)

    def text_of(self, copy: Copy, part: Outline) -> tuple[str, Links]:
        if (part.digest, part.links) not in self._texts:
            self._read([copy])
        return self._texts[part.digest, part.links]

    def repeats(self, one: tuple[Copy, Outline], other: tuple[Copy, Outline]) -> bool:
        """Whether the first part has mostly the words of the second."""
        key = one[1].digest + other[1].digest
        if key in self._earlier.repeats:
            self._repeats[key] = self._earlier.repeats[key]
        elif key not in self._repeats:
            own, others = (set(self.text_of(*each)[0].split()) for each in (one, other))
            self._repeats[key] = len(own & others) >= _COPIED_SHARE * len(own)
        return self._repeats[key]

    def remembered(self) -> Remembered:
        copies = _numbered(copy for own in self._by_end.values() for copy in own)
        parts = _numbered(part for own in self.outlines.values() for part in own)
        asked = self._asked | set(map(_version_key, self.releases.asked))
        return Remembered(
            choice=digest_of(self._choice),
            copies=list(copies),
            ends={end: [copies[copy] for copy in own] for end, own in self._by_end.items()},
            parts=list(parts),
            outlines={str(copies[copy]): [parts[part] for part in own] for copy, own in self.outlines.items()},
            tagged=sorted(asked & self._tagged),
            untagged=sorted(asked - self._tagged),
            repeats=self._repeats,
        )

    def _known_outlines(self) -> dict[Copy, list[Outline]]:
        """Tags decide which lines are headings. So the outlines hold while the versions that they met keep theirs."""
        earlier = self._earlier
        if not (self._tagged.issuperset(earlier.tagged) and self._tagged.isdisjoint(earlier.untagged)):
            return {}
        self._asked = {*earlier.tagged, *earlier.untagged}
        parts = [Outline(*each) for each in earlier.parts]
        return {
            Copy(*earlier.copies[int(copy)]): [parts[number] for number in numbers]
            for copy, numbers in earlier.outlines.items()
        }

    def _read(self, copies: Sequence[Copy]) -> dict[Copy, list[Outline]]:
        """Leaves out those that are over the limit."""
        contents = read_files(self._folder, [copy.blob for copy in copies], limits.CHANGELOG_BYTES) if copies else ()
        found = {}
        for copy, data in zip(copies, contents, strict=True):
            if data is not None:
                text = decoded(data)
                if text.count("\ufffd") > data.count("\ufffd".encode()):  # an entry may tell of that character
                    self._garbled[copy] = text
                found[copy] = self._outlined(copy.path, text)
        return found

    def _outlined(self, path: str, text: str) -> list[Outline]:
        text = "\n".join(uncoloured(text).replace("\N{NO-BREAK SPACE}", " ").splitlines())
        defined = defined_links(text)
        outlines = []
        for part in self.releases.parts_of(text, path):
            words, digest = self._measured(part.text)
            links = links_among(self._link_names(part.text), defined) if defined else ()
            outline = Outline(part.version, part.is_unreleased, words, digest, _digest(repr(links)) if links else "")
            self._texts.setdefault((digest, outline.links), (part.text, links))
            outlines.append(outline)
        return outlines


def _measure(text: str) -> tuple[int, str]:
    return len(text.split()), _digest(text)


def _version_key(name: str) -> int:
    return zlib.crc32(repr(version(name).value).encode())


def _numbered(values: Iterable[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


def _copies_by_end(
    folder: Path, ends: Sequence[str], choice: str | None, known: Mapping[str, list[Copy]]
) -> dict[str, list[Copy]]:
    """A commit that is not known is compared with the one before it. Only the very first tree is listed whole."""
    is_wanted = cache(partial(is_changelog, choice=choice))
    found = dict(known)
    start = ends[0]
    if start not in known:
        if known:
            start = next(iter(known))
        else:
            files = files_in(folder, start)
            paths = sorted(path for path in files if may_name_a_changelog(path, choice) and is_wanted(path))
            found[start] = [Copy(path, files[path]) for path in paths]
    bases = {end: last for last, end in pairwise([start, *ends]) if end not in found}
    steps = dict(changed_files(folder, bases, pathspecs(choice))) if bases else {}
    for end, last in bases.items():
        files = dict(found[last]) | {file.path: file.new for file in steps.get(end, ()) if is_wanted(file.path)}
        found[end] = [Copy(path, files[path]) for path in sorted(files) if files[path]]
    return {end: found[end] for end in ends}
