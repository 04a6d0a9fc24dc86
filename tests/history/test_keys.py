import zlib

import numpy as np

from indexer.history.keys import NO_KEYS, Keys


def as_stored(keys):
    return Keys(keys.texts, keys.sums)


def test_keys_with_one_checksum_are_told_apart():
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    assert as_stored(NO_KEYS.followed_by(["plumless"])).row("buckeroo") == -1
    assert as_stored(NO_KEYS.followed_by(["plumless", "buckeroo"])).rows_of(["buckeroo", "other"]) == {"buckeroo": 1}


def test_a_blank_row_is_found_by_no_key():
    blanked = NO_KEYS.followed_by(["pr1", "pr22"]).followed_by(["pr333"]).blanked(np.array([False, True, False]))
    for keys in (blanked, as_stored(blanked)):
        assert list(keys) == ["pr1", "", "pr333"] and keys.live_rows() == [0, 2]
        assert [keys.row(key) for key in ("pr1", "pr22", "", "pr333")] == [0, -1, -1, 2]
