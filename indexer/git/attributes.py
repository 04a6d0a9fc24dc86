"""What a commit's .gitattributes say about paths."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..errors import SourceError
from . import process as git
from .objects import paths_in


class Attributes:
    """Before 2.40, git reads a commit's attributes only through an index file. This one is made in `scratch`."""

    def __init__(self, folder: Path, commit: str, scratch: Path) -> None:
        self._folder = folder
        self._environment = git.OFFLINE | {"GIT_INDEX_FILE": str(scratch / "index")}
        try:
            self._has_any = any(path.endswith(".gitattributes") for path in paths_in(folder, commit))
            if self._has_any:
                options = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
                git.run(folder, *options, "read-tree", commit, env=self._environment)
        except SourceError:  # a tree is missing
            self._has_any = False

    def of(self, paths: Collection[str], names: Iterable[str]) -> list[tuple[str, str, str]]:
        """The path, name and value of each attribute that is specified, in the order of `names`."""
        if not (self._has_any and paths):
            return []
        asked = ("check-attr", "--cached", "--stdin", "-z", *names)
        said = git.run(self._folder, *asked, stdin="".join(f"{path}\0" for path in paths), env=self._environment)
        fields = said.decode(errors="replace").split("\0")
        found = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
        return [(path, name, value) for path, name, value in found if value != "unspecified"]
