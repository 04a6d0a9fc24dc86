"""A search finds nothing by a term that was stored another way, so changing one takes a new format."""

import gzip
import json

from indexer.store.protocol import FORMAT

from ..fixtures.make_terms import GOLDEN, stored_terms


def test_the_stored_terms_are_those_of_this_format(tmp_path):
    golden = json.loads(gzip.decompress(GOLDEN.read_bytes()))
    assert golden["format"] == FORMAT, "Record the new format's terms: python -m tests.fixtures.make_terms"
    assert stored_terms(tmp_path) == golden["records"], "What is stored has changed. Raise FORMAT."
