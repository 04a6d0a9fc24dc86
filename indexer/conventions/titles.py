"""What people and bots add to a title when they copy a change, and which titles say too little to know it by."""

import re

from .patterns import lazy_pattern
from .pulls import SUFFIX

_PICK = r"(?:(?:automated|manual(?:ly)?) )?(?:back-?port(?:ed|ing)?|cherry[ -]?pick(?:ed|ing)?)"
_LINE = r"(?:(?:release|stable)[-/ ]?)?v?[0-9]+\.[0-9x.]+"
_BEFORE = lazy_pattern(
    rf"(?:\[[^\]]{{0,60}}(?:[0-9]\.[0-9x]|stable|release|backport|pick|patch|[0-9](?=\]))[^\]]{{0,60}}\]:?"
    rf"|\({_LINE}\):?|{_LINE}(?::| -)|{_PICK}(?: of)?(?: (?:pr )?#[0-9]+)?(?: (?:to|on|for) {_LINE})?(?::| -|(?= )))\s*"
)
_AFTER = lazy_pattern(rf"(?:[(\[](?:{_PICK}[^()\[\]]{{0,60}}|(?:for )?{_LINE})[)\]]|\.)\s*$")
_LONGEST = 300
# Such a title comes back every few months, each time for other contents.
_CHORE = lazy_pattern(
    r"(?:[\w/.*, ()-]{1,30}: )?"
    r"(?:update|updated|updating|bump|sync|refresh|regenerate|re-?run|run|prepare|import|imported)\b\D*"
)
# The title of a change that comes back after a revert, around the title that it had.
_RELAND = lazy_pattern(
    r"(?:re-?land|re-?apply|re-?submit|re-?commit|re-?do|un-?revert|roll[ -]?forward"
    r"|(?:add|bring) back)(?: of)?\b:? *(.+)"
)
_RELAND_STARTS = ("re", "un", "ro", "ad", "br")
SCOPED = lazy_pattern(r"\w+(\([^()]+\))!?: (.*)")  # as in `fix(ui): close the menu`


def bare_title(title: str) -> str:
    """The same for a change and its copies: `[8.2.x] Fix it (#10) (#12)` gives `fix it`."""
    title = " ".join(title[:_LONGEST].lower().split())
    while found := _BEFORE.match(title):
        title = title[found.end() :]
    while title.endswith((")", "]", ".")):
        found = SUFFIX.search(title) or _AFTER.search(title)
        if not found:
            break
        title = title[: found.start()].rstrip()
    return title[1:-1] if title[:1] == title[-1:] == '"' else title


def relanded_title(title: str) -> str | None:
    """Gives the bare title of the change that this one says it brings back."""
    found = _RELAND.match(bare_title(title)) if title[:2].lower() in _RELAND_STARTS else None
    return bare_title(found[1]) if found else None


def is_chore(bare: str) -> bool:
    return _CHORE.fullmatch(bare) is not None


def names_a_backport(title: str) -> bool:
    """Whether it says that it is a copy, or for which release line it is."""
    lowered = title[:_LONGEST].lower()
    return bool(_BEFORE.match(lowered) or re.search(rf"\b{_PICK}\b", lowered))


def title_words(title: str) -> set[str]:
    return set(re.findall(r"\w+", bare_title(title)))


def are_alike(title: str, other: str) -> bool:
    """Whether over half of the words of the shorter one are in the other."""
    fewer, more = sorted((title_words(title), title_words(other)), key=len)
    return 2 * len(fewer & more) > len(fewer)
