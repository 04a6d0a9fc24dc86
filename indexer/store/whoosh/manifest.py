"""commitdex.json: the one file that says what an index consists of. Replacing it publishes an update."""

import hmac
import json
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import IndexUnavailableError
from ...locks import opened
from ...model.record import Json
from ..protocol import FORMAT, IndexVersion, require_version

NAME = "commitdex.json"
LOCK = "commitdex.lock"
HOLDER = "commitdex.holder"
# The only files that we ever delete.
DATA_FILE = re.compile(r"MAIN_[0-9a-f]{16}\.(?:seg|terms)|_MAIN_[0-9]+\.toc(?:\.[0-9.]+)?|[0-9a-f]{16}\.(?:blob|draft)")
_HARMLESS = re.compile(
    rf"README\.md|\.gitignore|\.gitkeep|\.DS_Store|lost\+found|{LOCK}|{HOLDER}|[0-9a-f]{{16}}\.draft"
)


class Manifest(NamedTuple):
    format: int
    generation: int  # 0 until the first update is published
    sources: dict[str, Json]
    blobs: dict[str, dict[str, Json]]  # by source and name: file, size, checksum
    segments: list[Json]  # name, count, size, checksum, stored_checksum, pages, lengths, deleted
    toc: Json | None = None  # Whoosh's table of contents: file, size, checksum, head
    analyser: str = ""

    def files(self) -> list[Json]:
        """Each with its name in `file`, its size and its checksum."""
        segments = [{**entry, "file": f"{entry['name']}.seg"} for entry in self.segments]
        terms = (entry.get("terms") for entry in segments)  # a file of its own in formats 2 and 3
        blobs = (blob for blobs in self.blobs.values() for blob in blobs.values())
        return [*segments, *filter(None, (*terms, *blobs, self.toc))]


EMPTY = Manifest(FORMAT, 0, {}, {}, [])


def read(folder: Path, label: str) -> bytes | None:
    """None for a folder that is absent or as good as empty."""
    try:
        names = [] if (folder / NAME).exists() or not folder.exists() else os.listdir(folder)
        others = sorted(name for name in names if not _HARMLESS.fullmatch(name))
        with suppress(FileNotFoundError):
            return (folder / NAME).read_bytes()
    except OSError as error:
        message = f"{label} cannot be read as an index: {error.strerror}. Name a folder with --index."
        raise IndexUnavailableError("foreign", message) from error
    if any(name.endswith(".blob") and DATA_FILE.fullmatch(name) for name in others):
        message = f"The index at {label} is damaged: {NAME} is missing. Move the folder away and index again."
        raise IndexUnavailableError("damaged", message)
    if others:
        message = (
            f"{label} is not an index: it holds other files, such as {others[0]}. Name an empty folder with --index."
        )
        raise IndexUnavailableError("foreign", message)
    return None


def parse(data: bytes, label: str, *, signed: bool) -> Manifest:
    try:
        fields = json.loads(data)
        found = int(fields.pop("format"))
        require_version(IndexVersion(found, ""), label, older_will_do=True)
        checksum = fields.pop("checksum")
        signature = fields.pop("signature")
        body = _canonical(fields)
        if checksum != zlib.crc32(body + signature.encode()):
            raise ValueError("wrong checksum")
        manifest = Manifest(found, **fields)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        message = f"The index at {label} is damaged: {NAME} is unreadable. Move the folder away and index again."
        raise IndexUnavailableError("damaged", message) from error
    if signed and not (signature and signature == _sign(body, create_key=False)):
        raise IndexUnavailableError(
            "untrusted",
            f"{label} was not built by this user, and an index can make commitdex run what its author chose. "
            f"Delete it to build a new one. If you trust it, name it: --index {label}",
        )
    return manifest


def is_signed(folder: Path) -> bool:
    try:
        parse((folder / NAME).read_bytes(), "", signed=True)
    except IndexUnavailableError:
        return False
    return True


def publish(folder: Path, manifest: Manifest, *, sign: bool = True) -> None:
    fields = manifest._asdict()
    del fields["format"]
    body = _canonical(fields)
    signature = _sign(body, create_key=True) if sign else ""
    seal = {"checksum": zlib.crc32(body + signature.encode()), "signature": signature}
    draft = folder / f"{new_name()}.draft"
    write_synced(draft, _canonical(manifest._asdict() | seal))
    sync(folder)  # the files that it names must be in the folder before it is
    draft.replace(folder / NAME)
    sync(folder)


def describe(name: str, data: bytes) -> Json:
    return {"file": name, "size": len(data), "checksum": zlib.crc32(data)}


def checksum(path: Path) -> int:
    found = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            found = zlib.crc32(piece, found)
    return found


def new_name() -> str:
    return os.urandom(8).hex()


def write_synced(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync(path: Path) -> None:
    with opened(path) as descriptor:
        os.fsync(descriptor)


def _canonical(fields: Json) -> bytes:
    return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()


def _sign(body: bytes, *, create_key: bool) -> str:
    """Proof that this user wrote the manifest. Empty with no key: the index then opens only when it is named."""
    path = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "commitdex", "key")
    try:
        if create_key and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_name(new_name())
            write_synced(draft, os.urandom(32))
            with suppress(FileExistsError):  # another process was first, and may have signed with its key
                os.link(draft, path)
            draft.unlink()
        return hmac.digest(path.read_bytes(), body, "sha256").hex()
    except OSError:
        return ""
