"""Takes control characters out of what a user gives."""

import re

_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def readable(query: str) -> str:
    return _UNREADABLE.sub(" ", query)
