"""Reads a repository's changelogs as they stand at the end of each line."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path

from ..conventions.versions import version
from ..model.refs import Refs
from ..model.written import Changelogs, Written
from ..parse.changelogs.entries import entries_in
from ..parse.changelogs.names import NONE, is_the_projects_own
from ..parse.changelogs.releases import Releases
from ..types import Warn
from .changelog_copies import Copies, Copy, Outline, digest_of

_FEWEST_OF_A_LOG = 10  # entries. A file with fewer may be a page of the manual, or a pointer to the real changelog
_WORDS_OF_AN_ENTRY = 4  # with its bullet. A copy that is shorter by less has only had its wording mended

_Outlines = Mapping[Copy, list[Outline]]


def read_changelogs(
    folder: Path,
    ends: Mapping[str, Sequence[str]],
    commits: Container[str],
    refs: Refs,
    earlier: Changelogs,
    warn: Warn,
) -> Changelogs:
    """`ends` has the last commit of each line, the main line's first, with the releases that it is."""
    choice = refs.chosen_changelogs
    if choice == NONE or not ends:
        return Changelogs()
    copies = Copies(folder, choice, refs.tags, earlier.remembered)
    held_by: dict[Copy, list[str]] = {}  # the releases that have each copy
    for end, own in copies.find(list(ends), commits).items():
        for copy in own:
            held_by.setdefault(copy, []).extend(ends[end])
    state = digest_of([choice, sorted(refs.tags), *held_by.items()])
    if state == earlier.state:
        return earlier
    copies.outline(list(held_by), warn)
    outlines = _trusted(copies.outlines, held_by, is_chosen=bool(choice))
    for _, newest in sorted({copy.path: copy for copy in reversed(outlines)}.items()):
        copies.warn_if_garbled(newest, warn)
    parts = dict(_entries_by_part(copies, outlines, earlier.by_part()))
    entries = [entry for own in parts.values() for entry in own]
    problems = _problems(outlines, Counter(entry.path for entry in entries), copies.releases, refs)
    for path, cause in problems.items():
        warn(f"{path} gave no releases: {cause}.")
    sizes = [[digest, len(own)] for digest, own in parts.items()]
    return Changelogs(state, entries, sizes, problems, copies.remembered())


def _trusted(outlines: _Outlines, held_by: Mapping[Copy, list[str]], *, is_chosen: bool) -> dict[Copy, list[Outline]]:
    paths = {
        copy.path
        for copy, parts in outlines.items()
        if is_chosen or is_the_projects_own(copy.path) or _keeps_step(parts, held_by[copy])
    }
    return {copy: parts for copy, parts in outlines.items() if copy.path in paths}


def _entries_by_part(
    copies: Copies, outlines: _Outlines, known: Mapping[str, list[Written]]
) -> Iterator[tuple[str, list[Written]]]:
    """Parsers are slow, so a part that is as it was at the last update keeps its entries."""
    for copy, part in _best_parts(copies, outlines):
        digest = digest_of([copy.path, part])
        if digest in known:
            yield digest, known[digest]
        else:
            text, links = copies.text_of(copy, part)
            entries = entries_in(text, copy.path, links, keeps_prose=bool(part.version))
            yield digest, [entry._replace(version=part.version) for entry in entries]


def _best_parts(copies: Copies, outlines: _Outlines) -> list[tuple[Copy, Outline]]:
    """Gives one copy of each part. The newest is taken, unless an older one says more: a line's own is whole,
    where the main line's may lag. A file that was renamed or split adds only the releases that no newer file has."""
    best: dict[tuple[str, str], tuple[Copy, Outline]] = {}
    first_path: dict[str, str] = {}  # by version, among the project's own files
    for copy, parts in outlines.items():
        is_own = is_the_projects_own(copy.path)
        for part in parts:
            key = copy.path, part.version or part.digest
            if is_own and part.version and key not in best:
                other = best.get((first_path.setdefault(part.version, copy.path), part.version))
                if other and copies.repeats((copy, part), other):
                    continue
            if key not in best or part.words >= best[key][1].words + _WORDS_OF_AN_ENTRY:
                best[key] = copy, part
    return list(best.values())


def _problems(outlines: _Outlines, counts: Mapping[str, int], releases: Releases, refs: Refs) -> dict[str, str]:
    """Gives the files that gave no release, each with the cause. `counts` has the number of entries of each."""
    parts: dict[str, list[Outline]] = defaultdict(list)
    for copy, own in outlines.items():
        parts[copy.path] += own
    working = {path for path, own in parts.items() if any(releases.is_tag(part.version) for part in own)}
    problems = {}
    for path, own in parts.items():
        is_a_document = "/" in path and is_the_projects_own(path) and not any(part.version for part in own)
        fewest = _FEWEST_OF_A_LOG if working or is_a_document else 1
        is_a_log = counts[path] >= fewest and not (working and is_a_document)
        if is_a_log and path not in working and (cause := _cause(own, refs)):
            problems[path] = cause
    return problems


def _cause(parts: list[Outline], refs: Refs) -> str | None:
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


def _keeps_step(parts: list[Outline], releases: Sequence[str]) -> bool:
    """Whether its newest part is of the line of a release that holds it, as a library's own changelog's is not."""
    newest = [version(part.version).numbers[:2] for part in parts if part.version][:1]
    return any(version(release).numbers[:2] in newest for release in releases)
