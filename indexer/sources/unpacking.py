"""Reads the JSON and YAML documents in a file, a folder or an archive."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from .. import limits
from ..errors import SourceError

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DOCUMENT = re.compile(r"\.(?:json|ya?ml)(?:\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_TAR = re.compile(r"\.(?:tar(?:\.gz|\.bz2|\.xz)?|tgz|tbz2|txz)$", re.IGNORECASE)
_UNSUPPORTED = re.compile(r"\.(?:7z|rar|(?:tar|json|ya?ml)\.zstd?|tzst)$", re.IGNORECASE)
_LISTINGS = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|index/)")  # hidden files, and the lists beside Go's advisories
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)

Document = tuple[str, bytes]  # with its name


def is_archive(name: str) -> bool:
    return bool(name.lower().endswith(".zip") or _TAR.search(name) or _UNSUPPORTED.search(name))


def files_in(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # to skip a folder would be to drop its advisories

    if not path.is_dir():
        if path.is_file() and (_DOCUMENT.search(path.name) or is_archive(path.name)):
            yield path
        return
    for parent, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names))
        yield from (file for file in files if _is_wanted(str(file.relative_to(path))) and file.is_file())


class Unpacker:
    """Holds all that it unpacks to the limits, so that a small archive cannot stand for endless work."""

    def __init__(self, most_bytes: int) -> None:
        """Only the first `most_bytes` of each document are read."""
        self._most_bytes = most_bytes
        self._files = self._bytes = 0

    def documents(self, path: Path, name: str) -> Iterator[Document]:
        try:
            with path.open("rb") as file:
                yield from self._unpacked(file, name)
        except (*_DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # the decompressors raise this class too, with no number
                raise SourceError(f"{name} cannot be read: {error.strerror}.") from error
            cause = str(error).partition("\n")[0].rstrip(":")
            raise SourceError(f"{name} is a damaged or encrypted archive ({cause}). Download it again.") from error

    def _unpacked(self, file: IO[bytes], name: str) -> Iterator[Document]:
        if _UNSUPPORTED.search(name):
            raise SourceError(f"{name} is packed in a form that cannot be read. Unpack it, or give a zip or a tarball.")
        if not is_archive(name):
            yield name, self._read(file, name)
            return
        for member, opened in self._tar_members(file) if _TAR.search(name) else self._zip_members(file):
            if is_archive(member):
                raise SourceError(f"{name} holds another archive, {member}. Unpack the outer one.")
            yield member, self._read(opened, member)

    def _zip_members(self, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with zipfile.ZipFile(file) as archive:
            for member in sorted(archive.filelist, key=lambda each: each.filename):
                name = member.filename.replace("\\", "/")
                if not member.is_dir() and _is_wanted(name):
                    with archive.open(member) as opened:
                        yield name, opened

    def _tar_members(self, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with tarfile.open(fileobj=file) as archive:
            for count, member in enumerate(archive, 1):
                # Even to pass over a member is to unpack it.
                require_within_limits(count, member.offset_data + member.size)
                if member.isfile() and _is_wanted(member.name) and (opened := archive.extractfile(member)):
                    yield member.name, opened
            _require_a_proper_end(archive)

    def _read(self, file: IO[bytes], name: str) -> bytes:
        opener = _OPENERS.get(Path(name).suffix.lower())
        data: bytes = (opener(file) if opener else file).read(self._most_bytes)
        self._files += 1
        self._bytes += len(data)
        require_within_limits(self._files, self._bytes)
        return data


def _require_a_proper_end(archive: tarfile.TarFile) -> None:
    """The library takes a cut or damaged header for the end, which would drop the later advisories without a word."""
    assert archive.fileobj
    archive.fileobj.seek(archive.offset)
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it ends too early")
    archive.fileobj.read(limits.MIB)  # a checksum comes after the padding


def _is_wanted(name: str) -> bool:
    return bool(_DOCUMENT.search(name) or is_archive(name)) and not _LISTINGS.search(name)


def require_within_limits(files: int, size: int) -> None:
    remedy = "Give the advisories of one ecosystem."
    if files > limits.ADVISORY_FILES:
        raise SourceError(f"It holds over {limits.ADVISORY_FILES:,} files, which is the limit. {remedy}")
    if size > limits.ADVISORY_BYTES:
        raise SourceError(f"Unpacked, it is over the limit of {limits.ADVISORY_BYTES // limits.MIB:,} MiB. {remedy}")
