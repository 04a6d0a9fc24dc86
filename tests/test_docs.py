"""The manual, held against the product. tests/webui does the same for routes."""

import os
import re
import shlex
import subprocess
import sys

import click
import pytest

import indexer
from indexer.cli import COMMANDS, commitdex

from .reports.picks.conftest import GIT_VERSION
from .support import BIN, ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
MOST_WORDS = 13_500
COMMITTER = {"GIT_COMMITTER_NAME": "Demo", "GIT_COMMITTER_EMAIL": "demo@example.org"}
# A command, with its here-document if it has one, and then what it prints.
EXAMPLE = re.compile(r"^\$ ([^\n]*<<'END'\n.*?^END|[^\n]*)\n(.*?)(?=^\$ |\Z)", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def examples(text):
    return EXAMPLE.findall("".join(blocks(text, "console")))


def command_named(name):
    return commitdex.get_command(click.Context(commitdex), name)


def anchors(path):
    prose = re.sub(r"^```.*?^```", "", path.read_text(), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(origin, link):
    name, _, anchor = link.partition("#")
    target = origin.parent / name if name else origin
    return not target.exists() or bool(anchor and anchor not in anchors(target))


def check_examples(text, folder):
    """Runs them in order. A `…` stands for any output."""
    environment = os.environ | COMMITTER | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    assert examples(text)
    for command, shown in examples(text):
        if "--apply-check" in command and GIT_VERSION < (2, 38):
            continue
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        printed = done.stdout.decode()
        pattern = ".*".join(map(re.escape, shown.strip().split("…")))
        assert done.returncode in (0, 1), (command, printed)
        assert re.fullmatch(pattern, printed.strip() + "\n" * shown.endswith("…\n"), re.DOTALL), (command, printed)


@pytest.fixture
def demo(tmp_path):
    subprocess.run([ROOT / "examples" / "make-demo.sh", tmp_path / "demo"], check=True)
    return tmp_path / "demo"


@pytest.mark.parametrize("name", [path.name for path in PAGES if examples(path.read_text())])
def test_a_pages_examples_print_what_it_shows(name, demo):
    # On a busy machine, a first build would print its progress.
    subprocess.run([BIN / "commitdex", "index"], cwd=demo, check=True, capture_output=True)
    check_examples(page(name), demo)


def test_the_readmes_four_jobs_work_on_another_project(demo):
    # Its output is that of a real project, so only its commands can be run here.
    ours = {"caplog clear": "berth docking", "966d4fb3e4": "09a348c9b0", "7.1.2": "1.0.0"}
    jobs = [re.sub("|".join(ours), lambda found: ours[found[0]], job) for job, _ in examples(README.read_text())]
    shown = ["…#11…", "…+berth.release()", "…These are related…", "…Smallest upgrade: v1.0.1…"]
    session = "".join(f"$ {job}\n{output}\n" for job, output in zip(jobs, shown, strict=True))
    check_examples(f"```console\n{session}```", demo)


@pytest.mark.parametrize(("release", "status"), [("v1.0.2", 1), ("v1.1.0", 0)])
def test_the_ci_step_stops_a_build_that_lacks_a_fix(demo, release, status):
    step = re.findall("run: (.*)", blocks(page("guide.md"), "yaml")[0])[-1]
    checkout = (
        f"git init --quiet ../ci && cd ../ci && git remote add origin {shlex.quote(str(demo))}"
        f" && git fetch --quiet --tags origin && git checkout --quiet --detach {release}"
    )
    job = f"{checkout} && {step.replace('advisories.zip', '../demo-advisories')}; echo status $?"
    check_examples(f"```console\n$ {job}\n…known advisories…status {status}\n```", demo)


def test_the_python_example_runs(demo):
    example = blocks(page("api.md"), "python")[0].replace("path/to/repository", str(demo))
    done = subprocess.run([sys.executable, "-c", example], cwd=demo.parent, capture_output=True, text=True)
    assert "11 ['v1.0.1', 'v1.1.0'] fix: free the berth when docking fails" in done.stdout, done.stderr
    assert done.stdout.endswith("Upgrade.\n")


def test_the_commands_that_are_not_run_have_the_options_that_they_are_given():
    scripts = [script for path in (README, *PAGES) for script in blocks(path.read_text(), "(?:sh|yaml)")]
    calls = re.findall(r"(?<![/\w])commitdex (\w+)([^&#\n]*)", "".join(scripts).replace("\\\n", ""))
    assert calls
    for name, arguments in calls:
        known = {option for param in command_named(name).params for option in param.opts}
        assert {word for word in shlex.split(arguments) if word.startswith("--")} <= known, name


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_and_explains_each_option(name):
    command = command_named(name)
    assert f"commitdex {name}" in command.help
    assert [param.name for param in command.params if isinstance(param, click.Option) and not param.help] == []


def test_each_qualifier_and_fixed_value_is_documented():
    for qualifier in indexer.QUALIFIERS.values():
        for text in (f"`{qualifier.name}:", *(f"`{value}`" for value in qualifier.values)):
            assert text in page("queries.md")


def test_each_method_is_listed_and_each_public_name_explains_itself():
    methods = {name: getattr(indexer.Index, name) for name in vars(indexer.Index) if not name.startswith("_")}
    assert [name for name in methods if not re.search(rf"[`.]{name}[`(]", page("api.md"))] == []
    public = methods | {name: getattr(indexer, name) for name in indexer.__all__}
    assert [name for name, value in public.items() if not value.__doc__] == []


def test_the_readme_lists_each_page():
    assert [path.name for path in PAGES if f"(docs/{path.name})" not in README.read_text()] == []


@pytest.mark.parametrize("path", [README, ROOT / "CHANGELOG.md", *PAGES], ids=lambda path: path.name)
def test_no_link_is_broken(path):
    assert [link for link in re.findall(r"\]\((?!https?:)([^)]+)", path.read_text()) if is_broken(path, link)] == []


def test_the_pages_that_the_code_names_exist():
    folders = [ROOT / name for name in ("indexer", "webui", "benchmarks", "examples")]
    files = [path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".html", ".sh")]
    named = {link for path in files for link in re.findall(r"\bdocs/\w+\.md(?:#[\w-]+)?", path.read_text())}
    assert named and [link for link in named if is_broken(README, link)] == []


def test_the_code_that_the_pages_name_exists():
    code = [
        f"/{path.relative_to(ROOT)}"
        for name in ("indexer", "tests", "benchmarks")
        for path in ROOT.glob(f"{name}/**/*.py")
    ]
    named = {name for path in PAGES for name in re.findall(r"`(\w+/[\w/]+\.py)`", path.read_text())}
    assert named and [name for name in named if not any(path.endswith(f"/{name}") for path in code)] == []


def test_the_manual_stays_short():
    assert sum(len(path.read_text().split()) for path in (README, *PAGES, ROOT / "docs" / "git-dex.1")) < MOST_WORDS
