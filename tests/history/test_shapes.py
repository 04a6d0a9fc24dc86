"""Tag schemes, forges, picks, reverts and follow-ups, each in a small history of its own."""

import json

import pytest

from .invented import CASES, at, build, with_hashes


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_an_invented_history(repo, index, case):
    if "origin" in case:
        repo.git("remote", "add", "origin", case["origin"])
    case = json.loads(with_hashes(json.dumps(case), build(repo, case["commits"])))
    index.add(repo.path)
    method, *arguments = (word for word in case["ask"] if word != "--in")
    answer = getattr(index, method)(*([" ".join(arguments)] if method == "search" else arguments))
    assert {path: at(answer, path) for path in case.get("expect", {})} == case.get("expect", {})
    for path, members in case.get("holds", {}).items():
        assert set(members) <= set(at(answer, path))
    for path, members in case.get("lacks", {}).items():
        assert not set(members) & set(at(answer, path))
