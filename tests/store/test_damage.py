"""Whatever is damaged, a question gives the right answer or says that the index is damaged."""

import random
from collections import Counter

import pytest

from indexer import Index, IndexUnavailableError
from indexer.store.whoosh import pages
from indexer.store.whoosh.pickles import plain
from indexer.store.whoosh.segment import EXTENT

from ..processes import answers, published_files
from ..support import EXAMPLE_LOG, everything

SECTOR = 512
DAMAGED = "damaged"


def found(index, query, **options):
    results = index.search(query, **options)
    return results["total"], results["hits"], results["facets"]


QUESTIONS = {
    "word": lambda index: found(index, "ferry"),
    "phrase": lambda index: found(index, '"from docking twice"'),
    "filters": lambda index: found(index, "path:*.go -sig:storage", sort="oldest"),
    "misspelt": lambda index: found(index, "lanterm"),
    "changed lines": lambda index: found(index, "diff:once"),
    "show": lambda index: index.show("#11"),
    "has": lambda index: index.has("#11", "v1.0.1"),
    "completion": lambda index: index.complete("path:pkg/"),
}


def ask(index, question):
    try:
        return QUESTIONS[question](index)
    except IndexUnavailableError as error:
        assert error.state == "damaged" and "commitdex check" in str(error)
        return DAMAGED


def zero(data, start, chance):
    data[start : start + SECTOR] = bytes(len(data[start : start + SECTOR]))


def flip(data, start, chance):
    data[chance.randrange(start, min(start + SECTOR, len(data)))] ^= 1 << chance.randrange(8)


def swap(data, start, chance):
    other = chance.randrange(0, len(data), SECTOR)
    size = min(SECTOR, len(data) - max(start, other))
    here, there = slice(start, start + size), slice(other, other + size)
    data[here], data[there] = data[there], data[here]


def overwrite(path, data):
    """In place, as a failing disk would."""
    with path.open("r+b") as file:
        file.write(data)


def spoil_part(path, extension):
    data = bytearray(path.read_bytes())
    start, length = EXTENT.unpack_from(data)
    part = plain(data[start : start + length])[path.stem + extension]
    data[part["offset"] : part["offset"] + part["length"]] = bytes(part["length"])
    overwrite(path, data)


@pytest.fixture
def small(tmp_path, story):
    Index(tmp_path / "index").add(story.path, diffs=True)
    return tmp_path / "index"


@pytest.mark.parametrize("harm", [zero, flip, swap])
def test_no_harm_to_any_sector_changes_an_answer(tmp_path, story, monkeypatch, harm):
    # With real pages, so small an index has few that a question leaves unread.
    monkeypatch.setattr(pages, "PAGE_BYTES", 256)
    folder, chance, outcomes = tmp_path / "index", random.Random(4), Counter()
    Index(folder).add(story.path, diffs=True)
    right = {question: ask(Index(folder), question) for question in QUESTIONS}
    assert DAMAGED not in right.values()
    for name in sorted(published_files(folder)):
        whole = (folder / name).read_bytes()
        for start in range(0, len(whole), SECTOR):
            data = bytearray(whole)
            harm(data, start, chance)
            overwrite(folder / name, data)
            index = Index(folder)
            for question in QUESTIONS:
                answer = ask(index, question)
                assert answer in (right[question], DAMAGED), (name, start, question)
                outcomes[question, answer == DAMAGED] += 1
        overwrite(folder / name, whole)
    assert all(outcomes[question, refused] for question in QUESTIONS for refused in (True, False))


def test_damage_that_comes_after_the_first_answer_changes_no_later_one(small):
    (path,) = small.glob("*.seg")
    index = Index(small)
    right = {question: ask(index, question) for question in QUESTIONS}
    overwrite(path, bytes(path.stat().st_size))
    assert all(ask(index, question) in (right[question], DAMAGED) for question in QUESTIONS)


@pytest.mark.parametrize("part", [".terms", ".text_heads", ".private", ".pst", ".trm", ".change"])
def test_a_rebuild_mends_all_but_the_records(small, part):
    before = answers(small)
    spoil_part(next(small.glob("*.seg")), part)
    assert DAMAGED in [ask(Index(small), question) for question in QUESTIONS]
    assert "commitdex rebuild" in Index(small).check()[0]
    Index(small).rebuild()
    assert answers(small) == before


@pytest.mark.parametrize("part", [".records", ".record_places", ".block_starts"])
def test_a_writer_copies_no_damaged_record(small, tmp_path, part):
    (path,) = small.glob("*.seg")
    whole, before = path.read_bytes(), everything(Index(small))
    spoil_part(path, part)
    index = Index(small)
    # The log's few records make the update absorb the small segment.
    for write in (lambda: index.add(EXAMPLE_LOG), index.rebuild, lambda: index.copy_to(tmp_path / "copy")):
        with pytest.raises(IndexUnavailableError, match="damaged"):
            write()
    overwrite(path, whole)
    assert everything(Index(small)) == before


def test_damaged_postings_never_decide_what_is_deleted(folder):
    spoil_part(next(folder.glob("*.seg")), ".private")
    with pytest.raises(IndexUnavailableError, match="commitdex check"):
        Index(folder).remove("invented-log")
    Index(folder).rebuild()
    Index(folder).remove("invented-log")
    assert {record["source"] for record in everything(Index(folder)).values()} == {"harbour"}


@pytest.mark.parametrize("size", [pages.PAGE_BYTES * 300 + extra for extra in (-1, 0, 1)])
def test_a_read_fails_only_if_it_touches_the_damaged_page(tmp_path, size):
    path, data, page = tmp_path / "file", random.Random(size).randbytes(size), pages.PAGE_BYTES
    path.write_bytes(data)
    table = pages.append_checksums(path)
    overwrite(path, data[:page] + bytes(page))
    read = pages.PagedFile(path, table, "here").read
    spans = [(0, page), (2 * page, size), (size, size), *((start, start + 1) for start in range(2 * page, size, page))]
    assert all(read(start, end) == data[start:end] for start, end in spans)
    for start, end in [(0, page + 1), (2 * page - 1, 2 * page), (2 * page - 1, size)]:
        with pytest.raises(IndexUnavailableError, match="file has the wrong checksum"):
            read(start, end)
