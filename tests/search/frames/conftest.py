"""A project whose v1.0.0 crashes in `moor`, and the trace that it prints."""

import pytest

from indexer import Index

from ...support import Repo

PANIC = """panic: runtime error: invalid memory address or nil pointer dereference
goroutine 1 [running]:
runtime.gopanic({0x1})
\t/usr/local/go/src/runtime/panic.go:770 +0x132
example.org/ferry/pkg/dock.moor(0x0)
\t/home/runner/work/ferry/pkg/dock/dock.go:5 +0x1d
example.org/other/pkg/gate.pass(0x0)
\t/root/go/pkg/mod/example.org/other@v1.0.0/pkg/gate/dock.go:5 +0x1d
example.org/ferry/pkg/dock.arrive()
\t/home/runner/work/ferry/pkg/dock/dock.go:16 +0x25
"""
_DOCK = """package dock

func moor(berth *Berth) {
\tlog("mooring")
\tberth.take()
\twait(1)
\twait(2)
\twait(3)
\twait(4)
\twait(5)
\tlog("moored")
}

func arrive() {
\tsignal()
\tmoor(nil)
}
"""


@pytest.fixture(scope="session")
def crashing(tmp_path_factory):
    repo, text = Repo(tmp_path_factory.mktemp("traces") / "ferry"), _DOCK.replace("take()", "hold()")

    def edit(title, old, new, **options):
        nonlocal text
        assert old in text
        text = text.replace(old, new)
        repo.named[title] = repo.commit(title, {"pkg/dock/dock.go": text}, **options)

    edit("Start", "", "")
    edit("Take the berth", "hold()", "take()")
    repo.tag("v1.0.0")
    edit("Reword the log", '"moored"', '"tied up"')
    edit("Fix a leak of ropes", "\twait(5)\n", "\twait(5)\n\tcoil()\n")
    edit("Signal twice", "signal()", "signal(2)")
    edit("Some work", "\tberth.take()", "\tif berth == nil {\n\t\treturn\n\t}\n\tberth.take()")
    repo.tag("v1.0.1")
    edit("Fix it another way", "berth.take()", "berth.try()", on="topic", parents=[repo.tip()])
    return repo


@pytest.fixture(scope="session")
def traced(crashing, new_location):
    index = Index(new_location())
    index.add(crashing.path, diffs=True)
    return index
