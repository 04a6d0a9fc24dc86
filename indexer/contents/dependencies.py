"""A fix that raises a dependency is in any manifest that asks for that release, or for a later one."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..conventions.advisories import advisories_in
from ..conventions.kinds import calls_itself_a_fix
from ..conventions.paths import is_manifest, kind_by_name

_RELEASE = re.compile(rb"(?<![0-9.])([0-9]{1,18}(?:\.[0-9]{1,18})+)(-[0-9A-Za-z.-]+|\.?(?:a|b|rc|dev)[0-9]+)?")
_OWN_VERSION = re.compile(rb"\W*version\W*[=:]", re.IGNORECASE)
_FOR_SAFETY = re.compile("secur|vulnerab", re.IGNORECASE)
_ROUTINE = re.compile(r"\w+\(deps")

# The numbers, whether it is final, and what orders its pre-releases.
Release = tuple[tuple[int, ...], bool, tuple[tuple[int, bytes], ...]]


class Requirement(NamedTuple):
    name: bytes  # its line without the release
    release: Release


def is_a_fix(title: str, message: str) -> bool:
    """A routine update is about one release. Only a fix is about that release and all after it."""
    if _FOR_SAFETY.search(title) or advisories_in(message):
        return True
    return calls_itself_a_fix(title, is_labelled=False) and not _ROUTINE.match(title)


def lists_dependencies(path: str) -> bool:
    return is_manifest(path) and not kind_by_name(path) and not path.startswith("deps/")


@lru_cache(maxsize=4096)  # the versions of one manifest share most of their lines
def requirement_in(line: bytes) -> Requirement | None:
    """The line has no white space."""
    line = line.removesuffix(b"//indirect").removesuffix(b",").removeprefix(b"require")
    found = _RELEASE.search(line)
    if not found or _OWN_VERSION.match(line):
        return None
    numbers = [int(number) for number in found[1].split(b".")]
    while numbers and not numbers[-1]:
        numbers.pop()
    # A longer run of digits is the higher number.
    pieces = tuple((len(piece) if piece.isdigit() else 0, piece) for piece in re.findall(rb"\d+|\D+", found[2] or b""))
    return Requirement(line[: found.start()] + b"*" + line[found.end() :], (tuple(numbers), not found[2], pieces))


def requirements(lines: Sequence[bytes]) -> Iterator[tuple[bytes, Requirement]]:
    """Yields each with its line. In XML, the line before names the dependency."""
    for previous, line in zip([b"", *lines], lines, strict=False):
        if found := requirement_in(line):
            yield line, found._replace(name=previous + found.name) if line.startswith(b"<version>") else found


def lowest_releases(lines: Sequence[bytes]) -> dict[bytes, Release]:
    """Gives what a manifest asks for, by name. It leaves out a Go module that is replaced with another."""
    replaced = [line.removeprefix(b"replace").partition(b"=>")[0] for line in lines if b"=>" in line]
    lowest: dict[bytes, Release] = {}
    for _, (name, release) in requirements(lines):
        if not any(module.startswith(name.removesuffix(b"v*")) for module in replaced):
            lowest[name] = min(release, lowest.get(name, release))
    return lowest
