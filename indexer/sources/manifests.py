"""Reads which packages a repository publishes."""

from pathlib import Path

from ..conventions.manifests import Published, may_publish, published_by
from ..errors import SourceError
from ..git.objects import paths_in, read_files


def published_packages(repository: Path, commit: str) -> list[Published]:
    try:
        paths = [path for path in paths_in(repository, commit) if may_publish(path) and path.isprintable()]
        contents = list(read_files(repository, [f"{commit}:{path}" for path in paths]))
    except SourceError:  # a partial clone lacks them
        return []
    texts = ((data or b"").decode("utf-8-sig", "replace") for data in contents)
    return sorted(set(filter(None, map(published_by, paths, texts))))
