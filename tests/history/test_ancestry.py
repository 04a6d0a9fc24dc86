"""Each row's mask has the bits of just the refs that reach it."""

import random

import pytest

from indexer.history.packages import Packages
from indexer.history.records import read_message
from indexer.history.rows import to_rows
from indexer.history.structure import find_structure
from indexer.history.table import EMPTY_TABLE, with_rows
from indexer.model.record import Entry
from indexer.model.refs import Refs


def any_graph(dice):
    """It has several roots, merges of up to four parents, and parents that are cut off."""
    parents = {}
    for number in range(dice.randint(1, 60)):
        options = [*list(parents)[-dice.choice([2, 6, 60]) :], *["f" * 40] * (dice.random() < 0.1)]
        count = min(dice.choice([0, 1, 1, 1, 1, 1, 2, 2, 2, 4]), len(options))
        parents[f"{number + 1:07x}".ljust(40, "0")] = dice.sample(options, count)
    return parents


def reached_from(head, parents):
    found, pending = set(), [head]
    while pending:
        if (commit := pending.pop()) in parents and commit not in found:
            found.add(commit)
            pending += parents[commit]
    return found


@pytest.mark.parametrize("seed", range(4))
def test_in_any_graph(seed):
    dice = random.Random(seed)
    for _ in range(60):
        parents = any_graph(dice)
        entries = [Entry(commit, "Work", own) for commit, own in parents.items()]
        table = with_rows(EMPTY_TABLE, to_rows("harbour", entries, list(map(read_message, entries)), Packages(())))
        heads = dice.sample(list(parents), min(dice.randint(1, 9), len(parents)))
        ancestry = find_structure(table, Refs(heads), None, is_repository=True).ancestry
        for head in heads:
            bit = ancestry.bits[table.keys.row(head)]
            found = {commit for row, commit in enumerate(table.keys) if ancestry.masks[row] & bit}
            assert found == reached_from(head, parents)
