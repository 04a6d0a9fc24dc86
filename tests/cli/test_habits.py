"""The options of `git log` give what git gives, or say what to type."""

import pytest
from click.testing import CliRunner

from indexer import Index
from indexer.cli import commitdex

from ..support import Repo

ADA = "Ada Quill <ada@example.org>"


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("habits") / "harbour")
    repo.commit("Moor the ferry", {"dock.py": 'ropes = "a/ b"\n'})
    repo.tag("v1.0")
    repo.commit("Light the lantern over SSL", {"lantern.py": "wick_count = 1\n"}, author=ADA)
    repo.commit("Trim the lantern with sed -i", {"lantern.py": "wick_count = 2\nWick = 0\n"})
    repo.commit("Explain --since and -n 5", {"notes.py": "pods = 1\n"}, author="Ida Reed <ida@example.org>")
    repo.tag("v1.1")
    Index(repo.path.parent / "index").add(repo.path)
    return repo


@pytest.fixture
def search(harbour):
    def search(*arguments, status=0):
        done = CliRunner().invoke(commitdex, ["--index", str(harbour.path.parent / "index"), "search", *arguments])
        assert done.exit_code == status, done.output
        return done

    return search


@pytest.mark.parametrize(
    "arguments",
    [
        ["-S", "Wick"],
        ["-SWick"],
        ["-S", "ROPES", "-i"],
        ['-S"a/ b"'],
        ["-Gwick_.*= [0-9]"],
        ["-G", "a/ b"],
        ["--grep=the lantern"],
        ["--grep", "ferry", "--grep", "trim", "-i"],
        ["--grep=lantern", "--grep=SSL", "--all-match"],
        ["--author=Ada Quill", "--author", "Ida"],
        ["--all", "--no-merges", "-n", "2"],
        ["-2"],
        ["-G", "wick", "-1"],
        ["--no-merges", "-2"],
        ["-n1"],
        ["--max-count=3"],
        ["--reverse"],
        ["v1.0..v1.1"],
        ["--follow", "--", "lantern.py"],
    ],
    ids=" ".join,
)
def test_it_lists_what_git_log_lists(harbour, search, arguments):
    expected = harbour.git("log", "--format=%H", *arguments).split()
    found = search(*arguments, "--format={hash}").stdout.split()
    assert expected and (sorted(found) == sorted(expected) if "--grep" in arguments[0] else found == expected)


def test_dates_include_both_their_days(harbour, search):
    _, second, third, _ = harbour.git("log", "--reverse", "--format=%cs").split()
    titles = [
        line.split(" ", 1)[1] for line in search("--since", second, f"--until={third}", "--oneline").stdout.splitlines()
    ]
    assert titles == ["Trim the lantern with sed -i", "Light the lantern over SSL"]


def test_an_option_narrows_both_sides_of_an_or(search):
    assert search("ferry", "OR", "lantern", "--author=ada", "--format={title}").stdout == "Light the lantern over SSL\n"


@pytest.mark.parametrize(
    ("arguments", "title"),
    [(["lantern", "-SSL"], "Trim"), (["sed", "-i"], "Trim"), (["--", "--since", "-n", "5"], "Explain")],
)
def test_words_that_look_like_options_stay_words(search, arguments, title):
    assert [line.split()[0] for line in search("--format={title}", *arguments).stdout.splitlines()] == [title]


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["--stat"], 2, "show REF"),
        (["-L10,20:dock.py"], 2, "function:NAME"),
        (["--format=%h %s"], 2, "{hash:.10}"),
        (["--grep=a\\|b"], 2, "Repeat it"),
        (["-S"], 2, "needs a value"),
        (["--since=soon"], 2, "2.weeks.ago"),
        (["lantern", "-7"], 1, "-n 7"),
        (["-S", "wick", "--", "lamps/lantern.py"], 1, "path:lamps/lantern.py"),
        (["winch", "-Sropes"], 1, "-S ropes"),
    ],
)
def test_otherwise_it_says_what_to_type(search, arguments, status, advice):
    assert advice in search(*arguments, status=status).stderr


@pytest.mark.parametrize(("name", "advice"), [("log", "commitdex search\n"), ("blame", "commitdex show FILE:LINE")])
def test_a_command_of_gits_names_ours(name, advice):
    done = CliRunner().invoke(commitdex, [name, "-S", "wick"])
    assert done.exit_code == 2 and advice in done.stderr
