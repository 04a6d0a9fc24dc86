"""A history with every awkward kind of change to a file."""

from .support import Repo, git

DOCK = "def moor(berth):\n" + "".join(f"    step_{number}()\n" for number in range(40))
ROPES = "".join(f"rope {number}\n" for number in range(30))
HOSTILE = "<script>alert(1)</script>\x1b]0;owned\x07\x1b[2J\x9b31m\rhidden\u202e"
_IDENTITY = ("-c", "user.name=Ada Quill", "-c", "user.email=ada@example.org")


def numbered(count, word="line"):
    return "".join(f"{word} {number}\n" for number in range(count))


def build_changes(path):
    repo = Repo(path)
    named = repo.named
    start = {"dock.py": DOCK, "ropes.txt": ROPES, "same.txt": "stays\n", "run.sh": "true\n", "gone.txt": "bye\n"}
    others = {"logo.png": b"\x89PNG\0one", "dos.txt": "a\r\nb\r\n", "tip": "file\n", "ends.txt": "last"}
    named["root"] = repo.commit("Start the harbour", start | others)
    edited = DOCK.replace("step_2()", "light(lantern)").replace("step_35()", "sound(horn)")
    named["merge"] = repo.pull(7, "Light the lantern", files={"dock.py": edited, "lamp.py": "wick = 1\n"})
    named["moves"] = repo.commit(
        "Tidy the shed",
        {
            **dict.fromkeys(("ropes.txt", "same.txt", "gone.txt")),
            "shed/old ropes.txt": ROPES.replace("rope 3\n", "cable 3\n"),
            "shed/same.txt": "stays\n",
            "dos.txt": "a\r\nb\nc\r\n",
            "ends.txt": "last\nlater",
            "empty.txt": "",
            ":odd*[name].txt": "-- a/x\n++ b/x\n@@ -1 +1 @@\ndiff --git a/x b/x\n\\ no\n",
        },
    )
    named["bytes"] = repo.commit(
        "Paint the sign", {"logo.png": b"\x89PNG\0other", "sign.txt": b"caf\xe9\n", "evil.html": f"{HOSTILE}\n"}
    )
    named["modes"] = _commit_entries(repo, "Change what the files are")
    named["large"] = repo.commit(
        "Stock the store",
        {
            "yarn.lock": "plank 1.0\n",
            "long.py": numbered(501, "plank ="),
            "made.c": "int made;\n",
            "huge.txt": numbered(120_000),
            "small.py": "plank = 1\n",
            ".gitattributes": "made.c linguist-generated\n",
        },
    )
    named["nothing"] = repo.commit("Think it over", {})
    return repo


def _commit_entries(repo, message):
    """An executable, a link, a submodule, and a name that is no UTF-8."""
    script, target = repo.git("rev-parse", "main:run.sh"), repo.git("hash-object", "-w", "--stdin", stdin=b"dock.py")
    entries = f"100755 {script}\trun.sh\x00120000 {target}\ttip\x00160000 {'ab' * 20}\tcharts\x00100644 {target}\t"
    repo.git("read-tree", "main")
    git(repo.path, "update-index", "-z", "--index-info", stdin=entries.encode() + b"caf\xe9\n\x1b[2J.txt\0")
    commit = repo.git(*_IDENTITY, "commit-tree", "-p", "main", "-m", message, repo.git("write-tree"))
    repo.git("update-ref", "refs/heads/main", commit)
    return commit
