"""A served audit of a real project, and then of an invented one at two sizes."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measure import commitdex, git, print_table, serving

_COMMITS_A_FIX = 50
_FIXES_A_RELEASE = 5
_START = 1_500_000_000
_TIMES = slice(11, 15)  # in /proc/PID/stat, after the name: utime, stime, cutime and cstime


class Measured(NamedTuple):
    advisories: int
    waited: float
    worked: float  # processor time, which a busy machine changes less


def descendants_seconds(pid: int) -> float:
    """The processor time of all that a process has started, with the runs of git that those have ended. Linux only."""
    seconds = 0.0
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
            seconds += sum(map(int, fields[_TIMES])) / os.sysconf("SC_CLK_TCK") + descendants_seconds(int(child))
    return seconds


def served_audits(index: Path, versions: list[str]) -> list[Measured]:
    """Asks a server that has answered no audit before."""
    measured = []
    with serving(index) as ask:
        for version in versions:
            worked, start = descendants_seconds(os.getpid()), time.perf_counter()
            checked = ask("", "audit", [("version", version)])["checked"]
            measured.append(Measured(checked, time.perf_counter() - start, descendants_seconds(os.getpid()) - worked))
    return measured


def invented_history(fixes: int) -> Iterator[str]:
    """Commits, releases and advisories all grow with the size. Each fix changes one line in a file of its own."""
    body = "".join(f"int step_{line} = measure({line});\n" for line in range(200))
    for number in range(fixes * _COMMITS_A_FIX):
        fix, step = divmod(number, _COMMITS_A_FIX)
        files = {f"notes/{step}.c": f"int work = {number};\n"}
        if number == 0:
            files = {f"src/part{each}.c": f"{body}copy(part_{each});\n" for each in range(fixes)}
        elif step == 1:
            files = {f"src/part{fix}.c": f"{body}copy_safely(part_{fix});\n"}
        title = (
            f"Bound the copy in part {fix} (CVE-2099-{10_000 + fix})" if step == 1 else f"Do the work of day {number}"
        )
        yield f"commit refs/heads/main\ncommitter A <a@example.org> {_START + 3600 * number} +0000\n"
        yield f"data {len(title)}\n{title}\n"
        for path, text in files.items():
            yield f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
        if step == _COMMITS_A_FIX - 1 and (fix + 1) % _FIXES_A_RELEASE == 0:
            yield f"reset refs/tags/v1.{fix // _FIXES_A_RELEASE}.0\nfrom refs/heads/main\n\n"


def invented_advisory(fix: int) -> dict[str, object]:
    events = [{"introduced": "0"}, {"fixed": f"1.{fix // _FIXES_A_RELEASE}.0"}]
    affected = {"package": {"ecosystem": "npm", "name": "ferry"}, "ranges": [{"type": "SEMVER", "events": events}]}
    return {"id": f"CVE-2099-{10_000 + fix}", "modified": "2099-01-01T00:00:00Z", "affected": [affected]}


def invented_audit(folder: Path, fixes: int) -> float:
    """Gives the processor time of a server's first audit. The audited release has half of the fixes."""
    repository, database = folder / "ferry", folder / "advisories.json"
    repository.mkdir(parents=True)
    git(repository, "init", "--bare", "--initial-branch=main")
    git(repository, "fast-import", "--quiet", stdin="".join(invented_history(fixes)).encode())
    database.write_text(json.dumps([invented_advisory(fix) for fix in range(fixes)]))
    commitdex(folder / "index", "index", "--no-diffs", repository, database)
    version = f"v1.{fixes // _FIXES_A_RELEASE // 2}.0"
    return min(served_audits(folder / "index", [version])[0].worked for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, help="an index of one repository and its advisories")
    parser.add_argument("--versions", nargs="+", default=["HEAD"], help="audited in turn by one server")
    parser.add_argument("--fixes", type=int, default=40, help="in the smaller invented project")
    options = parser.parse_args()
    if options.index:
        measured = zip(options.versions, served_audits(options.index, options.versions), strict=True)
        rows = [[name, str(each.advisories), f"{each.waited:.2f} s", f"{each.worked:.2f} s"] for name, each in measured]
        print_table(["version", "advisories", "waited", "processor time"], rows)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (invented_audit(Path(scratch, str(each)), each * options.fixes) for each in (1, 10))
    row = [f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"]
    print_table([f"{options.fixes} advisories", f"{10 * options.fixes} advisories", "ratio"], [row])


if __name__ == "__main__":
    main()
