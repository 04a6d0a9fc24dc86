"""Changed lines on a cluster: small parts of each blob, indexed by their trigrams and their messages' keys.

The cluster finds the parts that may match. The same code as for a folder then says which lines do.
"""

import base64
import zlib
from collections.abc import Iterator

from ...model.record import Json
from ..packs.lines import Lines, Sought, pack_lines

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
        data = zlib.compress(pack_lines(texts, list(map(lines.edits, numbers)), own), 1)
        yield {
            "text": b"\n".join(texts).decode(),
            "keys": [key for key, _ in own],
            "data": base64.b64encode(data).decode(),
        }


def search(blob_id: str, sought: Sought) -> Json:
    pieces = sorted((piece for piece in sought.pieces if len(piece) >= 3), key=len)[-_MOST_PIECES:]
    filters: list[Json] = [
        {"match": {"text": {"query": piece[:_LONGEST_PIECE], "operator": "and"}}} for piece in pieces
    ]
    filters += [{"term": {"blob": blob_id}}, *([{"terms": {"keys": list(sought.keys)}}] if sought.keys else [])]
    return {"query": {"bool": {"filter": filters}}, "sort": ["id"], "stored_fields": ["data"]}


def to_lines(hit: Json) -> Lines:
    return Lines(memoryview(zlib.decompress(base64.b64decode(hit["fields"]["data"][0]))))
