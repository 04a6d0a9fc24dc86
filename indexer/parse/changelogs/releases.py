"""Cuts a changelog into the parts that tell of one release each.

A heading is a release if it names one of the repository's tags, however it is dressed. One that names no tag is a
release if it is dressed like those that do. The cut comes before any parser, since a repository has a copy of its
changelog for each release line, and only one copy of each part is worth parsing.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...conventions.patterns import lazy_pattern
from ...conventions.versions import version
from .enclosures import Enclosures

_UNRELEASED = lazy_pattern(r"unreleased|not (?:yet )?released|\btb[ad]\b|upcoming|in development", re.IGNORECASE)

# A line at the margin with a number in it, but no entry that links a commit. The line below it may be its underline.
_LINE = lazy_pattern(
    r"\n(?!\* [^\n]*/commit/)(?P<line>(?: {0,3}(?=#)| {0,8}(?=:version:)| ?(?=[^\s+-])|(?=--\[))"
    r"(?:[^\n0-9]{0,100}+[0-9]|[#\[* ]{0,6}(?i:unreleased))[^\n]{0,300}+)"
    r"(?P<underline>\n(?P<sign>[-=~^*+])(?P=sign){2,} *)?(?=\n)"
)
_MARK = lazy_pattern(r"(?!\.\. |\[[^\]]*\]: http)\s*(#{1,6}(?![0-9])|=+|--\[|:version:|\*\*|\* |<h[1-6]|<summary|)")
_ADDRESS = lazy_pattern(r"\]\([^)]*\)|</?[a-z][^<>]*>?|https?://\S+|:version:|\b[0-9a-f]{40}\b")
_DATE = lazy_pattern(
    r"(?<![0-9.])(?:(?:19|20)[0-9]{2}([-./])[0-9]{1,2}\1[0-9]{1,2}|(?:[0-9]{1,2}[-./]){2}(?:19|20)[0-9]{2})\b"
)
_YEAR = lazy_pattern(r"\b(?:19|20)[0-9]{2}\b")
_VERSION = lazy_pattern(
    r"(?<![0-9])[0-9]{1,8}(?:[._][0-9]{1,8}){1,4}(?:[ .-]?(?:alpha|beta|rc)[ .-]?[0-9][0-9.]{0,8}"
    r"|[.+-]?[a-z](?:[.+-]?[a-z0-9]){0,30}| (?:alpha|beta|rc)\b|-[0-9]{1,3}\b)?(?<!\.)"
)
_NUMBER = lazy_pattern(r"(?<![\w#.-])[vr]?[0-9]{1,8}(?![\w.-])")
_WORD = lazy_pattern(r"[^\W\d_]{2,}")
_RANGE = lazy_pattern(r"\A(\W*(?:\w+ )?(?:changes|news) )(?:between|from) .{1,40}? (?:and|to) ")

_PLAIN_WORDS = frozenset(
    ("version", "ver", "release", "released", "notes", "changes", "changelog", "in", "for", "ga", "final", "stable")
)
_OF_ANOTHER = frozenset(("since", "to", "from", "before", "after", "on", "with"))  # "Upgrading from 1.2"
_MOST_WORDS = 5  # on either side of the version, which leaves room for a date in words
_BULLET = "* "  # it opens a release in a GNU outline, and an entry elsewhere


class Part(NamedTuple):
    version: str  # empty for what is not released
    text: str
    is_unreleased: bool = False  # its heading says so


class _Title(NamedTuple):
    """What a line would say, if it were a heading."""

    version: str
    is_tag: bool
    mark: str
    subject: str  # the words before the version that are not plain, such as the project's name
    is_dated: bool
    is_bare: bool  # nothing but a date or the like follows the version


class _Heading(NamedTuple):
    title: _Title
    dress: str  # its mark or underline; empty for a line that only stands apart
    start: int
    end: int
    may_be_text: bool  # it may be the rest of the line above it


class Releases:
    def __init__(self, tags: Iterable[str]) -> None:
        self._values = {found.value for found in map(version, tags) if not found.unnumbered}
        self._titles: dict[str, _Title | None] = {}  # by line
        self.asked: set[str] = set()  # the versions whose tags made a difference, or would have

    def is_tag(self, spelled: str) -> bool:
        self.asked.add(spelled)
        return version(spelled).value in self._values

    def parts_of(self, text: str, path: str = "") -> list[Part]:
        text = f"\n{text}\n"
        headings = _chosen(list(self.headings(text, path)))
        named = _VERSION.search(re.sub(r"\.[a-z]+$", "", path.rpartition("/")[2]))  # a file for each release
        if not headings:
            return [Part(named[0] if named and self.is_tag(named[0]) else "", text)]
        if named and named[0].count(".") > 1 and named[0] == headings[0].title.version:
            headings = [each for each in headings if each.title.subject == headings[0].title.subject]
        versions = [each.title.version for each in headings]
        if versions[1:] and versions[1].startswith(f"{versions[0]}.") and not headings[0].title.is_dated:
            versions[0] = ""  # "7.2 release notes" above 7.2.6 is the title of the file
        ends = [*(each.start for each in headings[1:]), len(text)]
        parts = (
            Part(name, text[each.end : end], not name) for name, each, end in zip(versions, headings, ends, strict=True)
        )
        return [Part("", text[: headings[0].start]), *parts]

    def headings(self, text: str, path: str = "") -> Iterator[_Heading]:
        enclosures = Enclosures(text, path)
        for found in _LINE.finditer(text):
            title, start = self._title(found["line"]), found.start()
            if not title or enclosures.hold(found["line"], start):
                continue
            dress = title.mark or found["sign"] or ""
            stands_apart = not start or text.endswith(("\n", "===", "---"), 0, start)
            if dress or stands_apart:
                yield _Heading(title, dress, start, found.end(), not stands_apart and dress == "**")

    def _title(self, line: str) -> _Title | None:
        if line not in self._titles:
            self._titles[line] = self._read_title(line)
        return self._titles[line]

    def _read_title(self, line: str) -> _Title | None:
        mark = _MARK.match(line)
        if not mark:
            return None
        text = _RANGE.sub(r"\1", _ADDRESS.sub("", line.lower()))
        found = self._version_in(text)
        if not found:
            is_unreleased = set(_WORD.findall(text)) - _PLAIN_WORDS == {"unreleased"} and mark[1] != _BULLET
            return _Title("", False, mark[1], "", False, True) if is_unreleased else None
        before, after = _WORD.findall(text[: found.start()]), _WORD.findall(text[found.end() :])
        if len(before) > _MOST_WORDS or not _OF_ANOTHER.isdisjoint(before):
            return None
        rest = f"{text[: found.start()]} {text[found.end() :]}"
        is_dated = len(after) <= _MOST_WORDS and bool(_YEAR.search(rest) or _UNRELEASED.search(rest))
        is_bare = is_dated or _PLAIN_WORDS.issuperset(after)
        is_plain = _PLAIN_WORDS.issuperset(before[-1:])
        is_doubtful = mark[1] == _BULLET or found[0].isalnum()
        if is_doubtful and not (is_bare and is_plain):
            return None
        spelled = found[0].replace(" ", "-")
        subject = " ".join(word for word in before if word not in _PLAIN_WORDS)
        return _Title(spelled, self.is_tag(spelled), mark[1], subject, is_dated, is_bare)

    def _version_in(self, text: str) -> re.Match[str] | None:
        """A date or a lone number is a version only where a tag says so."""
        dates = list(_DATE.finditer(text))
        undated = _DATE.sub(lambda date: " " * len(date[0]), text)
        tagged_date = next((date for date in dates if self.is_tag(date[0])), None)
        dotted = _VERSION.search(undated)
        if tagged_date or dotted:
            return tagged_date or dotted
        number = _NUMBER.search(undated)
        return number if number and self.is_tag(number[0]) else None


def _chosen(headings: list[_Heading]) -> list[_Heading]:
    """Gives those that open a release."""
    if not headings:
        return []
    sure = {each.dress for each in headings if not each.may_be_text and each.title.is_bare}
    headings = [each for each in headings if not each.may_be_text or not sure or each.dress in sure]
    bare = [each for each in headings if each.title.is_bare and each.title.version]
    known = [each for each in bare if each.title.is_tag] or [each for each in bare if each.dress != _BULLET]
    subjects = _usual_subjects(known)
    dresses = _usual_dresses(known, subjects)
    chosen: list[_Heading] = []
    for heading in headings:
        is_the_same = chosen and chosen[-1].title.version == heading.title.version and not heading.title.is_dated
        if not is_the_same and _opens_a_release(heading, subjects, dresses):
            chosen.append(heading)
    return chosen


def _usual_subjects(known: list[_Heading]) -> set[str]:
    """A release has no subject, or that of the first, or that of most."""
    versions = Counter(subject for subject, _ in {(each.title.subject, each.title.version) for each in known})
    total = versions.total()
    of_most = [subject for subject, count in versions.items() if 2 * count > total]
    return {"", *(each.title.subject for each in known[:1]), *of_most}


def _usual_dresses(known: list[_Heading], subjects: set[str]) -> set[str]:
    dresses = Counter(each.dress for each in known if each.title.subject in subjects or each.title.is_dated)
    if 2 * dresses[_BULLET] <= dresses.total():  # then they are entries that start with a version
        del dresses[_BULLET]
    return set(dresses)


def _opens_a_release(heading: _Heading, subjects: set[str], dresses: set[str]) -> bool:
    """`subjects` and `dresses` are those of this file's releases, so "### Python 3.12" opens none."""
    title, dress = heading.title, heading.dress
    is_ours = title.subject in subjects
    if dress == _BULLET:
        return dress in dresses and is_ours
    if title.is_bare and (is_ours or title.is_dated):
        return True
    if not dress:
        return False
    if dress in dresses:
        return is_ours or title.is_tag
    return title.is_tag and not dresses


def announces_a_release(lines: str) -> bool:
    """Whether these lines, which a commit added, open a release that they do not call unreleased."""
    if not _VERSION.search(lines.lower()):  # as most do not, and this is much quicker
        return False
    text = f"\n{lines}\n"
    headings = _chosen(list(Releases(()).headings(text)))
    return any(each.title.version and not _UNRELEASED.search(text, each.start, each.end + 20) for each in headings)
