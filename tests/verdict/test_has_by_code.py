"""`has` reads the files of a ref or of a folder."""

import pytest

from indexer import QueryError, limits

from ..support import git

HEAD = "".join(f"int part_{number}(void);\n" for number in range(6))
BEFORE = HEAD + "int read_name(char *to)\n{\n    copy(to, name);\n    return 0;\n}\n"
AFTER = BEFORE.replace("    copy(to, name);", "    if (too_long(name))\n        return -1;\n    copy_some(to, name);")
REWRITTEN = BEFORE.replace("copy(to, name)", "assign(to, parse(name))")
RESTYLED = "\ufeff" + AFTER.replace("    ", "\t").replace("-1;", "-1; /* ours */").replace("\n", "\r\n")


@pytest.fixture
def fixed(repo):
    repo.commit("Start", {"src/name.c": BEFORE})
    repo.tag("v1.0.0")
    repo.git("branch", "acme")
    repo.commit("Check a name's length (#7)", {"src/name.c": AFTER, "tests/test_name.c": "try();", "NEWS": "Fixed."})
    repo.tag("v1.1.0")
    return repo


def told(answer):
    return answer["has"], answer["reason"], answer["code"]


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return str(folder)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/name.c": RESTYLED}, (True, "code", "holds")),
        ({"src/name.c": None, "lib/name.cc": AFTER}, (True, "code", "holds")),
        ({"src/name.c": REWRITTEN}, (False, "not-found", "changed")),
        ({"src/name.c": f"{BEFORE}/*\n{AFTER}*/"}, (False, "not-found", "as-before")),
        ({"tests/test_name.c": "try();", "NEWS": "Fixed."}, (False, "not-found", "as-before")),
    ],
)
def test_a_vendors_branch(fixed, index, files, expected):
    fixed.commit("Our patches", files, on="acme")
    index.add(fixed.path)
    assert told(index.has("#7", "acme")) == expected


def test_a_fix_that_was_undone_without_a_word(fixed, index):
    undoer = fixed.commit("Simplify", {"src/name.c": BEFORE})
    fixed.commit("Go on", {"src/name.c": BEFORE + "int more;\n"})
    fixed.tag("v1.2.0")
    index.add(fixed.path)
    answer = index.has("#7", "v1.2.0")
    assert (told(answer), answer["reverted_by"]["hash"]) == ((False, "code", "as-before"), undoer)
    assert {"text": "copy(to, name);", "added": False, "found": True} in answer["compared"][0]["lines"]


def test_code_that_was_rewritten_leaves_historys_answer(fixed, index):
    fixed.commit("Parse names", {"src/name.c": REWRITTEN})
    index.add(fixed.path)
    assert told(index.has("#7", "main")) == (True, "present", "changed")


def test_without_the_repository_there_is_no_yes(fixed, index, tmp_path):
    index.add(fixed.path)
    fixed.path.rename(tmp_path / "gone")
    answer = index.has("#7", "v1.1.0")
    assert told(answer) == (False, "undecided", None) and "If it has moved" in answer["warnings"][-1]
    with pytest.raises(QueryError, match="not at hand"):
        index.has("#7", write(tmp_path / "product", {"name.c": AFTER}))


@pytest.mark.parametrize(
    ("without", "statuses"),
    [
        ("blob:none", {"acme": 2, "v1.1.0": 0, "v1.2.0": 2}),
        ("tree:0", {"acme": 2, "v1.1.0": 2, "v1.2.0": 2}),
    ],
)
def test_a_partial_clone_says_yes_only_for_files_that_nobody_has_touched_since(fixed, command, without, statuses):
    fixed.commit("Our patches", {"src/name.c": AFTER}, on="acme")
    fixed.commit("Simplify", {"src/name.c": BEFORE})
    fixed.tag("v1.2.0")
    fixed.git("config", "uploadpack.allowFilter", "true")
    git(command.cwd, "clone", "--quiet", "--bare", f"--filter={without}", fixed.path.as_uri(), "partial")
    command("index", "partial")
    for version, status in statuses.items():
        done = command("has", "#7", "--in", version, status=status)
        assert done.stdout.startswith("Cannot tell") == (status == 2)
        assert "The clone is partial" in done.stderr or status != 2


def test_a_revert_needs_no_files(fixed, local_index, tmp_path):
    fixed.commit(f"Undo\n\nThis reverts commit {fixed.tip()}.", {"src/name.c": BEFORE})
    local_index.add(fixed.path)
    fixed.path.rename(tmp_path / "gone")
    assert told(local_index.has("#7", "main")) == (False, "reverted", None)


def test_a_url_gives_the_answers_of_its_path(fixed, index):
    fixed.commit("Our patches", {"src/name.c": AFTER}, on="acme")
    fixed.commit("Simplify", {"src/name.c": BEFORE})
    fixed.git("config", "uploadpack.allowFilter", "true")
    index.add(fixed.path.as_uri())
    assert told(index.has("#7", "acme")) == (True, "code", "holds")
    assert told(index.has("#7", "main")) == (False, "code", "as-before")


@pytest.mark.parametrize(("more", "has"), [(0, True), (1, False)])
def test_a_part_of_a_large_change_gives_no_yes_by_itself(fixed, local_index, more, has):
    files = {f"src/f{number:03}.c": f"call({number});" for number in range(limits.COMPARED_FILES + more)}
    huge = fixed.commit("Import", files)
    fixed.commit("Our patches", dict(list(files.items())[: limits.COMPARED_FILES]), on="acme")
    local_index.add(fixed.path)
    assert local_index.has(huge, "acme")["has"] == has


@pytest.mark.parametrize(("more", "is_cut"), [(0, False), (1, True)])
def test_a_change_of_too_many_files_is_cut(fixed, local_index, more, is_cut):
    files = {f"src/f{number}.c": f"call({number});" for number in range(limits.COMPARED_FILES + more)}
    huge = fixed.commit("Import", files)
    local_index.add(fixed.path)
    answer = local_index.has(huge, "main")
    assert (len(answer["compared"]), bool(answer["warnings"])) == (limits.COMPARED_FILES, is_cut)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"third_party/lib/src/name.c": RESTYLED}, {"third_party/lib": "holds"}),
        ({"flat/name.c": BEFORE, "own/name.c": "int unrelated;\n"}, {"flat": "as-before"}),
        ({"a/src/name.c": AFTER, "b/src/name.c": BEFORE}, {"a": "holds", "b": "as-before"}),
    ],
)
def test_each_copy_below_a_folder(fixed, index, tmp_path, files, expected):
    index.add(fixed.path)
    answer = index.has("#7", folder := write(tmp_path / "product", files))
    assert {copy["folder"].removeprefix(f"{folder}/"): copy["code"] for copy in answer["copies"]} == expected
    assert answer["has"] == (set(expected.values()) == {"holds"})


@pytest.mark.parametrize(
    ("files", "message"),
    [({"a/src/name.c": AFTER, "b/src/name.c": REWRITTEN}, "Cannot tell"), ({"other.c": AFTER}, "No copy of")],
)
def test_a_folder_that_tells_nothing_is_an_error(fixed, local_index, tmp_path, files, message):
    local_index.add(fixed.path)
    with pytest.raises(QueryError, match=message):
        local_index.has("#7", write(tmp_path / "product", files))


def test_no_link_leads_out_of_a_folder(fixed, local_index, tmp_path):
    local_index.add(fixed.path)
    outside, folder = write(tmp_path / "outside", {"name.c": AFTER}), tmp_path / "product"
    folder.mkdir()
    (folder / "linked").symlink_to(outside)
    (folder / "name.c").symlink_to(f"{outside}/name.c")
    with pytest.raises(QueryError, match="No copy of"):
        local_index.has("#7", str(folder))
    with pytest.raises(QueryError, match="Cannot read"):
        local_index.has("#7", str(folder / "absent"))


def test_a_folder_is_no_version_where_folders_are_off(fixed, local_index, tmp_path):
    local_index.add(fixed.path)
    with pytest.raises(QueryError, match="Only the command line"):
        local_index.has("#7", write(tmp_path / "product", {"name.c": AFTER}), folders=False)


def test_a_fix_that_was_moved_to_another_file_was_not_undone(fixed, local_index):
    check = "int read_safely(char *to)\n{\n    if (too_long(name))\n        return -1;\n    copy_some(to, name);\n}\n"
    fixed.commit("Give the check a file", {"src/name.c": BEFORE, "src/check.c": check})
    local_index.add(fixed.path)
    assert told(local_index.has("#7", "main")) == (True, "present", "changed")


def test_code_that_read_so_before_the_fault_was_made_did_not_get_the_fix(repo, local_index):
    repo.commit("Start", {"src/name.c": AFTER})
    repo.git("branch", "acme")
    repo.commit("Simplify", {"src/name.c": BEFORE})
    repo.commit("Check a name's length (#7)", {"src/name.c": AFTER})
    local_index.add(repo.path)
    answer = local_index.has("#7", "acme")
    assert told(answer) == (False, "not-found", "holds")
    assert "may never have needed" in answer["warnings"][-1]


def test_the_projects_other_file_of_that_name_is_no_copy(repo, local_index, tmp_path):
    repo.commit("Start", {"src/name.c": BEFORE, "compat/name.c": BEFORE})
    repo.commit("Check a name's length (#7)", {"src/name.c": AFTER})
    local_index.add(repo.path)
    folder = write(tmp_path / "product", {"lib/src/name.c": AFTER, "lib/compat/name.c": BEFORE})
    copies = local_index.has("#7", folder)["copies"]
    assert [(copy["folder"], copy["code"]) for copy in copies] == [(f"{folder}/lib", "holds")]


def test_a_part_of_a_large_change_gives_no_yes_in_a_folder(repo, local_index, tmp_path):
    repo.commit("Start", {"README": "Hello."})
    compared = {f"src/f{number:03}.c": f"call({number});" for number in range(limits.COMPARED_FILES)}
    whole = repo.commit("Import", compared)
    repo.commit("Drop", dict.fromkeys(compared))
    larger = repo.commit("Import more", compared | {"src/last.c": "end();"})
    local_index.add(repo.path)
    folder = write(tmp_path / "product", compared)
    assert local_index.has(whole, folder)["has"]
    with pytest.raises(QueryError, match="Cannot tell"):
        local_index.has(larger, folder)
