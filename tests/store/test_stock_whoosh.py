"""Whoosh alone, as its quick start uses it."""

import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from indexer import Index

from ..support import ROOT, everything
from .test_evaluator import fill

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from whoosh.index import open_dir
    from whoosh.qparser import QueryParser


@pytest.fixture(scope="module")
def both(tmp_path_factory, story):
    folder = tmp_path_factory.mktemp("stock")
    index = fill(Index(folder / "index"), folder)
    index.add(story.path)
    with open_dir(index.location, readonly=True).searcher() as searcher:
        segments = [reader for reader, _ in searcher.reader().leaf_readers()]
        assert len(segments) >= 3 and sum(reader.has_deletions() for reader in segments) >= 2
        yield index, searcher


@pytest.mark.parametrize(
    "query",
    [
        "title:Ropes",
        'body:"tide the dock"',
        "note:kite sig:node",
        "title:docking",
        "title:APIs",
        "body:reserved",
        "title:polish OR title:anchor",
    ],
)
def test_it_finds_what_we_find_with_title_and_hash(both, query):
    index, searcher = both
    ours = sorted(
        (record["title"], record["hash"] or record["upstream"] or "") for record in everything(index, query).values()
    )
    hits = searcher.search(QueryParser("body", searcher.schema).parse(query), limit=None)
    assert sorted((hit["title"], hit["hash"] or "") for hit in hits) == ours != []


def test_it_tells_c_from_its_namesakes(repo, local_index):
    named = {name: f"Build for {name}." for name in ("C", "C++", "C#", "clang++")}
    repo.commits(list(named.values()))
    local_index.add(repo.path)
    with open_dir(local_index.location, readonly=True).searcher() as searcher:
        for name, title in named.items():
            hits = searcher.search(QueryParser("title", searcher.schema).parse(name))
            assert [hit["title"] for hit in hits] == [title]


def test_it_ranks_and_looks_up_a_hash(both, story):
    parse = QueryParser("title", both[1].schema).parse
    every, best = (both[1].search(parse("wick"), limit=limit) for limit in (None, 5))
    assert [hit.score for hit in best] == [hit.score for hit in every[:5]] and every[0].score > every[
        len(every) - 1
    ].score
    for query in (f"hash:{story.named[11][:8]}*", f"hash:{story.named[11]}"):
        assert [hit["title"] for hit in both[1].search(parse(query))] == ["Stop the ferry from docking twice"]


def test_the_manuals_example_runs_without_commitdex(folder, story):
    (example,) = re.findall(r"```python\n(from whoosh.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    folder.rename(folder.with_name("index_data"))
    code = f"import sys; sys.modules['indexer'] = sys.modules['Stemmer'] = None\n{example}"
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", code], cwd=folder.parent, capture_output=True, text=True
    )
    assert f"{story.named[11]} Stop the ferry from docking twice" in done.stdout, done.stderr


def test_it_finds_every_term_by_its_hash_and_reads_each_length(both):
    reader = both[1].reader()
    assert all(term in reader for term in reader.all_terms())
    assert ("title", "nowhere") not in reader
    for segment, _ in reader.leaf_readers():
        lengths = [segment.doc_field_length(doc, "title") for doc in range(segment.doc_count_all())]
        assert segment.field_length("title") <= sum(lengths) <= 1.2 * segment.field_length("title")


def test_a_refresh_needs_no_whoosh_and_mends_a_damaged_table_of_contents(repo, local_index):
    repo.commits(["Coil the rope"])
    local_index.add(repo.path)
    repo.commits(["Splice the rope"])
    code = "import sys; sys.modules['whoosh'] = None; from indexer import Index; Index(sys.argv[1]).add(sys.argv[2])"
    subprocess.run([sys.executable, "-c", code, local_index.location, repo.path], check=True)
    assert open_dir(local_index.location, readonly=True).doc_count() == 2
    [toc] = Path(local_index.location).glob("*.toc")
    toc.write_bytes(toc.read_bytes().replace(b"whoosh", b"swoosh"))
    repo.commits(["Stow the rope"])
    local_index.add(repo.path)
    assert open_dir(local_index.location, readonly=True).doc_count() == 3
