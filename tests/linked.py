"""Makes records of a log's entries, with no index."""

from indexer.history.dirty.notes import Advisories
from indexer.history.dirty.relink import Given, relink
from indexer.history.owners import Owners
from indexer.history.packages import Packages
from indexer.history.records import assemble, read_message
from indexer.history.results import find_results
from indexer.history.rows import to_rows
from indexer.history.structure import find_structure
from indexer.history.table import EMPTY_TABLE, with_rows
from indexer.model.advisory import Flaws, Found
from indexer.model.refs import Refs
from indexer.model.written import Changelogs

NOTHING_ELSE = Given(Changelogs(), Advisories("", lambda _: Found(Flaws(), [])), lambda *_: {}, ())


def records_of(entries):
    entries = list({entry.key: entry for entry in entries}.values())
    messages = list(map(read_message, entries))
    table = with_rows(EMPTY_TABLE, to_rows("log", entries, messages, Packages(())))
    structure = find_structure(table, Refs(), None, is_repository=False)
    results = find_results({"log": relink(structure, table, None, NOTHING_ELSE)})["log"]
    return [assemble("log", entry, messages[row], results.of(row), Owners({})) for row, entry in enumerate(entries)]
