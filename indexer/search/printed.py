"""From a line of a log to the code that prints it, and to the commit that added that.

A string literal fits if all its pieces are in the line, in order. The one that explains the most letters comes first.
"""

import re
from collections.abc import Collection
from itertools import islice

from ..conventions.paths import product_files
from ..errors import SourceError
from ..git.objects import files_with
from ..lookup.versions import refs_named
from ..model.record import Record
from ..model.tree import Serials
from ..store.cached import names_of
from ..store.packs.lines import Sought
from ..store.packs.messages import log_keys, messages_in, printed_part
from ..store.protocol import Snapshot
from ..store.repositories import folder_of
from ..types import LineChange, Printed
from ..verdict.ranges import is_on_a_line
from ..verdict.version import Version
from .changed_lines import LineEdit, parts, states

_MOST_MESSAGES, _MOST_COMMITS = 5, 200
_MOST_WITH_A_KEY = 5000  # more are the boilerplate of generated files
_FEWEST_LETTERS, _FEWEST_WORDS = 10, 2
# A message must explain this much of the line, or else be too long for chance.
_LEAST_SHARE, _SURE_LETTERS, _SURE_WORDS = 0.25, 16, 4
_RIVAL_SHARE = 0.6  # of the best message's letters
_WORD = re.compile("[A-Za-z]{2,}")


def printed_by(snapshot: Snapshot, query: str, version: str, sources: set[str]) -> list[Printed]:
    """The product's code comes before tests, and what the version or the main line has before what is gone."""
    line = " ".join(query.split())
    refs = refs_named(snapshot, [version]) if version else {}
    found: list[Printed] = []
    for source in sorted(sources & states(snapshot).keys()):
        ref = refs[source][0] if source in refs else names_of(snapshot, source).main
        shares, edits = _messages(snapshot, source, line)
        rivals = _rivals(shares, edits)
        homes = _homes(snapshot, source, ref, {message: edits[message] for message in rivals})
        for message in rivals:
            home = None if homes is None else homes.get(message, "")
            if entry := _entry(snapshot, source, ref, message, edits[message], shares[message], home):
                found.append(entry)
    most = max((entry["share"] for entry in found if product_files([entry["path"]])), default=0)
    found = [entry for entry in found if entry["share"] >= _RIVAL_SHARE * most]
    found.sort(
        key=lambda each: (
            not product_files([each["path"]]),
            not each["present"],
            -each["share"],
            each["added"]["date"] or "",
        )
    )
    return found[:_MOST_MESSAGES]


def _messages(snapshot: Snapshot, source: str, line: str) -> tuple[dict[str, float], dict[str, set[LineEdit]]]:
    """Gives for each that fits the line how much of it that explains, and where it was added and removed."""
    sought, total = Sought(keys=log_keys(line)), _letters(line)
    shares, edits = dict[str, float](), dict[str, set[LineEdit]]()
    if not sought.keys:
        return shares, edits
    for files, lines in parts(snapshot, source, states(snapshot)[source], sought):
        keyed = (lines.with_keys([key]) for key in sought.keys)
        for number in set[int]().union(*(numbers for numbers in keyed if len(numbers) <= _MOST_WITH_A_KEY)):
            for message in messages_in(lines.line(number).decode()):
                if _explains(shared := " ".join(printed_part(message, line)), total):
                    shares[message] = _letters(shared) / total
                    edits.setdefault(message, set()).update(LineEdit.of(files, edit) for edit in lines.edits(number))
    return shares, edits


def _rivals(shares: dict[str, float], edits: dict[str, set[LineEdit]]) -> list[str]:
    """A test spells out what the code leaves blank, so it sets no standard for the code."""
    is_code = {message: bool(product_files(edit.path for edit in edits[message])) for message in shares}
    best = sorted(shares, key=lambda message: (not is_code[message], -shares[message], message))[: 3 * _MOST_MESSAGES]
    return [message for message in best if shares[message] >= _RIVAL_SHARE * shares[best[0]]]


def _homes(snapshot: Snapshot, source: str, ref: str | None, edits: dict[str, set[LineEdit]]) -> dict[str, str] | None:
    """Finds the ref's file that has each message, where one does. Gives None if its files cannot be read."""
    names = names_of(snapshot, source)
    if not (ref and edits) or names.is_partial:
        return None
    folder, commit = folder_of(snapshot, source), names.commit_of(ref)
    file_names = {edit.path.rpartition("/")[2] for each in edits.values() for edit in each}
    try:
        having = files_with(folder, commit, edits, file_names)
        best = next(iter(edits))
        if not product_files(having.get(best, ())):
            # A file that was only renamed has no changed lines. To look in all files takes longer.
            having = files_with(folder, commit, edits, ())
    except SourceError:
        return None
    return {message: _likeliest(paths) for message, paths in having.items()}


def _likeliest(paths: Collection[str]) -> str:
    return min(product_files(paths) or paths)


def _letters(text: str) -> int:
    return sum(map(len, _WORD.findall(text)))


def _explains(shared: str, total: int) -> bool:
    letters, words = _letters(shared), len(_WORD.findall(shared))
    is_sure = letters >= _SURE_LETTERS and words >= _SURE_WORDS
    return is_sure or (letters >= max(_FEWEST_LETTERS, _LEAST_SHARE * total) and words >= _FEWEST_WORDS)


def _entry(
    snapshot: Snapshot, source: str, ref: str | None, message: str, edits: set[LineEdit], share: float, home: str | None
) -> Printed | None:
    """`home` is empty where the ref does not have the message."""
    edits = {edit for edit in edits if product_files([edit.path])} or edits
    version = Version(snapshot, source, ref) if ref else None
    records = _editors(snapshot, source, edits, version)
    adders = {edit.serial for edit in edits if edit.added}
    adding = [record for record in records if record.serial in adders]
    if not adding:
        return None
    first, last_added = adding[0], max(record.seconds for record in adding)

    def change(record: Record) -> LineChange:
        left_a_copy = home and record.seconds >= last_added and version and version.contains(record.serial)
        return {**record.to_link(), "removed": not (record.serial in adders or left_a_copy)}

    return {
        "text": message,
        "path": home or _likeliest([edit.path for edit in edits if edit.serial == first.serial and edit.added]),
        "present": None if home is None else bool(home),
        "share": round(share, 2),
        "added": first.to_link(),
        "changed": [change(record) for record in _changes_after(first, records)],
    }


def _editors(snapshot: Snapshot, source: str, edits: set[LineEdit], version: Version | None) -> list[Record]:
    """Loads the oldest commits that made the edits. Those of topic branches count only if there are no others."""
    rows = snapshot.find(Serials(frozenset(edit.serial for edit in edits))).rows("oldest")
    records = snapshot.load(list(islice(rows, _MOST_COMMITS)))
    on_lines = [
        record
        for record in records
        if is_on_a_line(snapshot, source, record.serial) or (version and version.contains(record.serial))
    ]
    # An original comes before its backport, even one that landed first.
    return sorted(on_lines or records, key=lambda record: "backport" in record.flags)


def _changes_after(first: Record, records: list[Record]) -> list[Record]:
    later: dict[str, Record] = {}
    for record in records:
        if record.change != first.change and record.seconds >= first.seconds:
            later.setdefault(record.change, record)
    return list(later.values())
