"""Groups the matches of each month into a few bars."""

from collections import Counter
from collections.abc import Mapping
from datetime import MAXYEAR, date
from typing import NamedTuple

_MOST_BARS = 32
_MONTHS_A_BAR = (1, 3, 12, 120, 1200, 12_000)
_LOWEST_PERCENT = 5  # so that a single match can be seen


class Bar(NamedTuple):
    label: str
    matches: int
    percent: int
    dates: list[str]  # the qualifiers that narrow a query to it


def bars(months: Mapping[str, int]) -> list[Bar]:
    """`months` has keys such as 2017-03. With fewer than two there is nothing to narrow."""
    counts = {int(key[:-3]) * 12 + int(key[-2:]) - 1: count for key, count in months.items()}
    if len(counts) < 2:
        return []
    first, last = min(counts), max(counts)
    width = next(width for width in _MONTHS_A_BAR if last // width - first // width < _MOST_BARS)
    totals: Counter[int] = Counter()
    for month, count in counts.items():
        totals[month - month % width] += count
    tallest = max(totals.values())
    return [
        Bar(
            _label(start, width),
            totals[start],
            max(_LOWEST_PERCENT, round(100 * totals[start] / tallest)) if totals[start] else 0,
            _dates(start, width),
        )
        for start in range(first - first % width, last + 1, width)
    ]


def _label(start: int, width: int) -> str:
    year, month = divmod(start, 12)
    if width == 1:
        return f"{date(year, month + 1, 1):%b %Y}"
    return f"Q{month // 3 + 1} {year}" if width == 3 else f"{year}{'' if width == 12 else 's'}"


def _dates(start: int, width: int) -> list[str]:
    edges = {"after": divmod(start, 12), "before": divmod(start + width, 12)}
    return [
        f"{name}:{year:04}" + (f"-{month + 1:02}" if width < 12 else "")
        for name, (year, month) in edges.items()
        if 1 <= year <= MAXYEAR
    ]
