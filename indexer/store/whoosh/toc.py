"""Whoosh's own table of contents, so that stock Whoosh opens the index. We never read it: it is a pickle."""

import warnings
from pathlib import Path

from ...model.record import Json
from ...text.tokens import PLURAL_ACRONYM, SIGN
from . import manifest

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh 2.7.4 predates Python's stricter compiler
    from whoosh import analysis, fields
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import FileStorage
    from whoosh.index import TOC
    from whoosh.support.charset import accent_map


def write_toc(folder: Path, generation: int, entries: list[Json]) -> Json:
    # The nearest that Whoosh's own classes come to our tokeniser. One of ours here would tie a reader to commitdex.
    runs = analysis.RegexTokenizer(rf"[^\W_]+(?:{SIGN})?")
    words = runs | analysis.LowercaseFilter() | analysis.CharsetFilter(accent_map)
    stems = words | analysis.StemFilter(lang="en") | analysis.SubstitutionFilter(PLURAL_ACRONYM, r"\1")
    schema = fields.Schema(
        title=fields.TEXT(stems, stored=True),
        **{name: fields.TEXT(stems) for name in ("body", "note", "branch")},
        author=fields.TEXT(words),
        hash=fields.ID(stored=True, analyzer=analysis.IDAnalyzer(lowercase=True)),
        sig=fields.ID(analyzer=analysis.IDAnalyzer(lowercase=True)),
    )
    segments = []
    for entry in entries:
        segment = W3Segment(
            W3Codec(), "MAIN", entry["count"], entry["name"].removeprefix("MAIN_"), set(entry["deleted"])
        )
        segment.compound = True
        segment._fieldlengths = entry["lengths"]
        segments.append(segment)
    TOC(schema, segments, generation).write(FileStorage(str(folder)), "MAIN")
    path = folder / f"_MAIN_{generation}.toc"
    manifest.sync(path)
    return manifest.describe(path.name, path.read_bytes())
