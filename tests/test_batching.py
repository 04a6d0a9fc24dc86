import pytest

from indexer.batching import batches


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([], []), ([1, 1, 1], [[1, 1, 1]]), ([1, 1, 1, 1], [[1, 1, 1], [1]]), ([9, 0], [[9, 0]]), ([10, 0], [[10], [0]])],
)
def test_a_batch_ends_at_so_many_items_or_at_a_size(sizes, expected):
    assert list(batches(sizes, int, most_items=3, most_size=10)) == expected
