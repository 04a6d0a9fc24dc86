"""Other ways to search a history, each set up as its own documentation suggests: subject and body, stemmed."""

import re
import sqlite3
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import tantivy
from measure import git


class Peer(Protocol):
    def __init__(self, repository: Path, folder: Path) -> None:
        """Builds its index in the folder."""

    def search(self, query: str, any_word: bool = False) -> list[str]:
        """The hashes of the first ten results."""


def commits(repository: Path) -> Iterator[tuple[str, str, str]]:
    for entry in git(repository, "log", "--all", "-z", "--format=%H%n%B").decode(errors="replace").split("\0"):
        if entry:
            commit, _, message = entry.partition("\n")
            title, _, body = message.partition("\n")
            yield commit, title, body


def words(query: str) -> list[str]:
    return re.findall(r"[^\W_]+", query.lower())


class GitGrep:
    def __init__(self, repository: Path, folder: Path) -> None:
        self._repository = repository

    def search(self, query: str, any_word: bool = False) -> list[str]:
        """Always asks for every word: with no ranking, any word would only list the newest commits."""
        patterns = [f"--grep={word}" for word in query.split()]
        return (
            git(self._repository, "log", "--all", "--format=%H", "-i", "-F", "--all-match", *patterns)
            .decode()
            .split()[:10]
        )


class StockWhoosh:
    def __init__(self, repository: Path, folder: Path) -> None:
        warnings.simplefilter("ignore")
        from whoosh import analysis, fields, index

        text = fields.TEXT(analysis.StemmingAnalyzer(), stored=True)
        built = index.create_in(folder, fields.Schema(hash=fields.ID(stored=True, unique=True), title=text, body=text))
        with built.writer() as writer:
            for commit, title, body in commits(repository):
                writer.add_document(hash=commit, title=title, body=body)
        self._searcher = built.searcher()

    def search(self, query: str, any_word: bool = False) -> list[str]:
        from whoosh import qparser

        group = qparser.OrGroup if any_word else qparser.AndGroup
        parsed = qparser.MultifieldParser(["title", "body"], self._searcher.schema, group=group).parse(
            " ".join(words(query))
        )
        # Its top-k collector can loop for ever on an OR.
        return [hit["hash"] for hit in self._searcher.search(parsed, limit=None if any_word else 10)[:10]]


class Fts5:
    def __init__(self, repository: Path, folder: Path) -> None:
        self._database = sqlite3.connect(folder / "commits.db")
        with self._database:
            self._database.execute(
                "create virtual table commits using fts5(hash unindexed, title, body, tokenize=porter)"
            )
            self._database.executemany("insert into commits values (?, ?, ?)", commits(repository))

    def search(self, query: str, any_word: bool = False) -> list[str]:
        match = (" OR " if any_word else " ").join(f'"{word}"' for word in words(query))
        rows = self._database.execute("select hash from commits where commits match ? order by rank limit 10", [match])
        return [commit for (commit,) in rows]


class Tantivy:
    def __init__(self, repository: Path, folder: Path) -> None:
        schema = tantivy.SchemaBuilder().add_text_field("hash", stored=True, tokenizer_name="raw")
        for name in ("title", "body"):
            schema.add_text_field(name, stored=True, tokenizer_name="en_stem")
        self._index = tantivy.Index(schema.build(), path=str(folder))
        writer = self._index.writer()
        for commit, title, body in commits(repository):
            writer.add_document(tantivy.Document(hash=commit, title=title, body=body))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def search(self, query: str, any_word: bool = False) -> list[str]:
        searcher = self._index.searcher()
        parsed = self._index.parse_query((" OR " if any_word else " AND ").join(words(query)), ["title", "body"])
        return [searcher.doc(address)["hash"][0] for _, address in searcher.search(parsed, 10).hits]


PEERS: dict[str, type[Peer]] = {
    "git log --grep": GitGrep,
    "stock Whoosh": StockWhoosh,
    "SQLite FTS5": Fts5,
    "tantivy": Tantivy,
}
