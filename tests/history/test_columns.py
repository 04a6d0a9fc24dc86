"""Columns of numbers give what plain lists would."""

import numpy as np

from indexer.history.columns import SCANS, Lookup, among, listed, pack, unpack


def test_a_lookup_gives_the_same_before_and_after_it_sorts():
    lookup = Lookup(np.array([7, 2**32 - 1, 7, 0], np.uint32), np.array([5, 1, 3, 2]))
    for _ in range(SCANS):
        assert [lookup[key] for key in (7, 0, 2**32 - 1, 8)] == [[3, 5], [2], [1], []]


def test_among_takes_any_numbers_and_none():
    values = listed([-1, 4, 9, -7])
    assert among(values, listed([9, -7, 2])).tolist() == [False, False, True, True]
    assert not among(values, listed([])).any()


def test_arrays_of_any_width_come_back_aligned():
    arrays = {"flags": np.array([True, False, True]), "none": listed([]), "wide": listed([2**40])}
    head, found = unpack(pack(["é"], arrays))
    assert head == ["é"]
    assert {name: own.tolist() for name, own in found.items()} == {name: own.tolist() for name, own in arrays.items()}
    assert all(own.flags.aligned for own in found.values())
