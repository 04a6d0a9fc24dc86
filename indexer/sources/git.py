"""The only place that runs git."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..conventions.forges import without_credentials
from ..errors import SourceError

# A hook or an alias that runs us would otherwise point git at its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
_ALWAYS = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_FLUSH": "0", "LC_ALL": "C"}
# A partial clone would fetch whatever it lacks, one object at a time, into the user's repository.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# A stalled server or a password prompt must not hold the index's lock for ever.
_ONLINE = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "300",
}


def run(folder: Path, *arguments: str, stdin: str = "", online: bool = False, fine: Sequence[int] = (0,)) -> bytes:
    return b"".join(stream(folder, *arguments, stdin=stdin, online=online, fine=fine))


def stream(
    folder: Path, *arguments: str, stdin: str = "", online: bool = False, fine: Sequence[int] = (0,)
) -> Iterator[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {**_ALWAYS, **(_ONLINE if online else _OFFLINE), "GIT_CEILING_DIRECTORIES": str(folder.parent)}
    # Files, since two more pipes would need threads to keep them from filling up.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(stdin.encode())
        given.seek(0)
        command = ["git", "-C", str(folder), "-c", "safe.bareRepository=all", *arguments]  # the user named it
        try:
            process = subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=complaints, env=environment)
        except FileNotFoundError as error:
            raise SourceError("git is not on PATH. Install git 2.31 or later.") from error
        with process:
            assert process.stdout
            try:
                while chunk := process.stdout.read(1 << 16):
                    yield chunk
            except BaseException:
                process.kill()
                raise
        if process.returncode not in fine:
            complaints.seek(0)
            said = " ".join(complaints.read(2000).decode(errors="replace").split()) or f"status {process.returncode}"
            raise SourceError(f"git failed: {without_credentials(said)}")
