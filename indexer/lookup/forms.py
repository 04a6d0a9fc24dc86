"""Recognises a commit, a pull request or an issue, in any form in which it reaches people.

This is the only place that reads such a text. Each table has a row for each form.
"""

import re
from typing import Literal, NamedTuple

from ..conventions.forges import parse_page, project_key, project_url
from ..conventions.patterns import lazy_pattern
from ..errors import without_passwords
from ..limits import QUERY_CHARACTERS

HASH_PREFIX = re.compile("[0-9a-fA-F]{4,64}")
USUAL_DIGITS = 7  # git shortens a hash to no fewer, unless it is asked to

_HEX = f"[0-9a-fA-F]{{{USUAL_DIGITS},64}}"
_HASH = f"(?P<hash>{_HEX})"
_NUMBER = "(?P<number>[0-9]{1,9})"
_PACKAGE = r"(?:[\w@./\[\],-]+(?:===?|@))?"  # as in name==1.2 and name@1.2
_FILE_PAGES = "commits?|blob|tree|blame|raw|src|archive|zipball|tarball|tar\\.gz|zip|\\+"
_SITE = rf"(?:https?://)?(?:www\.|codeload\.)?(?P<site>[\w-]+\.[\w.:-]+(?:/(?!(?:{_FILE_PAGES})/)[\w.~%-]+){{1,8}}?)"

# One word that holds a hash. `site` is a project's web address, and `remote` is what git or a package manager is given.
_WORDS = [
    lazy_pattern(pattern)
    for pattern in (
        # Go's pseudo-versions
        rf"{_PACKAGE}v?[0-9][\w.-]*[.-][0-9]{{14}}-(?P<hash>[0-9a-f]{{12}})(?:\+incompatible|\+dirty)*(?:/go\.mod)?",
        # git describe, setuptools-scm, versioneer, and the name of a wheel
        rf"{_PACKAGE}[\w./+!~-]*[0-9a-zA-Z][-+.]g(?:it\.?)?(?P<hash>[0-9a-f]{{7,64}})(?:[-+.][\w.+-]*)?",
        r"[\w./+-]+-[0-9]+-g(?P<hash>[0-9a-f]{4,6})(?:-\w+)?",
        # A version's build data. Fewer digits, or none but decimal ones, are more likely a date.
        rf"{_PACKAGE}v?[0-9][\w.-]*\+(?P<hash>(?=[0-9]*[a-f])[0-9a-f]{{10,64}})(?:-dirty)?",
        # A boundary commit of git blame
        rf"\^{_HASH}",
        # The page of a commit, or of a file, a folder or an archive at one
        rf"(?:https?://)?raw\.githubusercontent\.com/(?P<remote>[\w.-]+/[\w.-]+)/{_HASH}/.*",
        rf"{_SITE}(?:/-)?/(?:pulls?/[0-9]+/)?(?:(?:src|raw|blame)/commit|{_FILE_PAGES})/{_HASH}"
        r"(?:\.(?:patch|diff|zip|tar\.gz))?(?:[/?#].*)?",
        rf"{_SITE}(?:/-/merge_requests/[0-9]+/diffs|/browse[^?]*|/(?:commit|tree|patch)/[^?]*)"
        rf"\?(?:.*&)?(?:commit_id|at|id)={_HASH}(?:[&#].*)?",
        # pip, and owner/name@hash
        rf"(?:[\w.\[\],-]+@(?=git\+))?(?P<remote>[^#?]*/[^#?@]+)@{_HASH}(?:#.*)?",
        # npm, Yarn and Cargo
        rf"(?:@?[\w./-]+@(?=git[+:]|git(?:hub|lab):|https?:))?(?P<remote>[^#?]*/[^#?]+)"
        rf"(?:(?:\?[^#]*)?#(?:commit=)?|\?rev=){_HASH}",
    )
]
_SHORT_HOSTS = {"github:": "github.com/", "gitlab:": "gitlab.com/", "bitbucket:": "bitbucket.org/"}
_NUMBERED = lazy_pattern(rf"(?P<repository>[\w./-]*)(?P<sign>[#!]){_NUMBER}")
_SPELLED_OUT = lazy_pattern(rf"(?:pr|mr|(?:pull|merge) request|pull|(?P<issue>issue)):? ?[#!]?{_NUMBER}", re.IGNORECASE)

# A line that a tool prints or reads, with the word in it that names the commit.
_DRESSED = r"(?=\S*[-+@#/])[^\s\"',;]++"  # more than a bare hash, which any text may have
_LINES = [
    (lazy_pattern(pattern), word)
    for pattern, word in (
        (rf"[Cc]ommit ({_HEX})(?: \(.*\))?", r"\1"),
        # git blame, with or without a file's name, and then with -s
        (rf"[\^?*]*({_HEX})\s[^()]*\(.*\s[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:\s[^()]*)?\s[0-9]+\).*", r"\1"),
        (rf"[\^?*]*({_HEX})(?:\s+\S+){{0,2}}\s+[0-9]+\).*", r"\1"),
        # go.mod, go.sum and `go version -m`
        (
            r"(?:(?:require|dep|mod|replace)\s+)?(?:\S+(?:\s+v[0-9.]+)?\s+=>\s+)?[\w.~/-]+\s+(v\S+-[0-9a-f]{12}\S*)"
            r"(?:\s+(?://|h1:).*)?",
            r"\1",
        ),
        # requirements.txt
        (r"(?:pip3? install )?(?:-e |--editable )?[\"']?(?:\S+ @ )?(git\+[^\s\"';]+)[\"']?(?:\s*[;#\\].*)?", r"\1"),
        # package.json, a lock file, and a step of a workflow
        (rf"(?:- )?\"?[\w@./-]+\"?(?::| =) [\"']?({_DRESSED})[\"']?,?(?: +#.*)?", r"\1"),
        # Cargo.toml, and what cargo prints
        (rf"[\w-]+ *= *\{{(?=.*\bgit *= *\"([^\"]+)\").*\brev *= *\"({_HEX})\".*\}}", r"\1#\2"),
        (r"(?:\w+ )?[\w-]+ v\S+ \((\S+)\)", r"\1"),
    )
]
# In a search these could be several words to look for. Where only a reference can be meant, they are one.
_LINES_IF_EXPECTED = [
    (lazy_pattern(pattern), word)
    for pattern, word in (
        # git log --oneline, git cherry, git submodule status and a trailer, unless a second hash follows
        (rf"(?:[*|+-] *|Fixes: )*\^?({_HEX})(?:\s+(?!\s|{_HEX}\b).*)?", r"\1"),
        (rf"\(?(?:cherry picked from|This reverts) commit ({_HEX})[).]*", r"\1"),
        # pip list, and what a program says of its version
        (rf"[\w.-]+,?(?:\s+version)?\s+({_DRESSED})", r"\1"),
    )
]
_HOLDS_HASH = lazy_pattern(rf"{_HEX}|-g[0-9a-f]{{4}}")
_SURROUNDINGS = "\"'`.,;:?()[]<>"


class Reference(NamedTuple):
    """What a text says. Bare digits can be both a hash and a number."""

    word: str  # the shortest text that says the same
    hash: str | None = None
    number: int | None = None
    number_of: Literal["pull", "issue", "either"] = "either"
    repository: str | None = None  # in lower case: a name, owner/name, or a whole address without its scheme


def recognise(text: str, *, is_expected: bool = False) -> Reference | None:
    """Reads the whole text as one reference. `is_expected` says that it cannot be meant as words to search for."""
    text = text.strip()
    if len(text) > QUERY_CHARACTERS or "\n" in text:
        return None
    if text[-1:].isdecimal() and (spelled := _SPELLED_OUT.fullmatch(text)):
        number = int(spelled["number"])
        return Reference(f"#{number}", number=number, number_of="issue" if spelled["issue"] else "pull")
    if len(text.split()) == 1 and (found := _in_word(text)):
        return found
    if not _HOLDS_HASH.search(text):
        return None
    for pattern, word in _LINES + _LINES_IF_EXPECTED if is_expected else _LINES:
        line = pattern.fullmatch(text)
        found = _in_word(line.expand(word)) if line else None
        if found and found.hash:
            return found._replace(number=None)
    return None


def is_reference(query: str) -> bool:
    """Whether a whole query clearly names a commit or a pull request. A bare number or a short hash may be a word."""
    found = recognise(query)
    if not found:
        return False
    if found.hash:
        return len(found.word) >= USUAL_DIGITS
    return found.number_of != "issue" and not found.word.isdecimal()


def without_secrets(reference: str) -> str:
    """A reference that is fit to be repeated. Masking a password alone would take the repository with it."""
    masked = without_passwords(reference)
    found = recognise(reference, is_expected=True) if "://" in reference and "@" in reference else None
    if not (found and found.hash and found.repository):
        return masked
    has_user = re.search("://[^/]*@", reference)  # a token may stand in the place of one
    return f"{found.repository}@{found.hash}" if has_user or masked != reference else reference


def _in_word(word: str) -> Reference | None:
    word = word.rstrip(f"{_SURROUNDINGS}!").lstrip(_SURROUNDINGS)
    digits = word.lower() if HASH_PREFIX.fullmatch(word) else None
    number = int(word) if re.fullmatch("[0-9]{1,9}", word) else None
    if digits or number is not None:
        return Reference(word, digits, number)
    if word[-1:].isdecimal() and (numbered := _NUMBERED.fullmatch(word)):
        number_of: Literal["pull", "either"] = "pull" if numbered["sign"] == "!" else "either"
        return Reference(word, None, int(numbered["number"]), number_of, numbered["repository"].lower() or None)
    return _with_hash(word) or _page(word)


def _with_hash(word: str) -> Reference | None:
    if not _HOLDS_HASH.search(word):
        return None
    for pattern in _WORDS:
        if found := pattern.fullmatch(word):
            site, remote = found.groupdict().get("site"), found.groupdict().get("remote")
            repository = _repository(remote) if remote else site and site.lower().removesuffix(".git")
            if repository or not remote:
                return Reference(word, found["hash"].lower(), repository=repository)
    return None


def _repository(remote: str) -> str | None:
    for short, host in _SHORT_HOSTS.items():
        if remote.startswith(short):
            remote = host + remote.removeprefix(short)
    if re.fullmatch(r"[\w.-]+(?::[0-9]+)?(?:/[\w.~%-]+)+", remote):
        return remote.lower().removesuffix(".git")
    # npm writes ssh's short form after a scheme.
    url = project_url(re.sub(r"\Assh://(?=[^/]*@[\w.-]+:[^0-9])", "", remote.removeprefix("git+")))
    return project_key(url) if url else None


def _page(word: str) -> Reference | None:
    page = parse_page(word) if "/" in word else None
    if not page:
        return None
    if page.issue is not None:
        return Reference(word, number=page.issue, number_of="issue", repository=page.project)
    return Reference(word, page.hash, page.pr, "pull", page.project)
