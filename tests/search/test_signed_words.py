"""Words that end in ++ or #."""

import pytest

from indexer import Index

from ..support import Repo, titles

TITLES = {
    "c": "Check the C compiler",
    "cpp": "Check the C++ compiler",
    "cpp17": "Build with -std=c++17.",
    "both": "Share headers (C/C++)",
    "sharp": "Follow C#'s rules",
    "sharp9": "Move to C#9",
    "fsharp": "Bind F#, at last",
    "japanese": "これはC#のコード",
    "gcc": "Link libstdc++ with g++",
    "clang": "Prefer clang",
    "clangpp": "Prefer clang++",
    "editor": "Open in Notepad++",
    "code": "Run i++ before state.retryCount++;",
    "pull": "See PR#12, harbour#34 and main.c#L5",
}


@pytest.fixture(scope="module")
def words_index(new_location, tmp_path_factory):
    repo, index = Repo(tmp_path_factory.mktemp("words") / "dock"), Index(new_location())
    repo.commits(list(TITLES.values()))
    index.add(repo.path)
    return index


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", "cpp cpp17 both"),
        ("title:(c++)", "cpp cpp17 both"),
        ("C", "c both pull"),
        ("C++17", "cpp17"),
        ("compiler -C++", "c"),
        ("compiler NOT C", "cpp"),
        ('"C++ compiler"', "cpp"),
        ('"C compiler"', "c"),
        ("c#", "sharp sharp9 japanese"),
        ("C# -F# rules", "sharp"),
        ("F#", "fsharp"),
        ("F", ""),
        ("g++ libstdc++", "gcc"),
        ("clang++", "clangpp"),
        ("clang", "clang clangpp"),
        ("clang -clang++", "clang"),
        ("notepad notepad++", "editor"),
        ("i i++ retrycount retry_count retryCount++ stateretrycount", "code"),
        ('PR#12 "PR 12" harbour 34 main.c', "pull"),
        ("++", ""),
    ],
)
def test_what_a_query_finds(words_index, query, expected):
    assert titles(words_index, query) == sorted(TITLES[name] for name in expected.split())


@pytest.mark.parametrize(
    ("query", "marked"),
    [("headers C++", ["headers", "C++"]), ("headers C", ["headers", "C"]), ("clang++", ["clang++"]), ("F#", ["F#"])],
)
def test_a_mark_covers_the_sign(words_index, query, marked):
    [hit] = words_index.search(query)["hits"]
    assert [hit["title"][start:end] for start, end in hit["highlights"]["title"]] == marked


@pytest.mark.parametrize(("typed", "expected"), [("libstd", "libstdc++"), ("clang+", "clang++"), ("C++", "c++")])
def test_completion_keeps_the_sign(words_index, typed, expected):
    assert expected in [each["text"] for each in words_index.complete(typed)]
