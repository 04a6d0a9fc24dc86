"""Makes records of a log's entries, with no index."""

from indexer.history.dirty.notes import Advisories
from indexer.history.dirty.relink import Given, relink
from indexer.history.owners import Owners
from indexer.history.records import assemble, read_message
from indexer.history.results import find_results
from indexer.history.rows import to_row
from indexer.history.structure import find_structure
from indexer.history.table import EMPTY_TABLE, with_rows
from indexer.model.advisory import Flaws, Found
from indexer.model.refs import Refs

NOTHING_ELSE = Given((), Advisories("", lambda _: Found(Flaws(), [])), lambda *_: {}, ())


def records_of(entries):
    read = {entry.key: (entry, read_message(entry)) for entry in entries}
    table = with_rows(EMPTY_TABLE, [to_row("log", *pair) for pair in read.values()])
    structure = find_structure(table, Refs(), None, is_repository=False)
    results = find_results({"log": relink(structure, table, None, NOTHING_ELSE)})["log"]
    return [assemble("log", *read[key], results.of(row), Owners({})) for row, key in enumerate(table.keys)]
