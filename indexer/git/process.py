"""Runs git. No setting can change what it answers, or make it run another program."""

import fcntl
import os
import re
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

from .. import deadline, limits
from ..errors import SourceError

# A hook or an alias that runs us would otherwise point git at its own repository.
PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# All other variables stay, since a credential helper or an ssh command may read any.
_DROPPED = {
    *PLACES,
    *("GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_CONFIG", "GIT_IMPLICIT_WORK_TREE", "GIT_INTERNAL_SUPER_PREFIX"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_BASENAME_FACTOR", "GIT_ATTR_SOURCE", "GIT_PRINT_SHA1_ELLIPSIS"),
    *("GIT_DEFAULT_HASH", "GIT_REF_PARANOIA", "GIT_ALLOC_LIMIT", "GIT_MMAP_LIMIT", "GIT_CURL_VERBOSE"),
}
ALWAYS = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
    # Only a variable overrules the trace2 settings.
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
}
# These outrank the user's, and a command's own `-c` outranks these. Most are git's defaults.
# Those that describe a work tree, such as core.autocrlf, stay the user's: blame needs them to read its files.
_SETTINGS = {
    "attr.tree": "",
    "clone.rejectShallow": "false",
    "color.diff": "never",
    "color.grep": "never",
    "color.ui": "never",
    "core.abbrev": "auto",
    "core.attributesFile": os.devnull,
    "core.bigFileThreshold": "512m",
    "core.disambiguate": "none",
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.ignoreCase": "false",
    "core.quotePath": "false",
    "core.useReplaceRefs": "false",  # before git 2.42, it overrules the variable
    "diff.algorithm": "myers",
    "diff.context": "3",
    "diff.dstPrefix": "b/",
    "diff.ignoreSubmodules": "none",
    "diff.indentHeuristic": "true",
    "diff.interHunkContext": "0",
    "diff.mnemonicPrefix": "false",
    "diff.noprefix": "false",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renameLimit": str(limits.EDITED_RENAMES),
    "diff.renames": "true",
    "diff.srcPrefix": "a/",
    "diff.submodule": "short",
    "diff.suppressBlankEmpty": "false",
    "grep.column": "false",
    "grep.lineNumber": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.date": "default",
    "log.decorate": "false",
    "log.follow": "false",
    "log.mailmap": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "merge.conflictStyle": "merge",
    "merge.default": "text",
    "merge.directoryRenames": "conflict",
    "merge.renameLimit": str(limits.EDITED_RENAMES),
    "merge.renames": "true",
    "merge.renormalize": "false",
    "safe.bareRepository": "all",  # the user named it
    "submodule.recurse": "false",
}
# Settings that name a program, or belong to a driver of any name. A bare repository can be committed into another
# with its configuration, so these may even be a stranger's.
_DRIVER_SETTINGS = (
    r"^((diff|filter|hook|merge)\..*\."
    r"(algorithm|binary|clean|command|driver|x?funcname|process|required|smudge|textconv)"
    r"|core\.alternaterefscommand|diff\.external|fetch\.bundleuri|gpg\..*program)$"
)
_ANY_HEADING = "^[A-Za-z_$].*"  # what git takes for the start of a function where it has no pattern
# A setting cannot be unset, so each is emptied, unless its last word is here.
_NEUTRAL_VALUES = {
    "algorithm": "myers",
    "binary": "auto",
    "driver": "false",  # an empty merge driver would pass for one that has merged
    "funcname": _ANY_HEADING,
    "xfuncname": _ANY_HEADING,
}
# Git never gets the password of a source's URL, but the address of a proxy or of a mirror may have one.
_QUOTED_CREDENTIALS = r"(?<=://)([^/\s:]*:\S*|[^/\s]*)@"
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
_LOADED = time.monotonic()
_PIPE_BYTES = 1 << 20  # git and its reader both work in bursts, and a small pipe makes each wait for the other
# Git writes 4 kB at a time. A reader that wakes for each of those costs both sides more than the bytes do.
_LONG_OUTPUT, _SMALL_CHUNK, _GATHERING_SECONDS = 1 << 20, 1 << 14, 0.004


def configured(*settings: tuple[str, str], within: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Settings in the variable that `git -c` fills, which outranks all others, and behind any that it has already."""
    earlier = within.get("GIT_CONFIG_PARAMETERS", "")
    added = " ".join(f"{_quoted(key)}={_quoted(value)}" for key, value in settings)
    return {"GIT_CONFIG_PARAMETERS": f"{earlier} {added}".strip()}


def _quoted(text: str) -> str:
    """Git reads only this one of the shell's ways to quote."""
    return "'" + text.replace("'", r"'\''") + "'"


def own_environment() -> dict[str, str]:
    # A trace can go to git's output, or bring a password into an error.
    return {
        name: value for name, value in os.environ.items() if name not in _DROPPED and not name.startswith("GIT_TRACE")
    }


def _environment(folder: Path, command: str, extra: Mapping[str, str]) -> dict[str, str]:
    environment = own_environment() | ALWAYS | {"GIT_CEILING_DIRECTORIES": str(folder.parent), **extra}
    names = () if command in _REF_COMMANDS else _driver_settings(folder, int(time.monotonic() - _LOADED))
    neutral = ((name, _NEUTRAL_VALUES.get(name.rpartition(".")[2], "")) for name in names)
    return environment | configured(*_SETTINGS.items(), *neutral, within=environment)


@lru_cache(maxsize=8)
def _driver_settings(folder: Path, second: int) -> list[str]:
    """Asked anew each second, since one answer can run git dozens of times."""
    names = run(folder, "config", "-z", "--name-only", "--get-regexp", _DRIVER_SETTINGS, fine=(0, 1))
    return list(map(os.fsdecode, names.split(b"\0")[:-1]))


def run(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] = OFFLINE, fine: Sequence[int] = (0,)
) -> bytes:
    return b"".join(stream(folder, *arguments, stdin=stdin, env=env, fine=fine))


def one_a_line(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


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
            raise SourceError(f"git failed: {re.sub(_QUOTED_CREDENTIALS, '', said)}")


def _chunks(pipe: IO[bytes]) -> Iterator[bytes]:
    """Waits for each no longer than any time limit allows."""
    total = 0
    while True:
        seconds_left = deadline.check()
        if seconds_left is not None and not select.select([pipe], [], [], seconds_left)[0]:
            continue
        chunk = pipe.read(1 << 16)
        if not chunk:
            return
        yield chunk
        total += len(chunk)
        if total > _LONG_OUTPUT and len(chunk) < _SMALL_CHUNK:
            time.sleep(_GATHERING_SECONDS)


def split(chunks: Iterable[bytes], mark: bytes, most: int = sys.maxsize) -> Iterator[bytes]:
    """What follows each mark. Of a part that is longer than `most`, only enough is kept to tell that it is."""
    pending = bytearray()
    tail = b""
    is_first = True
    for chunk in chunks:
        *ended, rest = (tail + chunk).split(mark)
        if ended:
            ended[0] = bytes(pending + ended[0])
            if is_first:
                del ended[0]  # it stands before any mark
            yield from ended
            pending, is_first = bytearray(), False
        tail = rest[-len(mark) :]  # the next mark may have begun
        if len(pending) <= most:
            pending += rest[: -len(mark)]
    if not is_first:
        yield bytes(pending + tail)
