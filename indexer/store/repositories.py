"""Where git finds the repository of a source."""

import hashlib
from pathlib import Path

from .protocol import Snapshot


def clone_folder(workspace: Path, location: str) -> Path:
    return workspace / "clones" / f"{hashlib.sha256(location.encode()).hexdigest()[:16]}.git"


def folder_of(snapshot: Snapshot, source: str) -> Path:
    """Where git finds a repository that is indexed."""
    info = snapshot.sources[source]
    return clone_folder(snapshot.workspace, info.location) if info.kind == "clone" else Path(info.location)
