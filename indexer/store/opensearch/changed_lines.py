"""Changed lines on a cluster: small parts of each blob, indexed by their trigrams, keys and files.

The cluster finds the parts that may match. The same code as for a folder then says which lines do.
"""

import base64
import zlib
from collections.abc import Iterable, Iterator, Sequence

from ...model.record import Json
from ..packs.lines import MOST_EDITS_OF_A_TELLING_LINE, Lines, Sought, pack_lines

SETTINGS: Json = {
    "refresh_interval": -1,
    "analysis": {
        "analyzer": {"trigrams": {"tokenizer": "trigrams"}},
        "tokenizer": {"trigrams": {"type": "ngram", "min_gram": 3, "max_gram": 3}},
    },
}
MAPPINGS: Json = {
    "dynamic": False,
    "_source": {"enabled": False},
    "properties": {
        **{name: {"type": "keyword"} for name in ("kind", "generation", "source", "blob", "id")},
        "text": {"type": "text", "analyzer": "trigrams", "index_options": "docs", "norms": False},
        "keys": {"type": "long", "doc_values": False},
        "data": {"type": "binary", "store": True},
    },
}
_PART_LINES = 64
_FIRST_FILE_KEY = 1 << 32  # above the key of any message
_MOST_TERMS = 65_536  # the default of index.max_terms_count
_MOST_PIECES = 8
_LONGEST_PIECE = 60  # each trigram is a clause


def parts(blob: bytes) -> Iterator[Json]:
    lines = Lines(memoryview(blob))
    keys = dict[int, list[tuple[int, int]]]()
    for key, number in lines.keyed():
        keys.setdefault(number // _PART_LINES, []).append((key, number % _PART_LINES))
    for place, start in enumerate(range(0, lines.count, _PART_LINES)):
        numbers = range(start, min(start + _PART_LINES, lines.count))
        own = keys.get(place, [])
        texts = list(map(lines.line, numbers))
        edits = list(map(lines.edits, numbers))
        data = zlib.compress(pack_lines(texts, edits, own), 1)
        yield {
            "text": b"\n".join(texts).decode(),
            "keys": [*(key for key, _ in own), *_file_keys(edits)],
            "data": base64.b64encode(data).decode(),
        }


def _file_keys(edits_of_lines: Iterable[Sequence[int]]) -> set[int]:
    telling = (edits for edits in edits_of_lines if len(edits) <= MOST_EDITS_OF_A_TELLING_LINE)
    return {_FIRST_FILE_KEY + (edit >> 1) for edits in telling for edit in edits}


def search(blob_id: str, sought: Sought) -> Json:
    pieces = sorted((piece for piece in sought.pieces if len(piece) >= 3), key=len)[-_MOST_PIECES:]
    filters: list[Json] = [
        {"match": {"text": {"query": piece[:_LONGEST_PIECE], "operator": "and"}}} for piece in pieces
    ]
    filters.append({"term": {"blob": blob_id}})
    if sought.keys:
        filters.append({"terms": {"keys": list(sought.keys)}})
    if sought.files:
        filters.append({"terms": {"keys": [_FIRST_FILE_KEY + place for place in sought.files[:_MOST_TERMS]]}})
    return {"query": {"bool": {"filter": filters}}, "sort": ["id"], "stored_fields": ["data"]}


def to_lines(hit: Json) -> Lines:
    return Lines(memoryview(zlib.decompress(base64.b64decode(hit["fields"]["data"][0]))))
