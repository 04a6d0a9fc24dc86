"""A small project, and two reports: one that a change clearly fixed, and one that none did."""

from .support import Repo

CODE_LINE = 'assert rewind(Spool(tangled=True), label="<blink>") == "slack"'
REPORT = f"""The winch jams when a tangled rope is rewound

I expected the spool to go slack: instead it hangs -forever. Voilà, "this" is all that I ran:
```
{CODE_LINE}
```
It happens with every rope."""
VAGUE = "Something is odd about the colour\nI saw it on the pier, between a lantern and a winch."


def build_reported(path):
    repo = Repo(path)
    repo.commit("Start the harbour", {"harbour/winch.py": "def rewind(spool, label):\n    return spool.turn()\n"})
    repo.commits([f"Count buoy {number}" for number in range(30)])
    repo.commit("Paint the lantern by the winch", {"paint.txt": "red\n"}, author="Ada Quill <ada@example.org>")
    repo.tag("v1.0.0")
    files = {
        "harbour/winch.py": 'def rewind(spool, label):\n    return "slack" if spool.tangled else spool.turn()\n',
        "tests/test_winch.py": f"def test_tangled():\n    {CODE_LINE}\n",
    }
    repo.commit("Free the winch when a tangled rope jams it\n\nFixes #3", files)
    repo.tag("v1.0.1")
    return repo
