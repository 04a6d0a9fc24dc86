"""Tells which packages of a monorepo a commit changes, by the folders that are named as tags' prefixes are."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse

from ..conventions.paths import product_files
from ..conventions.versions import version

_DEEPEST = 4  # packages/integrations/node is three deep
_PLAIN = re.compile(r"v?[0-9]{1,18}\.[0-9]")  # it has no prefix, and most tags need no closer look


def tag_prefixes(tags: Iterable[str]) -> set[str]:
    return {
        found.prefix for found in map(version, filterfalse(_PLAIN.match, tags)) if found.prefix and found.length > 1
    }


class Packages:
    def __init__(self, tags: Iterable[str]) -> None:
        # Go's `sdk/metric/v1.2.0` gives a whole path. npm's `@scope/name@1.2.0` and `name-v1.2.0` give one step of it.
        self._by_path: dict[str, str] = {}
        self._by_name: dict[str, str] = {}
        for prefix in sorted(tag_prefixes(tags), key=lambda prefix: (prefix.startswith("@"), prefix)):
            if prefix.startswith("@"):
                for name in (prefix.rpartition("/")[2], prefix[1:].replace("/", "-")):
                    self._by_name.setdefault(name, prefix)
            else:
                (self._by_path if "/" in prefix else self._by_name)[prefix] = prefix
        self._of_folder = lru_cache(maxsize=None)(self._find)

    def of(self, paths: Sequence[str]) -> list[str]:
        """As the prefixes of their tags. An empty one stands for the code outside of them, where there is both."""
        if not (self._by_path or self._by_name):
            return []
        folders = {path.rpartition("/")[0] for path in product_files(paths) or paths}
        found = {self._of_folder(folder) or "" for folder in folders}
        return sorted(found) if any(found) else []

    def _find(self, folder: str) -> str | None:
        steps = folder.lower().replace("_", "-").split("/")
        paths = ("/".join(steps[:end]) for end in range(len(steps), 1, -1))
        return next(filter(None, (*map(self._by_path.get, paths), *map(self._by_name.get, steps[:_DEEPEST]))), None)
