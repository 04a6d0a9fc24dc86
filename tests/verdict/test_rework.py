"""A commit that does a change over has not undone it, though the change's own place reads as before."""

import pytest

from indexer.contents.rework import NEARBY

from .test_corrections import state_by_all

CHECK = "    dot = find(host, '.');\n    if (!dot)\n        refuse(host);\n"


def cookies(early="", late=""):
    return f"int add(char *host)\n{{\n    trim(host);\n{early}    lower(host);\n{late}    keep(host);\n}}\n"


def packets(size, room="asked", apart=1):
    between = "".join(f"    prepare({number});\n" for number in range(apart - 1))
    return f"int start(int asked)\n{{\n    open();\n    buffer = take({room});\n{between}    size = {size};\n}}\n"


@pytest.mark.parametrize(
    ("early", "state"), [("    if (is_bare(host))\n        turn_away(host);\n", "present"), ("", "reverted")]
)
def test_a_check_that_was_moved_up_and_then_rewritten(repo, index, early, state):
    repo.commit("Start", {"src/cookie.c": cookies()})
    fix = repo.commit("Refuse a bare host", {"src/cookie.c": cookies(late=CHECK)})
    repo.commit("Check sooner", {"src/cookie.c": cookies(early=CHECK)})
    repo.commit("Tidy the cookies", {"src/cookie.c": cookies(early=early)})
    index.add(repo.path)
    assert state_by_all(index, fix, "main") == state


@pytest.mark.parametrize(
    ("first", "second", "room", "apart", "state"),
    [
        (" (CVE-2099-0001)", " (CVE-2099-0002)", "most(asked, USUAL)", NEARBY, "present"),
        (" (CVE-2099-0001)", " (CVE-2099-0002)", "most(asked, USUAL)", NEARBY + 1, "reverted"),
        (" (CVE-2099-0001)", " (CVE-2099-0002)", "asked", 2, "reverted"),
        (" (CVE-2099-0001)", " (CVE-2099-0001)", "most(asked, USUAL)", 2, "reverted"),
        (" (CVE-2099-0001)", "", "most(asked, USUAL)", 2, "reverted"),
        ("", " (CVE-2099-0002)", "most(asked, USUAL)", 2, "reverted"),
    ],
)
def test_a_fix_that_the_next_flaws_fix_took_the_place_of(repo, local_index, first, second, room, apart, state):
    repo.commit("Start", {"src/packet.c": packets("USUAL_SIZE_OF_A_PACKET", apart=apart)})
    fix = repo.commit(f"Read what fits{first}", {"src/packet.c": packets("size_that_was(asked)", apart=apart)})
    last = repo.commit(f"Make room{second}", {"src/packet.c": packets("USUAL_SIZE_OF_A_PACKET", room, apart)})
    local_index.add(repo.path)
    assert state_by_all(local_index, fix, "main") == state
    assert any(last[:10] in each for each in local_index.has(fix, "main")["warnings"]) == (state == "present")


def header(*conditions, form="    if ({}) {{\n        refuse(frame);\n    }}\n", apart=1):
    between = "".join(f"    prepare({number});\n" for number in range(apart))
    return f"    start(frame);\n{between.join(map(form.format, conditions))}    finish(frame);\n"


@pytest.mark.parametrize(
    ("conditions", "apart", "state"),
    [
        (["size < LEAST", "size > room"], 1, "present"),
        (["size > room", "size < LEAST"], NEARBY - 2, "present"),
        (["size > room", "size < LEAST"], NEARBY - 1, "reverted"),
        (["kind < LEAST", "size > room"], 1, "reverted"),
        (["size < LEAST && is_strict", "size > room"], 1, "reverted"),
        (["size > room"], 1, "reverted"),
    ],
)
def test_a_check_that_was_split_in_two(repo, local_index, conditions, apart, state):
    repo.commit("Start", {"src/frame.c": header("size > room")})
    fix = repo.commit("Refuse an empty header", {"src/frame.c": header("size <= 0 || size > room")})
    repo.commit("Refuse a short header", {"src/frame.c": header("size < LEAST || size > room")})
    repo.commit("Tidy the checks", {"src/frame.c": header(*conditions, apart=apart)})
    local_index.add(repo.path)
    assert local_index.has(fix, "main")["state"] == state


def test_a_check_in_words_that_was_split_in_two(repo, index):
    form = "    if {}:\n        refuse(frame)\n"
    repo.commit("Start", {"src/frame.py": header("size > room", form=form)})
    fix = repo.commit("Refuse a foreign port", {"src/frame.py": header("size > room or port.is_foreign", form=form)})
    repo.commit("Tidy the checks", {"src/frame.py": header("size > room", "port.is_foreign", form=form)})
    index.add(repo.path)
    assert state_by_all(index, fix, "main") == "present"
