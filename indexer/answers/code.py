"""From a line of a log to the code that prints it, and to the commit that added that."""

import re
from typing import NamedTuple

from ..conventions.paths import product_files
from ..diffs.lines import Sought
from ..diffs.messages import log_keys, messages_in, printed_part
from ..engines.protocol import Snapshot
from ..model.record import Record
from ..model.tree import Serials
from ..query.changed_lines import parts, states
from ..types import Printed

_MOST_MESSAGES, _MOST_COMMITS = 5, 200
_FEWEST_LETTERS, _FEWEST_WORDS = 10, 2
# A message must explain this much of the line, or else be too long for chance.
_LEAST_SHARE, _SURE_LETTERS, _SURE_WORDS = 0.25, 16, 4
_RIVAL_SHARE = 0.6  # of the best message's letters
_TEST_SHARE = 0.9  # tests and documents repeat what the code prints
_WORD = re.compile("[A-Za-z]{2,}")


class _Edit(NamedTuple):
    serial: int
    path: str
    added: bool


def printed_by(snapshot: Snapshot, query: str, sources: set[str]) -> list[Printed]:
    line = " ".join(query.split())
    sought, total = Sought(keys=log_keys(line)), _letters(line)
    letters: dict[tuple[str, str], float] = {}
    edits: dict[tuple[str, str], set[_Edit]] = {}
    for source, state in states(snapshot).items():
        for files, lines in parts(snapshot, source, state, sought) if source in sources and sought.keys else ():
            for number in lines.with_keys(sought.keys):
                for message in messages_in(lines.line(number).decode()):
                    if _explains(shared := " ".join(printed_part(message, line)), total):
                        letters[source, message] = _letters(shared)
                        found = (
                            _Edit(files.serial(edit), files.path(edit), not edit & 1) for edit in lines.edits(number)
                        )
                        edits.setdefault((source, message), set()).update(found)
    for key, found_edits in edits.items():
        letters[key] *= 1 if product_files(edit.path for edit in found_edits) else _TEST_SHARE
    best = sorted(letters, key=lambda key: (-letters[key], key))[: 3 * _MOST_MESSAGES]
    rivals = (key for key in best if letters[key] >= _RIVAL_SHARE * letters[best[0]])
    ranked = [(key, entry) for key in rivals if (entry := _entry(snapshot, key[1], edits[key], letters[key] / total))]
    ranked.sort(key=lambda pair: (-letters[pair[0]], pair[1]["added"]["date"] or ""))
    return [entry for _, entry in ranked[:_MOST_MESSAGES]]


def _letters(text: str) -> int:
    return sum(map(len, _WORD.findall(text)))


def _explains(shared: str, total: int) -> bool:
    letters, words = _letters(shared), len(_WORD.findall(shared))
    is_sure = letters >= _SURE_LETTERS and words >= _SURE_WORDS
    return is_sure or (letters >= max(_FEWEST_LETTERS, _LEAST_SHARE * total) and words >= _FEWEST_WORDS)


def _entry(snapshot: Snapshot, message: str, edits: set[_Edit], share: float) -> Printed | None:
    rows = snapshot.find(Serials(frozenset(edit.serial for edit in edits))).rows("oldest")
    records = snapshot.load([row for row, _ in zip(rows, range(_MOST_COMMITS), strict=False)])
    # Its original comes before a backport, even one that landed first.
    records.sort(key=lambda record: "backport" in record.flags)
    paths = {
        edit.serial: edit.path
        for edit in sorted(edits, key=lambda edit: (bool(product_files([edit.path])), edit.path))
        if edit.added
    }
    first = next((record for record in records if record.serial in paths), None)
    if not first:
        return None
    later: dict[str, Record] = {}
    for record in records:
        if record.change != first.change and record.seconds >= first.seconds:
            later.setdefault(record.change, record)
    return {
        "text": message,
        "path": paths[first.serial],
        "share": round(share, 2),
        "added": first.to_link(),
        "changed": [{**record.to_link(), "removed": record.serial not in paths} for record in later.values()],
    }
