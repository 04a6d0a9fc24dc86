"""The schema by which stock Whoosh reads the index. Nothing else of ours loads Whoosh."""

import warnings

from ...text.tokens import PLURAL_ACRONYM, SIGN

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh 2.7.4 predates Python's stricter compiler
    from whoosh import analysis, fields
    from whoosh.filedb.filestore import RamStorage
    from whoosh.index import TOC
    from whoosh.support.charset import accent_map

_TELLTALE_GENERATION = 0x7EDCBA98  # shows where the head ends


def toc_head() -> bytes:
    """A table of contents, up to its generation and its segments."""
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
    storage = RamStorage()
    TOC(schema, [], _TELLTALE_GENERATION).write(storage, "MAIN")
    table: bytes = storage.files[f"_MAIN_{_TELLTALE_GENERATION}.toc"]
    return table[: table.rindex(_TELLTALE_GENERATION.to_bytes(4))]
