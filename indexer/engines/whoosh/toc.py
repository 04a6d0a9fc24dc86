"""Whoosh's own table of contents, so that stock Whoosh opens the index. We never read it: it is a pickle."""

import warnings
from pathlib import Path

from ...model.record import Json
from ...schema.document import KEYWORD_FIELDS, NUMBER_COLUMNS, PHRASE_FIELDS, WEIGHT_FIELDS
from . import manifest

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh 2.7.4 predates Python's stricter compiler
    from whoosh import columns, fields, formats
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import FileStorage
    from whoosh.index import TOC


def write_toc(folder: Path, generation: int, entries: list[Json]) -> Json:
    schema = fields.Schema()
    kinds = (
        (PHRASE_FIELDS, formats.Positions),
        (WEIGHT_FIELDS, formats.Existence),
        (KEYWORD_FIELDS, formats.Existence),
    )
    for names, kind in kinds:
        for name in names:
            schema.add(name, fields.FieldType(kind(), fields.analysis.SpaceSeparatedTokenizer()))
    for name in NUMBER_COLUMNS:
        schema.add(f"{name}_value", fields.COLUMN(columns.FixedBytesColumn(8)))
    segments = []
    for entry in entries:
        segment = W3Segment(
            W3Codec(), "MAIN", entry["count"], entry["name"].removeprefix("MAIN_"), set(entry["deleted"])
        )
        segment.compound, segment._fieldlengths = True, {}
        segments.append(segment)
    TOC(schema, segments, generation).write(FileStorage(str(folder)), "MAIN")
    path = folder / f"_MAIN_{generation}.toc"
    manifest.sync(path)
    return manifest.describe(path.name, path.read_bytes())
