"""Real repositories and the real command, for tests."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE_LOG = ROOT / "examples" / "invented-log.txt"
BIN = Path(sys.executable).parent
BANNER = "Automatic merge from submit-queue"
IDENTITY = ("-c", "user.name=Ada Quill", "-c", "user.email=ada@example.org")
START = 1_500_000_000
DAY = 86_400


def git(folder, *arguments, stdin=b""):
    done = subprocess.run(["git", "-C", folder, *map(str, arguments)], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def note(text):
    return f"```release-note\n{text}\n```"


class Repo:
    """Writes commits byte for byte, a day apart."""

    def __init__(self, path, *options):
        self.path, self.clock, self.named = Path(path), START, {}
        self.path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", *options)

    def git(self, *arguments, stdin=b""):
        return git(self.path, *arguments, stdin=stdin).decode(errors="replace").strip()

    def tip(self, branch="main"):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or None

    def commit(
        self, message, files=None, *, on="main", parents=None, author="Zoë Example <zoe@example.org>", authored=None
    ):
        """`files` maps paths to content, or to None to delete one. With `on=None`, no branch moves."""
        parents = [parent for parent in [self.tip(on)] if parent] if parents is None else parents
        stream = self._command(on or "scratch", message, files, author, authored, parents)
        commit = self.git("fast-import", "--quiet", "--force", stdin=stream + b"\nget-mark :1\n")
        if not on:
            self.git("update-ref", "-d", "refs/heads/scratch")
        return commit

    def commits(self, messages):
        """Many commits on main, quickly. Returns their hashes."""
        tip = self.tip()
        stream = b"".join(
            self._command("main", message, None, "Zoë Example <zoe@example.org>", None, [tip] if tip and not n else [])
            for n, message in enumerate(messages)
        )
        self.git("fast-import", "--quiet", stdin=stream)
        return self.git("rev-list", "--reverse", f"-{len(messages)}", "main").split()

    def pull(self, number, title, body="", *, commits=None, files=None, on="main", branch="work", handle="example-dev"):
        """Merges a pull request as the Kubernetes bot does. Returns the merge; with no title, the bot gives none."""
        base = side = self.tip(on)
        files = files or {f"changes/{number}.txt": f"{number}"}
        for message in commits or [title]:
            side = self.commit(message, files, on=None, parents=[side])
        text = f"{BANNER}\n\n{title}\n\n{body}" if title else "Auto commit by PR queue bot"
        subject = f"Merge pull request #{number} from {handle}/{branch}"
        bot = "Merge Bot <bot@example.org>"
        return self.commit(f"{subject}\n\n{text}".rstrip() + "\n", files, on=on, parents=[base, side], author=bot)

    def tag(self, name, target="main"):
        self.git(
            "-c", "user.name=Tagger", "-c", "user.email=t@example.org", "tag", "-f", "-a", "-m", name, name, target
        )

    def _command(self, branch, message, files, author, authored, parents):
        self.clock += DAY
        data = message if isinstance(message, bytes) else message.encode()
        head = f"commit refs/heads/{branch}\nmark :1\nauthor {author} {authored or self.clock} +0100\n"
        stream = f"{head}committer {author} {self.clock} +0100\ndata {len(data)}\n".encode() + data + b"\n"
        stream += "".join(f"{'merge' if n else 'from'} {parent}\n" for n, parent in enumerate(parents)).encode()
        for path, content in ({"steps.txt": str(self.clock)} if files is None else files).items():
            data = content.encode() if isinstance(content, str) else content
            stream += (
                f"D {path}\n".encode()
                if data is None
                else f"M 644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
            )
        return stream


def build_story(path):
    """The history that most tests ask about. `named` has the merges by PR number, and two plain commits."""
    repo = Repo(path)
    repo.git("remote", "add", "origin", "https://someone:hunter2@forge.example.org/example/harbour.git")
    named = repo.named
    named["root"] = repo.commit("Start the harbour", {"pkg/ferry/OWNERS": "labels:\n- sig/scheduling\n"})
    named[10] = repo.pull(10, "Add the lantern API", f"/sig apps\n/kind feature\n{note('Lanterns can be listed.')}")
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    named[11] = repo.pull(
        11,
        "Stop the ferry from docking twice",
        "The harbour logged:\n```\nE0312 08:41:17.204511 4410 berth.go:88] failed to reserve berth: ferry is already "
        f"docked at <berth-name>\n```\nFixes #7\n/kind bug\n{note('A ferry gets **one** berth.')}",
        commits=["Wait for the cache in syncFerryStatus", "Test a ferry that docks twice"],
        files={"pkg/ferry/dock.go": "once"},
        handle="Harbour-Master",
    )
    named[12] = repo.pull(
        12,
        "Automated cherry pick of #11: Stop the ferry from docking twice",
        files={"pkg/ferry/dock.go": "once"},
        on="release-1.0",
        branch="automated-cherry-pick-of-#11-upstream-release-1.0",
    )
    repo.tag("v1.0.1", "release-1.0")
    named[13] = repo.pull(13, "Cache tide lookups", f"/sig storage\n{note('Tide lookups are cached.')}")
    repo.tag("v1.1.0-rc.1")
    named[14] = repo.pull(14, 'Revert "Cache tide lookups"', "Reverts example/harbour#13", branch="revert-13-work")
    named[15] = repo.pull(15, "Drop the anchor store", f"/sig storage\n{note('ACTION REQUIRED: export your anchors.')}")
    named[16] = repo.pull(16, None, commits=["Polish the lantern glass"])
    repo.tag("v1.1.0")
    named["hostile"] = repo.commit(
        '=HYPERLINK("x") <script>alert(1)</script>\n\n'
        "Run `ping <pod-name>` in \x1b[31mred\x1b]0;title\x07 on <node-name>."
        "\n\n[click](javascript:alert(1)) ![pixel](https://tracker.example.org/p.png)\n"
    )
    return repo


class Command:
    """The installed `commitdex`, on one index."""

    def __init__(self, index, cwd=None):
        self.index, self.cwd = str(index), cwd

    @property
    def env(self):
        return {**os.environ, "COMMITDEX_INDEX": self.index, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def __call__(self, *arguments, stdin=b"", status=0, **options):
        """With `status=None`, any exit status will do."""
        options = {"env": self.env, "cwd": self.cwd, "timeout": 120, **options}
        done = subprocess.run([BIN / "commitdex", *map(str, arguments)], input=stdin, capture_output=True, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr and "Unexpected failure" not in done.stderr, done.stderr
        assert status in (None, done.returncode), (done.returncode, done.stderr)
        return done

    def json(self, *arguments, status=0):
        return json.loads(self(arguments[0], "--json", *arguments[1:], status=status).stdout)

    def start(self, *arguments, **options):
        options = {"env": self.env, "cwd": self.cwd, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([BIN / "commitdex", *map(str, arguments)], **options)


def program(name):
    """Its path. A machine without it skips the test, unless that is CI."""
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {name}")
    return path


def everything(index, query=""):
    """Each matching record, by id."""
    return {record["id"]: record for record in index.records(query, fold=False)}


def titles(index, query):
    return sorted(record["title"] for record in everything(index, query).values())
