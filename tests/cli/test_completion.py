"""Completion in real shells, on a terminal. A value from a repository is inserted as text, and never run."""

import os
import pty
import select
import subprocess

import pytest

from ..processes import eventually
from ..support import Command, Repo, program

TAG = "w1.0$(touch${IFS}x)"
SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(commitdex completion bash)"; said() { printf "%s\\0" "$@" >>said; }'),
    "zsh": (
        ["-f", "-i"],
        'autoload compinit; compinit -u -D; eval "$(commitdex completion zsh)"; said() { printf "%s\\0" "$@" >>said; }',
    ),
    "fish": (
        ["--no-config", "-i"],
        'commitdex completion fish | source; function said; printf "%s\\0" $argv >>said; end',
    ),
}
TYPED = {
    "search release:w": f'release:"{TAG}"',
    "search 'path:app/": "path:app/$id.tsx",
    'search "path:app/': "path:app/$id.tsx",
    "search path:app/": "path:app/$id.tsx",
    "search path:my": 'path:"my `touch y` file!"',
    "search ferry sig:s": "sig:storage",
    "search --so": "--sort",
    "has x --in w": TAG,
    "remove o": "odd; touch z",
}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    repo, command = Repo(folder / "odd"), Command(folder / "index", cwd=folder)
    repo.commit("Moor the ferry\n\n/sig storage", {"app/$id.tsx": "", "my `touch y` file!": ""})
    repo.git("tag", TAG)
    command("index", repo.path, "--name", "odd; touch z")
    return command


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_inserts_the_value_as_one_word(odd, tmp_path, shell):
    options, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    said, environment = tmp_path / "said", odd.env | {"TERM": "xterm", "HOME": str(tmp_path)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        ["setsid", "--ctty", program(shell), *options], cwd=tmp_path, env=environment, **streams
    ) as process:

        def last_word(keys):
            def has_run():
                while select.select([ours], [], [], 0.05)[0]:
                    if b"\x1b[0c" in os.read(ours, 65536):  # fish asks what terminal this is
                        os.write(ours, b"\x1b[?6c")
                return said.exists() and said.read_text().endswith("END\0")

            os.write(ours, keys.encode())
            eventually(has_run)
            words = said.read_text().split("\0")
            said.unlink()
            return words[-3]

        try:
            last_word(f"{setup}; said ready END\r")
            # Ctrl-A and Ctrl-E: the completed line becomes the arguments of a function that writes them down.
            found = {typed: last_word(f"commitdex {typed}\t\x01said \x05 END\r") for typed in TYPED}
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert found == TYPED
    assert not {"x", "y", "z"} & {*os.listdir(tmp_path)}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("commitdex se", ["search", "serve"]),
        ("commitdex search si", ["sig:"]),
        ("git dex notes v1 is:act", ["action-required"]),
    ],
)
def test_what_bash_offers(odd, line, offered):
    script = 'eval "$(commitdex completion bash)"; COMP_LINE=$1; COMP_POINT=${#1}; _commitdex; echo "${COMPREPLY[@]}"'
    done = subprocess.run(["bash", "-c", script, "bash", line], env=odd.env, capture_output=True)
    assert (done.stdout.decode().split(), done.stderr) == (offered, b"")
