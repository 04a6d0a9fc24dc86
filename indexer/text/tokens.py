"""Turns text into terms, the same way for messages and queries. A change here is a format change.

`kubelet.syncPods` has the *parts* kubelet, sync, pod; the *runs* (split at punctuation only) kubelet, syncpod;
and the *join* kubeletsyncpod. Parts find it by its pieces, runs and joins find it when typed in one case.

`C++` and `C#` are single parts, so `C` does not find them. Any other `++` is a part of its own: `clang++` is one run
with the parts clang and ++, so `count` still finds `count++`.
"""

import re
import string
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import Stemmer

LONGEST_TERM = 64  # a SHA-256 hash fits
LONGEST_JOIN = 48

# Scripts written without spaces, and emoji: each character is a part, so any stretch of them is a phrase.
_SINGLES = (
    "\u0e00-\u0e7f\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U0001f300-\U0001faff\U00020000-\U0003ffff"
)
_ASCII_RUN = re.compile(r"[A-Za-z0-9]+")
_CODE_WORD = re.compile(r"\w+")
_RUN = rf"[{_SINGLES}]|[^\W_{_SINGLES}]+"  # compiled on first use: these classes take milliseconds
# What may end a run: ++ after a letter, or # after a lone letter. PR#12 and main.c#L12 have no sign, and C#9 has.
SIGN = r"(?<=[A-Za-z])\+\+|(?<![A-Za-z0-9.].)(?:(?<=[A-Za-z])#(?![A-Za-z0-9_#])|(?<=[CcFf])#(?=[0-9]))"
_SIGNED_ASCII_RUN = re.compile(f"[A-Za-z0-9]+(?:{SIGN})?")
_SURROUNDINGS = string.punctuation.replace("+", "").replace("#", "")
# No group is possessive, here or anywhere: those match wrongly before Python 3.11.5.
_COMPOUND = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?:[-_'][A-Za-z0-9]++)+")
# The look-ahead keeps the plural of CRDs and the version of IPv6 with their capitals.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])(?![A-Z]s(?![a-z])|[A-Z]v[0-9])")
_SPLIT_NUMBER = re.compile(r"[0-9][^A-Za-z0-9]+[0-9]")
_PLAIN_LETTERS = dict.fromkeys(range(0x300, 0x370)) | {
    ord(letter): plain for letter, plain in zip("øØłŁđĐ\u0131\u2019", "oOlLdDi'", strict=True)
}
_NOT_PLURALS = frozenset(
    ("has", "was", "this", "yes", "plus", "thus", "bus", "gas", "news", "https", "dns", "tls", "gcs", "nfs", "qos")
)
# The s that `stem` takes off where Snowball does not, as a pattern for stock Whoosh.
PLURAL_ACRONYM = rf"^(?!(?:{'|'.join(sorted(_NOT_PLURALS))})$)(\w{{1,2}}[^s]|\w{{3}}[^su])s$"
# Releases of Snowball stem these differently, and PyStemmer called itself 2.0.1 until 3.1.
_TELLTALES = ("added", "emergency", "evening", "interval", "lateral", "organic", "paste", "universe")
_MOST_KNOWN, _LONGEST_KNOWN = 1 << 15, 200
_thread = threading.local()


class Word(NamedTuple):
    """The terms of a stretch of text with no space in it."""

    parts: tuple[str, ...]
    runs: tuple[str, ...]
    joins: tuple[str, ...]
    whole: str | None  # the join of all its parts, where it has several
    spellings: tuple[str, ...]  # its parts, not stemmed
    run_spellings: tuple[str, ...]
    terms: tuple[str, ...]  # its parts, then its other runs and joins


def fold_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_PLAIN_LETTERS))


@lru_cache(maxsize=1 << 15)
def stem(spelling: str) -> str:
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("english", 0)  # not thread-safe, so one a thread
    stemmed: str = _thread.stemmer.stemWord(spelling)
    if stemmed != spelling or not spelling.endswith("s") or spelling.endswith("ss") or spelling in _NOT_PLURALS:
        return stemmed
    # Snowball leaves the plural of an acronym (crds, gpus) alone.
    return spelling[:-1] if 3 <= len(spelling) <= (4 if spelling.endswith("us") else 5) else spelling


@cache
def analyser() -> str:
    """Names the stemmer that is installed. An index that another one wrote would silently lose matches."""
    return f"PyStemmer {Stemmer.version()}: {' '.join(map(stem, _TELLTALES))}"


def analyse(text: str) -> Word:
    """Takes a text with no space in it, as `without_surroundings` gives it."""
    text = text.lstrip("#")
    if text.isascii() and text.isalnum() and text[1:] == text[1:].lower():  # a plain word, as most are
        spelled = (text.lower()[:LONGEST_TERM],)
        stems = (stem(spelled[0]),)
        return Word(stems, stems, (), None, spelled, spelled, stems)
    return _analyse_compound(fold_accents(text))


def _analyse_compound(text: str) -> Word:
    cased_runs = _cased_runs(text)
    run_spellings = tuple([run.casefold()[:LONGEST_TERM] for run in cased_runs])
    runs = tuple(map(stem, run_spellings))
    spellings = run_spellings
    joined: list[str] = []
    if not text.islower() and _HUMP.search(text):
        spellings, joined = _split_at_humps(cased_runs)
    if "++" in text:
        spellings = tuple(chain.from_iterable(map(_split_at_sign, spellings)))
    parts = runs if spellings == run_spellings else tuple(map(stem, spellings))
    whole = None
    if len(runs) > 1:
        if "-" in text or "_" in text or "'" in text:
            joined += _joined_compounds(text)
        if len(text) <= LONGEST_JOIN and text.isascii() and not _SPLIT_NUMBER.search(text):
            joined.append("".join(run_spellings))
            whole = stem(joined[-1])
    elif len(parts) > 1:
        whole = runs[0]
    if "++" in text:
        joined += [_split_at_sign(name)[0] for name in (*run_spellings, *joined) if name != "c++"]
    joins = tuple(dict.fromkeys([stem(join) for join in joined if len(join) <= LONGEST_JOIN]))
    others = {*runs, *joins}.difference(parts) if joins or parts is not runs else ()
    return Word(parts, runs, joins, whole, spellings, run_spellings, (*parts, *sorted(others)))


def _split_at_humps(cased_runs: list[str]) -> tuple[tuple[str, ...], list[str]]:
    """Gives the parts of camel case, and the joins of each two or three neighbours that are less than a run."""
    humps = [[part.casefold()[:LONGEST_TERM] for part in _HUMP.split(run)] for run in cased_runs]
    joined = []
    for hump in humps:
        for size in range(2, min(len(hump), 4)):
            joined += ["".join(hump[start : start + size]) for start in range(len(hump) - size + 1)]
    return tuple(chain.from_iterable(humps)), joined


def _joined_compounds(text: str) -> list[str]:
    """Numbers are never joined, since v1.2.9 and v1.29 are different versions."""
    compounds = [compound for compound in _COMPOUND.findall(text) if not _SPLIT_NUMBER.search(compound)]
    return ["".join(_ASCII_RUN.findall(compound)).lower() for compound in compounds]


def _split_at_sign(spelling: str) -> tuple[str, ...]:
    if spelling.endswith("++") and spelling != "c++":
        return spelling.removesuffix("++"), "++"
    return (spelling,)


def _cased_runs(text: str) -> list[str]:
    if text.isascii():
        return (_SIGNED_ASCII_RUN if "+" in text or "#" in text else _ASCII_RUN).findall(text)
    # A typographic quote or a Cyrillic word is none of `_SINGLES`, and need not wait for that pattern.
    has_spaces = all(letter < "\u0e00" or "\u0e80" <= letter < "\u2600" for letter in text)
    run = r"[^\W_]+" if has_spaces else _RUN
    return re.findall(f"(?:{run})(?:{SIGN})?", text)


class _Known(dict[str, Word]):
    """Quicker than `lru_cache`, and a page of snippets looks up thousands of words."""

    def __missing__(self, text: str) -> Word:
        core = text.strip(_SURROUNDINGS)
        found = analyse(text) if core == text else self[core]
        if len(self) >= _MOST_KNOWN:
            self.clear()
        if len(text) <= _LONGEST_KNOWN:
            self[text] = found
        return found


word = _Known().__getitem__


def without_surroundings(texts: Iterable[str]) -> Iterator[str]:
    return map(str.strip, texts, repeat(_SURROUNDINGS))


def code_words(text: str) -> list[str]:
    """Code has few spaces, so it is split at all punctuation but the underscore."""
    return _CODE_WORD.findall(text)


def words(text: str) -> list[Word]:
    return list(map(word, text.split()))
