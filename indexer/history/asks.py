"""Records what the rules look for and which rows they join, so that a refresh knows whom a new commit concerns."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

FOREVER = (1 << 63) - 1


class Asks:
    """An *asker* is a row, or a negative number that stands for some notes."""

    def __init__(self) -> None:
        self.horizons: dict[tuple[int, int], int] = {}  # by asker and touchpoint: a later commit would not matter
        self.joined: set[tuple[int, int]] = set()  # the result for one row depends on the result for the other
        self._principal: int | None = None

    def note(self, asker: int | None, touchpoint: int, horizon: int = FOREVER) -> None:
        """The asker is None only within `on_behalf_of`."""
        if self._principal is not None:
            asker = self._principal
        assert asker is not None
        self.horizons[asker, touchpoint] = max(horizon, self.horizons.get((asker, touchpoint), horizon))

    def join(self, row: int, others: Iterable[int]) -> None:
        self.joined.update((row, other) for other in others if other >= 0)

    @contextmanager
    def on_behalf_of(self, asker: int) -> Iterator[None]:
        self._principal = asker
        try:
            yield
        finally:
            self._principal = None
