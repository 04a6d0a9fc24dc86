import pytest

from indexer.contents.comparison import compare, to_edit
from indexer.contents.moved import resemblance
from indexer.contents.text import Code


def code(lines, path="a.c"):
    return Code(path, (lines if isinstance(lines, str) else "\n".join(lines)).encode())


def state(before, after, looked_in, path="a.c"):
    return compare([to_edit(path, code(before, path), code(after, path))], {path: code(looked_in, path)}).state


def numbered(word, count):
    return [f"{word}({number});" for number in range(count)]


def framed(lines):
    return ["start();", *lines, "end();"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.c", 'x = "// kept"; // gone\n/* a\n b */ y ( 1 );\n}\n', ['x="//kept";', "y(1);"]),
        ("a.c", "\ufeffx = a / b;\r\n\ty = '\"'; /* never closed", ["x=a/b;", "y='\"';"]),
        ("a.py", 'def f():\n    """Says\n\n    so."""\n    x = """#a"""  # gone\n', ["deff():", 'x="""#a"""']),
        ("Makefile", "n=$${#list} # gone", ["n=$${#list}"]),
        ("a.lua", "x = a - b -- gone", ["x=a-b"]),
        ("a.xml", "<a><!-- gone\n --></a>", ["<a></a>"]),
        ("a.unknown", "x # kept", ["x#kept"]),
    ],
)
def test_white_space_and_comments_are_no_code(path, text, expected):
    assert [line.decode() for line in code(text, path).lines] == expected


@pytest.mark.parametrize(
    ("looked_in", "expected"),
    [(["a();", "c();"], "holds"), (["a();", "free(p);", "c();"], "as-before"), (["a();", "b();", "c();"], "changed")],
)
def test_a_change_that_only_removes_code(looked_in, expected):
    assert state(framed(["a();", "free(p);", "c();"]), framed(["a();", "c();"]), framed(looked_in)) == expected


def test_a_line_that_the_file_had_elsewhere_counts_only_in_its_place():
    before, after = ["a();", "check();", "b();", "c();"], ["a();", "check();", "b();", "check();", "c();"]
    assert [state(before, after, each) for each in (before, after)] == ["as-before", "holds"]


def test_one_place_left_as_before_is_no_yes_however_much_else_is_there():
    added = numbered("guard", 20)
    before, after = framed(["middle();", "copy(n);"]), framed([*added, "middle();", "copy(min(n, 8));"])
    assert state(before, after, framed([*added, "middle();", "copy(n);"])) == "changed"


@pytest.mark.parametrize(("there", "expected"), [(60, "holds"), (59, "changed")])
def test_60_in_100_new_lines_hold_a_change(there, expected):
    assert state(framed(["old();"]), framed(numbered("new", 100)), framed(numbered("new", there))) == expected


@pytest.mark.parametrize(("there", "expected"), [(25, "as-before"), (26, "changed")])
def test_25_in_100_new_lines_may_be_there_by_chance(there, expected):
    looked_in = [*framed(["old();"]), *numbered("new", there)]
    assert state(framed(["old();"]), framed(numbered("new", 100)), looked_in) == expected


@pytest.mark.parametrize(("repeats", "expected"), [(4, "holds"), (5, "changed")])
def test_a_mark_is_at_most_four_lines(repeats, expected):
    before, after = (framed(["step();"] * count) for count in (repeats - 1, repeats))
    assert state(before, after, after) == expected


@pytest.mark.parametrize(("shared", "expected"), [(30, True), (29, False)])
def test_a_moved_file_shares_30_in_100_lines(shared, expected):
    edit = to_edit("a.c", code(numbered("own", 99)), code(numbered("own", 100)))
    assert bool(resemblance(edit, code(numbered("own", shared) + numbered("other", 100)))) == expected
