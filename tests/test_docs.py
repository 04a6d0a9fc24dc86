"""The docs name everything that a user can type. tests/webui does the same for routes."""

import os
import re
import subprocess

import click
import pytest

import indexer
from indexer.cli import COMMANDS, commitdex
from indexer.types import Frame, FunctionChange, MissingChange, Picks, Printed, Record

from .reports.picks.conftest import GIT_VERSION
from .support import BIN, ROOT


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_row_with_all_its_options(name):
    command = commitdex.get_command(click.Context(commitdex), name)
    assert f"commitdex {name}" in command.help
    (section,) = re.findall(rf"^### `{name}\b.*?(?=^#|\Z)", page("commands.md"), re.MULTILINE | re.DOTALL)
    options = {option for param in command.params for option in param.opts if option.startswith("--")} - {
        "--index",
        "--server",
    }
    assert options == set(re.findall(r"^\| `(--[a-z-]+)", section, re.MULTILINE))


def test_each_qualifier_and_fixed_value_is_documented():
    for qualifier in indexer.QUALIFIERS.values():
        for text in (f"`{qualifier.name}:", *(f"`{value}`" for value in qualifier.values)):
            assert text in page("queries.md")


def test_the_python_api_and_the_json_keys_are_documented(story_index):
    methods = [name for name in vars(indexer.Index) if not name.startswith("_")]
    results, notes = story_index.search("ferry", expand=True), story_index.notes("v1.0.0..v1.1.0")
    status = story_index.status()
    answers = (
        results,
        results["hits"][0],
        story_index.show("#11")[0],
        notes,
        notes["notes"][0],
        status,
        status["sources"][0],
        story_index.has("#11", "v1.0.0"),
        story_index.missing("release-1.0"),
        story_index.audit("v1.0.0"),
    )
    shapes = (Record, Frame, FunctionChange, Printed, MissingChange, Picks)
    keys = (key for each in (*answers, *(shape.__annotations__ for shape in shapes)) for key in each)
    names = [*indexer.__all__, *methods, *keys]
    assert [name for name in names if not re.search(rf"`{name}[`(]", page("api.md"))] == []


def test_the_readme_lists_each_page_and_no_link_is_broken():
    pages = sorted((ROOT / "docs").glob("*.md"))
    assert [path.name for path in pages if f"(docs/{path.name})" not in (ROOT / "README.md").read_text()] == []
    for path in (ROOT / "README.md", *pages):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text()):
            assert (path.parent / target).exists(), (path.name, target)


def test_the_guides_examples_print_what_it_shows(tmp_path):
    subprocess.run([ROOT / "examples" / "make-demo.sh", tmp_path / "demo"], check=True)
    committer = {"GIT_COMMITTER_NAME": "Demo", "GIT_COMMITTER_EMAIL": "demo@example.org"}
    options = {"cwd": tmp_path / "demo", "env": os.environ | committer | {"PATH": f"{BIN}:{os.environ['PATH']}"}}
    sessions = "".join(re.findall(r"^```console\n(.*?)^```", page("guide.md"), re.MULTILINE | re.DOTALL))
    examples = [example.partition("\n") for example in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]]
    assert len(examples) > 10
    for command, _, shown in examples:
        if "--apply-check" in command and GIT_VERSION < (2, 38):
            continue
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        pattern = ".*".join(map(re.escape, shown.strip().split("…")))
        assert done.returncode in (0, 1), (command, done.stdout)
        assert re.fullmatch(pattern, done.stdout.decode().strip() + "\n" * shown.endswith("…\n"), re.DOTALL), command
