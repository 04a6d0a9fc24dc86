"""The qualifiers that search changed lines: `diff:`, `added:`, `removed:` and `function:`."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from ...model.tree import Node, any_of
from ...store.protocol import Snapshot
from ..changed_lines import LineSearch, changing_function, gaps
from .filters import filter_for, fits_path
from .parser import Text


def function_names(typed: str) -> list[str]:
    return [re.split("[.:#]", each.removesuffix("()"))[-1] for each in typed.split(",") if each]


class CodeFilters:
    def __init__(self, snapshot: Snapshot, paths: Sequence[Text]) -> None:
        """`paths` are the files that the whole query is limited to, and so its changed lines."""
        self._snapshot, self._paths = snapshot, paths
        self._warnings: list[str] = []
        self.asked: list[Text] = []
        self.shown: list[LineSearch] = []  # those whose lines a hit shows

    def filter_for(self, text: Text, *, is_wanted: bool) -> Node:
        self.asked.append(text)
        if text.qualifier == "function":
            names = function_names(text.value)
            return any_of(*(changing_function(self._snapshot, name, self._file_test()) for name in names))
        if text.value.startswith("/") and not text.quoted:
            self._warnings.append(f"{text.value[:80]} was searched as text. A regular expression ends with / or /i.")
        is_within = self._file_test() if self._paths else None
        search = LineSearch(self._snapshot, text.qualifier or "diff", text.value, is_within, is_regex=text.is_regex)
        if is_wanted:
            self.shown.append(search)
        return search.match

    def warnings(self, sources: set[str]) -> list[str]:
        """Raises where these sources have no changed lines at all."""
        needs_functions = any(each.qualifier == "function" for each in self.asked)
        return self._warnings + gaps(self._snapshot, sources, needs_functions=needs_functions)

    def _file_test(self) -> Callable[[str], bool]:
        wanted = [filter_for(self._snapshot, "path", each.value, quoted=each.quoted) for each in self._paths]
        return cache(lambda path: not wanted or any(fits_path(each, path) for each in wanted))
