"""Holds the edits of some commits against the files of others, as each found them and as it left them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..contents.comparison import Edit, Finding, compare, to_edit, with_later_releases
from ..contents.moved import file_name
from ..contents.text import Code, Versions
from ..conventions.paths import product_files
from ..git.objects import ChangedFile, read_files

_DIGITS = b"0123456789"


class Holding:
    """Reads at once all that some pairs need. A pair is the hash of a change, and that of a commit that may hold it."""

    def __init__(
        self,
        folder: Path,
        files: Mapping[str, Sequence[ChangedFile]],
        pairs: Collection[tuple[str, str]],
        fixes: Collection[str] = (),
    ) -> None:
        """For the changes among `fixes`, a later release of a dependency will do."""
        self._files, self._fixes = files, fixes
        names = {name for pair in pairs for sides in self._sides(*pair).values() for name in sides}
        names.update(blob for change, _ in pairs for file in files[change] for blob in (file.old, file.new))
        listed = sorted(names - {""})
        self._contents = dict(zip(listed, read_files(folder, listed), strict=True))
        self._versions = Versions()
        self._codes: dict[tuple[str, str], Code] = {}
        self._edits: dict[str, list[Edit]] = {}

    def before(self, change: str, holder: str) -> Finding:
        return compare(self.edits(change), self.files_before(change, holder))

    def after(self, change: str, holder: str) -> Finding:
        return compare(self.edits(change), self.files_after(change, holder))

    def files_before(self, change: str, holder: str) -> dict[str, Code]:
        return self._by_path({path: old for path, (old, _) in self._sides(change, holder).items()})

    def files_after(self, change: str, holder: str) -> dict[str, Code]:
        return self._by_path({path: new for path, (_, new) in self._sides(change, holder).items()})

    def replaces_its_lines(self, change: str, holder: str) -> bool:
        """Whether the holder found every line that the change replaces, and left none. Numbers alone say nothing."""
        before, after = self.before(change, holder), self.after(change, holder)
        removed, added = ({mark.run.translate(None, _DIGITS) for mark in marks} for marks in (before.old, before.new))
        is_replacement = any(b"\n" not in run for run in removed) and removed != added
        return (
            is_replacement
            and all(mark.is_found for mark in before.old)
            and not any(mark.is_found for mark in after.old)
        )

    def is_readable(self, change: str) -> bool:
        blobs = (blob for file in self._files[change] for blob in (file.old, file.new) if blob)
        return all(self._contents[blob] is not None for blob in blobs)

    def edits(self, change: str) -> list[Edit]:
        if change not in self._edits:
            files = (file for file in self._files[change] if product_files([file.path]))
            edits = [to_edit(path, self._code(path, old), self._code(path, new)) for path, old, new in files]
            self._edits[change] = list(map(with_later_releases, edits)) if change in self._fixes else edits
        return self._edits[change]

    def _by_path(self, names: Mapping[str, str]) -> dict[str, Code]:
        return {path: self._code(path, name) for path, name in names.items() if self._contents.get(name)}

    def _code(self, path: str, name: str) -> Code:
        if (path, name) not in self._codes:
            self._codes[path, name] = self._versions.code(path, self._contents.get(name) or b"")
        return self._codes[path, name]

    def _sides(self, change: str, holder: str) -> dict[str, tuple[str, str]]:
        """For each file of a change, the holder's before and after. One that it edited may stand in another folder."""
        by_path = {file.path: file for file in self._files[holder]}
        own = {file.path for file in self._files[change]}
        by_name = {file_name(file.path): file for file in self._files[holder] if file.path not in own}
        sides = {}
        for path in (path for path in own if "\n" not in path):
            file = by_path.get(path) or by_name.get(file_name(path))
            unchanged = f"{holder}:{path}"
            sides[path] = (file.old, file.new) if file else (unchanged, unchanged)
        return sides
