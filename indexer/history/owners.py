"""Infers SIGs from the `labels:` of the OWNERS files above a commit's changed paths."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

from ..model.qualifiers import label_name
from ..model.record import Json

_LARGEST_FILE = 256 * 1024


def read_owners(content: bytes) -> Json | None:
    """What one OWNERS file says of SIGs; None if nothing, or if it is not the YAML that Kubernetes uses."""
    if len(content) > _LARGEST_FILE or (b"labels" not in content and b"no_parent_owners" not in content):
        return None
    import yaml  # It is slow to load, and most refreshes read no OWNERS file.

    try:
        parsed = yaml.safe_load(content)
        labels = _labels(parsed)
        final = bool((parsed.get("options") or {}).get("no_parent_owners"))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError):
        return None
    sigs = sorted({label_name("sig", label) for label in labels if label.startswith("sig/")})
    return {"sigs": sigs, "final": final, "labelled": bool(labels)} if labels or final else None


def _labels(parsed: Json) -> list[str]:
    """A filter applies to some files only, unless it is the catch-all."""
    filters = parsed.get("filters") or {}
    sections = [parsed, filters.get(".*") or {}]
    return [label for section in sections for label in section.get("labels") or () if isinstance(label, str)]


class Owners:
    def __init__(self, by_folder: Mapping[str, Json]) -> None:
        self._files = by_folder
        self._inherited: dict[str, tuple[str, ...]] = {}

    def sigs(self, paths: Sequence[str]) -> tuple[str, ...]:
        """The SIG with the most changed folders comes first."""
        if not self._files:
            return ()
        return _commonest_first(tuple(filter(None, map(self._of, {path.rpartition("/")[0] for path in paths}))))

    def _of(self, folder: str) -> tuple[str, ...]:
        if folder not in self._inherited:
            sigs: list[str] = []
            above = folder
            is_labelled = False
            while True:
                own = self._files.get(above, {})
                sigs += own.get("sigs", ())
                # As Prow does, which goes on upwards while it has found no label of any kind.
                is_labelled = is_labelled or own.get("labelled", bool(sigs))
                if (own.get("final") and is_labelled) or not above:
                    break
                above = above.rpartition("/")[0]
            self._inherited[folder] = tuple(dict.fromkeys(sigs))
        return self._inherited[folder]


@lru_cache(maxsize=1 << 10)
def _commonest_first(by_folder: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    counts = Counter(chain.from_iterable(by_folder))
    return tuple(sorted(counts, key=lambda sig: (-counts[sig], sig)))
