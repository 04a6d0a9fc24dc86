"""Reads the news fragments that commits add or edit."""

import io
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from .. import limits
from ..conventions.fragments import SIGNS, is_fragment
from ..errors import SourceError
from ..model.record import Entry
from . import git
from .objects import changed_files, read_files

Fetch = Callable[[Collection[str]], None]

_BATCH, _BATCH_CHARACTERS = 5000, 20 * limits.MIB
_MOST_FRAGMENTS = 8  # a commit with more is a release, a move or an import


def with_fragments(folder: Path, entries: Iterator[Entry], fetch: Fetch | None, *, is_partial: bool) -> Iterator[Entry]:
    """Commits with fragments are held back, so that git is asked about many at once."""
    held: dict[str, Entry] = {}
    size = 0
    for entry in entries:
        listed = "\0".join(entry.paths) if len(entry.parents) < 2 else ""
        if not (any(map(listed.__contains__, SIGNS)) and any(map(is_fragment, entry.paths))):
            yield entry
            continue
        held[entry.key] = entry
        if len(held) >= _BATCH or (size := size + len(entry.message) + len(listed)) > _BATCH_CHARACTERS:
            yield from _read(folder, held, fetch, is_partial=is_partial)
            held, size = {}, 0
    if held:
        yield from _read(folder, held, fetch, is_partial=is_partial)


def _read(folder: Path, entries: dict[str, Entry], fetch: Fetch | None, *, is_partial: bool) -> Iterator[Entry]:
    wanted: dict[str, list[tuple[str, str, str | None]]] = {}
    texts: dict[str, str] = {}
    with suppress(SourceError):  # an object is missing, which costs these notes alone
        for commit, files in changed_files(folder, dict.fromkeys(entries, "")):
            own = [(path, old, new) for path, old, new in files if is_fragment(path)]
            gone = [path for path, _, new in own if not new]
            written = [(path, new, path if old else None) for path, old, new in own if new]
            if len(gone) == len(written) == 1 and not written[0][2]:  # renamed
                written = [(*written[0][:2], gone[0])]
            wanted[commit] = written if len(written) <= _MOST_FRAGMENTS else []
        texts = _texts(
            folder, {blob for files in wanted.values() for _, blob, _ in files}, fetch, is_partial=is_partial
        )
    for key, entry in entries.items():
        yield entry._replace(
            fragments=[[path, texts[blob], was] for path, blob, was in wanted.get(key, ()) if blob in texts]
        )


def _texts(folder: Path, blobs: set[str], fetch: Fetch | None, *, is_partial: bool) -> dict[str, str]:
    def sizes() -> dict[str, int]:
        # Asking a partial clone for a blob that it lacks is an error, so it lists what it has.
        every = ("--batch-all-objects", "--unordered") if is_partial else ()
        asked = "" if is_partial else "".join(f"{blob}\n" for blob in blobs)
        lines = git.run(folder, "cat-file", "--batch-check=%(objectname) %(objectsize)", *every, stdin=asked)
        found = (line.decode().split() for line in io.BytesIO(lines))
        return {blob: int(size) for blob, size in found if blob in blobs and size.isdigit()}

    present = sizes() if blobs else {}
    if fetch and is_partial and blobs - present.keys():
        fetch(sorted(blobs - present.keys()))
        present = sizes()
    small = [blob for blob, size in present.items() if size <= limits.FRAGMENT_BYTES]
    return {
        blob: (data or b"").decode(errors="replace")
        for blob, data in zip(small, read_files(folder, small), strict=True)
    }
