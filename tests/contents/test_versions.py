"""Code that is read a paragraph at a time has the lines that it has when it is read whole."""

import random

import pytest

from indexer.contents.text import Code, Versions

PIECES = [b"\n", b"\n\n", b"\n\n", b"\n\n\n", b" ", b"  ", b"haul", b"moor(rope);", b"}", b"\\", b"r"]
PIECES += [b"/*", b"*/", b"//", b"`", b'"', b"'", b'"""', b"#", b"--", b"<!--", b"-->"]


@pytest.mark.parametrize("path", ["deck.c", "deck.py", "deck.sh", "deck.sql", "deck.html", "deck.unknown"])
def test_any_text_gives_the_same_lines(path):
    dice, versions = random.Random(path), Versions()
    for _ in range(1500):
        data = b"".join(dice.choices(PIECES, k=dice.randrange(40)))
        assert versions.code(path, data).lines == Code(path, data).lines, data


def test_a_comment_may_have_several_paragraphs():
    data = b"haul(); /* one\n\ntwo\n\nthree\n\nfour */ moor();\n\nsail();\n\n/* never\n\nclosed"
    assert Versions().code("deck.c", data).lines == [b"haul();moor();", b"sail();"]
