"""The stored sets of refs of each record."""

from array import array

from indexer.model.presence import MOST_SCANS, Masks, Presences, pack


def test_a_record_is_found_alike_by_a_scan_and_after_many():
    groups = [(Masks(contains=1), MOST_SCANS - 2), (Masks(contains=2), 4)]
    presences = Presences(pack({}, {}, [], groups, array("q", range(1, MOST_SCANS + 3)), [0, 1]))
    found = [presences.of(serial).contains.mask for serial in range(MOST_SCANS + 4)]
    assert found == [0, *[1] * (MOST_SCANS - 2), 2, 2, 2, 2, 0]
