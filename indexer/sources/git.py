"""The only place that runs git. No setting of a repository can make it run another program."""

import fcntl
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from .. import deadline, limits
from ..conventions.forges import without_credentials
from ..errors import SourceError

# A hook or an alias that runs us would otherwise point git at its own repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"),
    "GIT_CONFIG",
)
_ALWAYS = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_FLUSH": "0", "LC_ALL": "C"}
_SETTINGS = (
    ("core.fsmonitor", ""),
    ("core.hooksPath", os.devnull),
    ("log.showSignature", "false"),
    ("safe.bareRepository", "all"),  # the user named it
    ("diff.renameLimit", str(limits.EDITED_RENAMES)),
)
# A bare repository can be committed into another with its configuration, so each of these is emptied.
_PROGRAM_SETTINGS = (
    r"^((diff|filter|hook|merge)\..*\.(clean|command|driver|process|required|smudge|textconv)"
    r"|core\.alternaterefscommand|diff\.external|fetch\.bundleuri|gpg\..*program)$"
)
# They read no file's contents.
_REF_COMMANDS = ("config", "ls-tree", "merge-base", "rev-parse", "show-ref", "symbolic-ref", "worktree")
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


class Checkout(NamedTuple):
    top: Path  # of the work tree; the git folder itself where there is none
    git_folder: Path
    shared: Path  # the git folder that worktrees share


def discover(folder: Path) -> Checkout | None:
    """The repository that git itself would use from here."""
    found = _discover(folder, _own_environment())
    # A hook is given its git folder alone, and git then takes whichever folder it is in for the top.
    named = _discover(folder, dict(os.environ)) if "GIT_DIR" in os.environ else None
    if named and not (found and found.git_folder == named.git_folder):
        return named._replace(top=named.git_folder)
    return found


def _discover(folder: Path, environment: dict[str, str]) -> Checkout | None:
    facts = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
    try:
        done = subprocess.run(
            ["git", "rev-parse", *facts],
            cwd=folder,
            env=environment | _ALWAYS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        return None
    if done.returncode:
        if b"not a git repository" in done.stderr:
            return None
        raise SourceError(f"git refuses this repository: {done.stderr.decode(errors='replace').strip()}")
    git_folder, shared, in_work_tree, up, *_ = *os.fsdecode(done.stdout).split("\n"), ""
    top = (folder / up).resolve()
    if in_work_tree != "true" or not os.path.exists(top / ".git"):  # core.worktree can name any folder
        top = Path(git_folder.removesuffix("/.git"))
    return Checkout(top, Path(git_folder), Path(shared))


def configured(*settings: tuple[str, str], within: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Settings as environment variables, behind any that are set so already."""
    first = int(within.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def _environment(folder: Path, command: str, extra: Mapping[str, str]) -> dict[str, str]:
    environment = _own_environment() | _ALWAYS | {"GIT_CEILING_DIRECTORIES": str(folder.parent), **extra}
    names = () if command in _REF_COMMANDS else _program_settings(folder, int(time.monotonic()))
    # An empty merge driver would pass for one that has merged.
    emptied = ((name, "false" if name.endswith(".driver") else "") for name in names)
    return environment | configured(*_SETTINGS, *emptied, within=environment)


@lru_cache(maxsize=8)
def _program_settings(folder: Path, second: int) -> list[str]:
    """Asked anew each second, since one answer can run git dozens of times."""
    names = run(folder, "config", "-z", "--name-only", "--get-regexp", _PROGRAM_SETTINGS, fine=(0, 1))
    return list(map(os.fsdecode, names.split(b"\0")[:-1]))


def run(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] = OFFLINE, fine: Sequence[int] = (0,)
) -> bytes:
    return b"".join(stream(folder, *arguments, stdin=stdin, env=env, fine=fine))


def lines(folder: Path, *arguments: str, stdin: str = "", fine: Sequence[int] = (0,)) -> list[str]:
    return run(folder, *arguments, stdin=stdin, fine=fine).decode(errors="replace").split("\n")[:-1]


def stream(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] = OFFLINE, fine: Sequence[int] = (0,)
) -> Iterator[bytes]:
    environment = _environment(folder, arguments[0], env)
    # Files, since two more pipes would need threads to keep them from filling up.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(stdin.encode())
        given.seek(0)
        command = ["git", "-C", str(folder), *arguments]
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
