"""The only place that runs git."""

import fcntl
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from .. import deadline
from ..conventions.forges import without_credentials
from ..errors import SourceError

# A hook or an alias that runs us would otherwise point git at its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
_ALWAYS = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_FLUSH": "0", "LC_ALL": "C"}
# A partial clone would fetch whatever it lacks, one object at a time, into the user's repository.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# A stalled server or a password prompt must not hold the index's lock for ever.
ONLINE = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # which also sets core.askPass and SSH_ASKPASS aside
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "300",
}
_PIPE_BYTES = 1 << 20  # git and its reader both work in bursts, and a small pipe makes each wait for the other


def discover(folder: Path) -> tuple[Path, Path] | None:
    """As git itself would find them from here: the top of the work tree, and the git folder that worktrees share."""
    command = ["git", "rev-parse", "--path-format=absolute", "--git-common-dir", "--is-inside-work-tree", "--show-cdup"]
    try:
        said = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    shared, in_work_tree, up, *_ = *os.fsdecode(said).split("\n"), ""
    top = (folder / up).resolve() if in_work_tree == "true" else Path(shared.removesuffix("/.git"))
    return top, Path(shared)


def configured(*settings: tuple[str, str]) -> dict[str, str]:
    """Settings as environment variables, behind any that the user has set so."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def run(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] = OFFLINE, fine: Sequence[int] = (0,)
) -> bytes:
    return b"".join(stream(folder, *arguments, stdin=stdin, env=env, fine=fine))


def stream(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] = OFFLINE, fine: Sequence[int] = (0,)
) -> Iterator[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {**_ALWAYS, "GIT_CEILING_DIRECTORIES": str(folder.parent), **env}
    # Files, since two more pipes would need threads to keep them from filling up.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(stdin.encode())
        given.seek(0)
        command = ["git", "-C", str(folder), "-c", "safe.bareRepository=all", *arguments]  # the user named it
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=complaints, env=environment, bufsize=0
            )
        except FileNotFoundError as error:
            raise SourceError("git is not on PATH. Install git 2.31 or later.") from error
        with process:
            assert process.stdout
            with suppress(AttributeError, OSError):  # only Linux can, and only within the user's quota
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            try:
                yield from _chunks(process.stdout)
            except BaseException:
                process.kill()
                raise
        if process.returncode not in fine:
            complaints.seek(0)
            said = " ".join(complaints.read(2000).decode(errors="replace").split()) or f"status {process.returncode}"
            raise SourceError(f"git failed: {without_credentials(said)}")


def _chunks(pipe: IO[bytes]) -> Iterator[bytes]:
    """Waits for each no longer than any time limit allows."""
    while True:
        if (left := deadline.check()) is None or select.select([pipe], [], [], left)[0]:
            if not (chunk := pipe.read(1 << 16)):
                return
            yield chunk


def split(chunks: Iterable[bytes], mark: bytes, most: int = sys.maxsize) -> Iterator[bytes]:
    """What follows each mark. Of a part that is longer than `most`, only enough is kept to tell that it is."""
    pending, tail, is_first = bytearray(), b"", True
    for chunk in chunks:
        *ended, rest = (tail + chunk).split(mark)
        if ended:
            ended[0] = bytes(pending + ended[0])
            yield from ended[is_first:]
            pending, is_first = bytearray(), False
        tail = rest[-len(mark) :]  # the next mark may have begun
        if len(pending) <= most:
            pending += rest[: -len(mark)]
    if not is_first:
        yield bytes(pending + tail)
