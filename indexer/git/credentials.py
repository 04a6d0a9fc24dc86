"""The user and password of a git URL. They are kept in the user's own state folder, never with the index."""

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import unquote

from ..conventions.forges import CREDENTIALS, without_credentials
from ..errors import SourceError
from .process import configured

_HELPER = """!answer() { printf 'password=%s\\n' "$COMMITDEX_GIT_PASSWORD"; }; answer"""


class Credentials:
    def __init__(self, clone: Path) -> None:
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        self._file = Path(state, "commitdex", "credentials", hashlib.sha256(bytes(clone)).hexdigest()[:16])

    def read(self) -> str:
        """Returns them as a URL spells them, before the @."""
        return self._file.read_text() if os.path.exists(self._file) else ""

    def keep(self, spelled: str) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.write_text(spelled)

    def forget(self) -> None:
        if os.path.exists(self._file):
            self._file.unlink()


def split_url(url: str) -> tuple[str, str]:
    """The URL as it may be shown and stored, and the credentials to offer for it, as the URL spells them."""
    found = CREDENTIALS.search(url)
    if not found:
        return url, ""
    spelled = found[1]
    scheme = url[: found.start()]
    address = url[found.end() :]
    if "/" in spelled and "/" not in address:  # what looks like the host may be the end of a path
        raise SourceError(f"{without_credentials(url)} has no path. If an @ belongs to the path, write it as %40.")
    if not scheme.lower().startswith("http"):
        user = spelled.partition(":")[0]  # ssh needs it, and takes no password
        return f"{scheme}{user}@{address}", ""
    if re.search(r"[\0\r\n]", unquote(spelled)):  # git would quote the second line in its complaint
        raise SourceError(f"The user or the password for {scheme}{address} has a line break or a NUL. Git takes none.")
    return scheme + address, spelled


def offering(spelled: str, url: str) -> dict[str, str]:
    """The environment in which git offers them to this URL's host alone. Arguments would show in `ps`."""
    if not spelled:
        return {}
    user, colon, password = (unquote(part, errors="surrogateescape") for part in spelled.partition(":"))
    section = f"credential.{'/'.join(url.split('/')[:3])}"
    # An empty helper sets the user's own aside. With no password given, those are asked first.
    programs = ["", _HELPER] if colon else [_HELPER]
    helpers = [(f"{section}.helper", program) for program in programs]
    return configured((f"{section}.username", user), *helpers) | {"COMMITDEX_GIT_PASSWORD": password}
