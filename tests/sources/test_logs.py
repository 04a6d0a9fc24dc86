"""Saved logs and published notes. What git prints is held against what it stores."""

import gzip
import json
import random

import pytest

from indexer import SourceError

from ..support import BANNER, EXAMPLE_LOG, Repo, everything, git, note, titles

AWKWARD = (
    "Quote a log\n\ncommit abcdef0123456\nAuthor: Nobody <n@example.org>\n* commit abcdef0123456\n| Author: Nobody\n",
    "Quote a patch\n\n---\ndiff --git a/x b/x\n x | 1 +\n    indented\n\n\nNotes:\n| a | table |\n\\ /\n",
    "",
    "(docs) Grüße aus dem Hafen 港\n",
    f"Merge pull request #7 from a/b\n\n{BANNER}\n\nMoor it\n\n{note('Moored.')}\n\nKubernetes-commit: abcdef01\n",
)
OPTIONS = (
    *("", "--graph", "--decorate --stat", "--patch --color", "--graph --stat --patch --decorate --color"),
    *("--graph --stat --summary", "--graph --numstat", "--name-status"),
)


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    """Branches that cross, octopus merges, several roots, a signature and a note. Gives the messages by hash."""
    repo, chance, messages = Repo(tmp_path_factory.mktemp("tangled") / "harbour"), random.Random(1), {}
    for number in range(40):
        message = AWKWARD[number % len(AWKWARD)] if number % 3 else f"Step {number}\n\nBody {number}\n"
        parents = chance.sample(list(messages)[-8:], min(number, chance.choice([0, 1, 1, 1, 2, 2, 3, 4])))
        files = {f"dir/file{number % 4}.txt": f"* commit abcdef0123456\n * abcdef0 x\n{number}\n"}
        messages[tip := repo.commit(message, files, on=f"b{number}", parents=parents)] = message
        if number % 2:
            repo.git("tag", f"v0.{number}.0", tip)
    person = "Zoë Example <zoe@example.org> 1600000000 +0100"
    signed = f"tree {repo.git('rev-parse', f'{tip}^{{tree}}')}\nparent {tip}\nauthor {person}\ncommitter {person}\n"
    signed += "gpgsig -----BEGIN PGP SIGNATURE-----\n \n iQEz\n -----END PGP SIGNATURE-----\n\nSign it\n"
    messages[tip := repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=signed.encode())] = "Sign it\n"
    repo.git("update-ref", "refs/heads/main", tip)
    repo.git("-c", "user.name=N", "-c", "user.email=n@example.org", "notes", "add", "-m", "An aside", "b9")
    return repo, messages


@pytest.fixture
def read(local_index, tmp_path):
    def read(data, name="log.txt"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        local_index.add(tmp_path / name, name="log")
        return list(everything(local_index).values())

    return read


def saved(repo, options):
    return git(repo.path, "log", "--branches", *options.split())


@pytest.mark.parametrize("options", [*OPTIONS, "--parents --source --decorate", "-m --name-only", "--graph --raw"])
@pytest.mark.parametrize("form", ["medium", "full", "fuller", "raw"])
def test_every_line_of_every_message(tangled, read, form, options):
    repo, messages = tangled
    records = read(saved(repo, f"--pretty={form} {options}"))
    assert {r["hash"]: r["message"].strip() for r in records} == {key: text.strip() for key, text in messages.items()}
    assert {record["author"] for record in records} == {"Zoë Example"}
    if form != "full":
        dates = dict(line.split() for line in repo.git("log", "--branches", "--format=%H %cI").splitlines())
        assert {record["hash"]: record["local_date"] for record in records} == dates


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("form", ["--oneline", "--pretty=oneline"])
def test_every_subject_of_a_oneline_log(tangled, read, form, options):
    repo, messages = tangled
    found = {record["hash"][:7]: record["message"].strip() for record in read(saved(repo, f"{form} {options}"))}
    assert found.keys() == {commit[:7] for commit in messages}
    for commit, message in messages.items():
        subject = message.partition("\n")[0]
        # A lone branch name cannot be told from the "(docs)" of a subject, and stays.
        assert found[commit[:7]] == subject or ("--decorate" in options and found[commit[:7]].endswith(subject))
        assert "tag: " not in found[commit[:7]] and "HEAD" not in found[commit[:7]]


def test_brackets_stay_in_a_log_without_decorations(read):
    assert read("abcdef0 (api/v1, cli) Moor it\n")[0]["title"] == "(api/v1, cli) Moor it"


@pytest.mark.parametrize("options", ["--stat", "--patch --graph", "--numstat", "--name-status", "--oneline --stat"])
def test_changed_files(story, read, local_index, options):
    read(saved(story, options))
    assert "Wait for the cache in syncFerryStatus" in titles(local_index, "path:pkg/ferry/dock.go")


@pytest.mark.parametrize("style", ["iso", "iso-strict", "rfc", "raw"])
def test_date_styles(story, read, style):
    assert read(saved(story, f"-1 --date={style}"))[0]["local_date"] == story.git("log", "-1", "--format=%cI")


@pytest.mark.parametrize("options", ["", "--pretty=fuller", "--pretty=raw", "--date=unix"])
def test_a_reversed_log_gives_the_same_records(story, read, options):
    assert read(saved(story, f"--reverse {options}")) == read(saved(story, options), "other")


@pytest.mark.parametrize("style", ["format:%Y%m%d", "short", "unix", "local"])
def test_dates_that_give_the_day(story, read, style):
    assert read(saved(story, f"-1 --date={style}"))[0]["date"][:10] == story.git("log", "-1", "--format=%cs")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--pretty=email", "--pretty=email"),
        ("--pretty=mboxrd --graph", "--pretty=email"),
        ("--pretty=reference", "--pretty=reference"),
        *((f"--date={style}", "--date=iso") for style in ("relative", "human", "format:%d/%m/%y")),
        ("--oneline --decorate", "--no-decorate"),
    ],
)
def test_a_form_that_cannot_be_read_whole_says_why(tangled, command, options, cause):
    assert cause in command("index", "-", stdin=saved(tangled[0], options), status=None).stderr


def test_a_log_without_parents_leaves_a_commits_pull_request_unknown_rather_than_wrong(repo, read):
    start = repo.commit("Start")
    side = repo.commit("Draft", on=None, parents=[start])
    direct = repo.commit("Pushed directly")
    side = repo.commit("Merge main into the draft", on=None, parents=[side, direct])
    repo.commit("Also pushed directly")
    repo.commit("Merge pull request #1 from a/draft\n\nFinish", parents=[repo.tip(), side])
    numbers = {record["title"]: record["pr"] for record in read(saved(repo, ""))}
    assert (numbers["Finish"], numbers["Pushed directly"], numbers["Start"]) == (1, None, None)


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "trimmed": lambda text: "\n".join(line.rstrip() for line in text.split("\n")).encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", ["--pretty=raw", "--graph --stat", "--oneline", "bodies"])
def test_however_it_was_saved(tangled, read, form, saving):
    text = EXAMPLE_LOG.read_text() if form == "bodies" else saved(tangled[0], form).decode()
    assert read(text) == read(SAVINGS[saving](text), "other")


def test_a_line_that_a_shell_broke_loses_nothing(read):
    (record,) = read("commit abcdef0\nAuthor: A <a@example.org>\n\n    Moor it\n\n    at the\nnorth berth\n    today\n")
    assert record["body"] == "at the\nnorth berth\ntoday"


def test_bodies_with_and_without_blank_lines(read):
    def fields(records):
        return [[record[key] for key in ("id", "title", "upstream", "release_note", "sigs")] for record in records]

    lines = [line for line in EXAMPLE_LOG.read_text().splitlines() if line.strip()]
    records = read(EXAMPLE_LOG.read_text())
    assert [line for record in records for line in record["message"].splitlines() if line.strip()] == lines
    assert fields(read("\n".join(lines))) == fields(records)


def test_a_plain_body_between_merges_is_found_but_is_no_note(read, local_index):
    records = read(f"{BANNER}\n\nMoor it\n\n{note('Moored.')}\n\nThe tide was wrong.\n\n{BANNER}\n\nLight it\n")
    assert [(r["title"], r["release_note"]) for r in records] == [("Moor it", "Moored."), ("Light it", None)]
    assert titles(local_index, "tide") == ["Moor it"]


def test_equal_records_stay_apart_and_keep_their_ids_as_the_log_grows(read):
    twice = f"{BANNER}\n\nMoor it\n\n" * 2
    ids = {record["id"] for record in read(twice)}
    assert len(ids) == 2 and ids < {record["id"] for record in read(f"{BANNER}\n\nLight it\n\n{twice}")}


def test_a_changed_log_replaces_its_records_and_a_broken_one_does_not(read, local_index):
    read("abcdef0 Moor it\nabcdef1 Light it\n")
    read("abcdef0 Moor it again\nabcdef2 Paint it\n")
    with pytest.raises(SourceError):
        read("")
    assert titles(local_index, "") == ["Moor it again", "Paint it"]


def test_a_folder_gives_each_record_once_and_may_hold_the_index(local_index, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "new.txt").write_text("abcdef2 Paint it\nabcdef1 Light it\n")
    (tmp_path / "old" / "log.gz").write_bytes(gzip.compress(b"abcdef1 Light it\nabcdef0 Moor it\n"))
    (tmp_path / "README.md").write_text("About these logs")
    assert [local_index.add(tmp_path)["added"] for _ in range(2)] == [3, 0]


def test_standard_input(command):
    command("index", "-", stdin=b"abcdef0 Moor it\n")
    command("index", "-", stdin=gzip.compress(b"abcdef1 Light it\nabcdef0 Moor it\n"))
    command("index", "-", stdin=b"abcdef2 Another history\n")
    command("index")
    assert {each["name"]: each["records"] for each in command.json("status")["sources"]} == {"stdin": 2, "stdin-2": 1}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is binary"),
        (b"Moor it\n\nAt the north berth.\nLight it\n", "nothing that tells its commits apart"),
        (b"commit abcdef0\nAuthor: A <a@example.org>\n\nMoor it\n", "lost the indentation"),
        (b"abcdef0 Moor it\nat the north berth\nabcdef1 Light it\n", "line 2 has no hash"),
    ],
)
def test_refusals_name_the_cause_and_the_command(read, data, cause):
    with pytest.raises(SourceError, match=rf"log\.txt .*{cause}.*`git log"):
        read(data)


def test_a_cut_off_gzip_file(read):
    with pytest.raises(SourceError, match="damaged gzip"):
        read(gzip.compress(EXAMPLE_LOG.read_bytes())[:-20])


def test_bytes_that_are_not_utf8_get_a_warning(command):
    assert "not valid UTF-8" in command("index", "-", stdin="abcdef0 Grüße\n".encode("latin-1")).stderr


NOTE = {"pr_number": 7, "text": "Ferries dock once.", "commit": "ABCDEF0123", "sigs": ["API Machinery"], "kinds": None}


@pytest.mark.parametrize(
    "notes", [{"7": NOTE}, [NOTE], [NOTE | {"pr_number": "7", "unknown": 1}, NOTE | {"pr_number": 7.0}]]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_published_notes(read, notes, encoding):
    (record,) = read(json.dumps(notes, indent=2).encode(encoding), "notes.json")
    found = [record[key] for key in ("pr", "release_note", "upstream", "sigs", "kinds")]
    assert found == [7, "Ferries dock once.", "abcdef0123", ["api-machinery"], []]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"7": {"text": ', "not valid JSON"),
        ("// notes\n{}", "not valid JSON"),
        ("7", "holds no notes"),
        (json.dumps([NOTE | {"pr_number": None}]), '"pr_number" of entry 1'),
        (json.dumps([NOTE | {"text": None}]), '"text" of #7'),
        ("{}", "holds no notes"),
        ('{"name": "harbour"}', "no release note"),
        (json.dumps([NOTE | {"sigs": "node"}]), '"sigs" is not a list'),
    ],
)
def test_json_that_is_no_release_notes(read, text, cause):
    with pytest.raises(SourceError, match=cause):
        read(text, "notes.json")


def test_a_note_that_is_not_to_be_published_is_no_release_note(read, local_index):
    (record,) = read(json.dumps([NOTE | {"do_not_publish": True, "action_required": True}]), "notes.json")
    assert (record["release_note"], record["action_required"], record["sigs"]) == (None, False, ["api-machinery"])
    assert local_index.search("ferries")["total"] == 1
