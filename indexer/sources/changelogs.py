"""Reads a repository's changelogs as they stand at the end of each line."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .. import limits
from ..conventions.versions import version
from ..git.objects import changed_files, files_in, present, read_files
from ..model.refs import Refs
from ..model.written import Changelogs, Written
from ..parse.changelogs.entries import entries_in
from ..parse.changelogs.markup import defined_links, links_used
from ..parse.changelogs.names import NONE, is_changelog, is_the_projects_own, may_name_a_changelog, pathspecs
from ..parse.changelogs.releases import Part, Releases
from ..store.protocol import FORMAT
from ..types import Warn
from .decoding import decoded, warn_if_garbled

_COPIED_SHARE = 0.7  # of its words. Then a part is another file's, in other markup
_FEWEST_OF_A_LOG = 10  # entries. Beside a changelog that works, a file with fewer is only a pointer to that


class _Copy(NamedTuple):
    """A changelog as it stands at the end of some line."""

    path: str
    parts: list[Part]
    links: Mapping[str, str]


def read_changelogs(
    folder: Path, ends: Mapping[str, Sequence[str]], refs: Refs, earlier: Changelogs, warn: Warn
) -> Changelogs:
    """`ends` has the last commit of each line, the main line's first, with the releases that it is."""
    choice = refs.chosen_changelogs
    if choice == NONE or not ends:
        return Changelogs()
    blobs = _blobs(folder, ends, choice)
    there = present(folder, {blob for _, blob in blobs})
    blobs = {copy: releases for copy, releases in blobs.items() if copy[1] in there}
    state = _digest([choice, sorted(refs.tags), *blobs.items()])
    if state == earlier.state:
        return earlier
    releases = Releases(refs.tags)
    copies = _trusted_copies(folder, blobs, choice, releases, warn)
    parts = dict(_entries_by_part(copies, earlier.by_part()))
    entries = [entry for own in parts.values() for entry in own]
    problems = _problems(copies, Counter(entry.path for entry in entries), releases, refs)
    for path, cause in problems.items():
        warn(f"{path} gave no releases: {cause}.")
    return Changelogs(state, entries, [[digest, len(own)] for digest, own in parts.items()], problems)


def _digest(values: object) -> str:
    """What an earlier format read is read again."""
    return hashlib.blake2s(json.dumps([FORMAT, values]).encode(), digest_size=12).hexdigest()


def _trusted_copies(
    folder: Path, blobs: Mapping[tuple[str, str], list[str]], choice: str | None, releases: Releases, warn: Warn
) -> list[_Copy]:
    copies = []
    newest: dict[str, str] = {}
    trusted = {path for path, _ in blobs if choice or is_the_projects_own(path)}
    contents = read_files(folder, [blob for _, blob in blobs], limits.CHANGELOG_BYTES)
    for (path, blob), data in zip(blobs, contents, strict=True):
        if data is None:
            warn(f"{path} is over the limit of {limits.CHANGELOG_BYTES // limits.MIB} MiB for a changelog.")
            continue
        text = "\n".join(decoded(data).replace("\N{NO-BREAK SPACE}", " ").splitlines())
        newest.setdefault(path, "" if "\ufffd".encode() in data else text)  # an entry may tell of that character
        copy = _Copy(path, releases.parts_of(text, path), defined_links(text))
        copies.append(copy)
        if _keeps_step(copy.parts, blobs[path, blob]):
            trusted.add(path)
    for path in sorted(trusted & newest.keys()):
        warn_if_garbled(path, [newest[path]], warn)
    return [copy for copy in copies if copy.path in trusted]


def _entries_by_part(copies: list[_Copy], known: Mapping[str, list[Written]]) -> Iterator[tuple[str, list[Written]]]:
    """Parsers are slow, so a part that is as it was at the last update keeps its entries."""
    for copy, part in _best_parts(copies):
        links = links_used(part.text, copy.links)
        digest = _digest([copy.path, part, links])
        if digest in known:
            yield digest, known[digest]
        else:
            entries = entries_in(part.text, copy.path, links, keeps_prose=bool(part.version))
            yield digest, [entry._replace(version=part.version) for entry in entries]


def _best_parts(copies: list[_Copy]) -> list[tuple[_Copy, Part]]:
    """Gives one copy of each part. The newest is taken, unless an older one has more items: a line's own is whole,
    where the main line's may lag. A file that was renamed or split adds only the releases that no newer file has."""
    best: dict[tuple[str, str], tuple[_Copy, Part]] = {}
    first_path: dict[str, str] = {}  # by version, among the project's own files
    for copy in copies:
        is_own = is_the_projects_own(copy.path)
        for part in copy.parts:
            key = copy.path, part.version or part.text
            if is_own and part.version and key not in best:
                other = best.get((first_path.setdefault(part.version, copy.path), part.version))
                if other and _is_a_copy_of(part, other[1]):
                    continue
            if key not in best or _is_longer(part, best[key][1]):
                best[key] = copy, part
    return list(best.values())


def _is_longer(part: Part, other: Part) -> bool:
    """Words count, since addresses and markup come and go."""
    return part.text != other.text and len(part.text.split()) > len(other.text.split())


def _is_a_copy_of(part: Part, other: Part) -> bool:
    words = set(part.text.split())
    return len(words.intersection(other.text.split())) >= _COPIED_SHARE * len(words)


def _problems(copies: list[_Copy], counts: Mapping[str, int], releases: Releases, refs: Refs) -> dict[str, str]:
    """Gives the files that gave no release, each with the cause. `counts` has the number of entries of each."""
    parts: dict[str, list[Part]] = defaultdict(list)
    for copy in copies:
        parts[copy.path] += copy.parts
    working = {path for path, own in parts.items() if any(releases.is_tag(part.version) for part in own)}
    problems = {}
    for path, own in parts.items():
        is_a_document = "/" in path and is_the_projects_own(path) and not any(part.version for part in own)
        is_a_log = counts[path] >= _FEWEST_OF_A_LOG and not is_a_document if working else counts[path] > 0
        if is_a_log and path not in working and (cause := _cause(own, refs)):
            problems[path] = cause
    return problems


def _cause(parts: list[Part], refs: Refs) -> str | None:
    """A file that tells only of the next release has no fault."""
    versions = list(dict.fromkeys(part.version for part in parts if part.version))
    if not versions:
        is_all_new = not refs.tags or any(part.is_unreleased for part in parts)
        return None if is_all_new else "none of its headings names a version"
    if not refs.tags:
        return "the repository has no tags, which `git fetch --tags` may bring"
    if len(versions) == 1 and version(versions[0]).numbers >= max(version(tag).numbers for tag in refs.tags):
        return None
    return f"its headings name versions such as {versions[0]}, and no tag does"


def _blobs(folder: Path, ends: Mapping[str, Sequence[str]], choice: str | None) -> dict[tuple[str, str], list[str]]:
    """By path and blob, the releases that have the file so. Only the first tree is listed whole."""
    is_wanted = cache(partial(is_changelog, choice=choice))
    files = files_in(folder, next(iter(ends)))
    files = {path: blob for path, blob in files.items() if may_name_a_changelog(path, choice) and is_wanted(path)}
    steps = dict(changed_files(folder, {end: last for last, end in pairwise(ends)}, pathspecs(choice)))
    copies: dict[tuple[str, str], list[str]] = {}
    for end, releases in ends.items():
        files |= {file.path: file.new for file in steps.get(end, ()) if is_wanted(file.path)}
        for path, blob in files.items():
            if blob:
                copies.setdefault((path, blob), []).extend(releases)
    return copies


def _keeps_step(parts: list[Part], releases: Sequence[str]) -> bool:
    """Whether its newest part is of the line of a release that holds it, as a library's own changelog's is not."""
    newest = [version(part.version).numbers[:2] for part in parts if part.version][:1]
    return any(version(release).numbers[:2] in newest for release in releases)
