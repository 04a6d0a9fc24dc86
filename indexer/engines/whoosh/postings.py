"""Inverts records in memory, and writes their postings.

Whoosh's writer sorts postings through files and handles them one by one. Grouping them by term in memory and
writing each term as a single block gives the same format several times faster.
"""

import io
import pickle
import sqlite3
import struct
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from itertools import accumulate
from operator import sub
from pathlib import Path
from typing import IO, Any

from whoosh.filedb.filetables import HashWriter
from whoosh.filedb.structfile import StructFile

from ...model.record import number_for
from ...schema.document import PHRASE_FIELDS, WEIGHT_FIELDS, Document
from .segment import EXTENT, ID_FIELDS, PRIVATE_FIELDS, TERM_INFO, WHOOSH_FIELDS

_CRC32 = 1  # of the hashes that Whoosh offers, the quickest
_LENGTHS = struct.Struct("!ii")
_COMPRESS_FROM = 400  # bytes
_TOP_WEIGHT = 255


class Inverted:
    def __init__(self) -> None:
        # Record numbers. Where there are positions or a weight, they follow each number.
        self._postings: dict[str, defaultdict[str, Any]] = {field: defaultdict(list) for field in WHOOSH_FIELDS}
        # These hold only small numbers, which take a quarter of the memory in an array.
        self._postings |= {field: defaultdict(array("H").__copy__) for field in PRIVATE_FIELDS}

    def add(self, doc: int, document: Document) -> None:
        carried: dict[str, Mapping[str, bytes | int]] = {
            field: _positions(passages) for field, passages in document.passages.items()
        }
        for field, payloads in {**carried, **document.term_weights}.items():
            postings = self._postings[field]
            for term, payload in payloads.items():
                docs = postings[term]
                docs.append(doc)
                docs.append(payload)
        for field, terms in document.keywords.items():
            postings = self._postings[field]
            for term in terms:
                postings[term].append(doc)

    def write_private(self, file: IO[bytes], dictionary: Path) -> None:
        def rows() -> Iterator[tuple[int, str, int, int]]:
            start = 0
            for field, number in PRIVATE_FIELDS.items():
                postings: dict[Any, Any] = self._postings.pop(field)
                has_weights = field in WEIGHT_FIELDS
                if field in ID_FIELDS:
                    postings = {number_for(term): docs for term, docs in postings.items()}
                for term in sorted(postings):
                    docs = postings[term]
                    yield number, term, start, len(docs) >> has_weights
                    start += file.write(docs[::2].tobytes() + bytes(docs[1::2].tolist()) if has_weights else docs)

        with closing(sqlite3.connect(dictionary)) as database, database:
            database.executescript(
                "pragma journal_mode = off; pragma synchronous = off; "
                "create table terms (field, term, start, count, primary key (field, term)) without rowid"
            )
            database.executemany("insert into terms values (?, ?, ?, ?)", rows())

    def write_public(self, file: IO[bytes]) -> list[tuple[bytes, bytes]]:
        """In Whoosh's format. Returns its dictionary's keys and values, in order."""
        infos, offset = [], 0
        for field, number in WHOOSH_FIELDS.items():
            postings, field_id, has_positions = self._postings.pop(field), number.to_bytes(2), field in PHRASE_FIELDS
            for term in sorted(postings):  # code points sort as their UTF-8 does
                docs = postings[term]
                docs, values = (docs[::2], docs[1::2]) if has_positions else (docs, [])
                count = len(docs)
                weights = bytes([value[3] for value in values]) or None  # the low byte of how often it stands there
                top = _TOP_WEIGHT if count > 1 else weights[0] if weights else 1
                info = TERM_INFO.pack(count == 1, count, count, 1, 1, top, docs[0], docs[-1])
                if count == 1:
                    info += tight(((docs[0],), (top,), (*values,) or None))
                else:
                    gaps = [docs[0], *map(sub, docs[1:], docs)]
                    data = pickle.dumps((gaps, weights, values), 4)
                    level = int(len(data) >= _COMPRESS_FROM)
                    block = tight((count, docs[-1], top, level, 1, 1)) + (deflated(data, 1) if level else data)
                    size = file.write(b"W3Bl" + struct.pack("!i", -len(block)) + block)  # negative: the last block
                    info, offset = info + EXTENT.pack(offset, size), offset + size
                infos.append((field_id + term.encode(), info))
        return infos


def tight(value: object) -> bytes:
    """A pickle without the marks for sharing, which are a fifth of a small one."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), 3)
    pickler.fast = True
    pickler.dump(value)
    return buffer.getvalue()[2:]


def deflated(data: bytes, level: int) -> bytes:
    # Clearing the default tables outlasts a small input.
    compressor = zlib.compressobj(level, wbits=12, memLevel=4) if level else zlib.compressobj(0, wbits=9, memLevel=1)
    return compressor.compress(data) + compressor.flush()


def _positions(passages: list[list[str]]) -> dict[str, bytes]:
    tokens: list[str] = []
    for passage in passages:
        tokens += passage
        tokens.append("")  # so that no phrase spans two
    # Right as it is for each term that stands once, which in a title is nearly always every term.
    values = dict(zip(tokens, _SINGLES, strict=False))
    values.pop("", None)
    if len(values) + len(passages) < len(tokens):
        places: dict[str, list[int]] = defaultdict(list)
        for position, term in enumerate(tokens):
            places[term].append(position)
        places.pop("", None)
        return dict(zip(places, map(_encoded, map(tuple, places.values())), strict=True))
    return values


@lru_cache(maxsize=1 << 16)
def _encoded(places: tuple[int, ...]) -> bytes:
    """As `whoosh.formats.Positions` does."""
    return len(places).to_bytes(4) + tight((places[0], *map(sub, places[1:], places)))


_SINGLES = [_encoded((position,)) for position in range(256)]


def write_dictionary(file: IO[bytes], infos: list[tuple[bytes, bytes]]) -> None:
    # Through a buffer, since its pointers count from the start of the file that it is given.
    buffer = io.BytesIO()
    dictionary = HashWriter(StructFile(buffer), hashtype=_CRC32)
    # What OrderedHashWriter does, without its six method calls a term.
    starts = list(accumulate((8 + len(key) + len(info) for key, info in infos), initial=buffer.tell()))[:-1]
    buffer.writelines(_LENGTHS.pack(len(key), len(info)) + key + info for key, info in infos)
    for (key, _), start in zip(infos, starts, strict=True):
        hashed = zlib.crc32(key)
        dictionary.buckets[hashed & 255].append((hashed, start))
    extras = pickle.dumps({"fieldmap": WHOOSH_FIELDS, "indextype": "I", "indexlen": len(starts)}, 2)
    extras += struct.pack(f"!{len(starts)}I", *starts)
    dictionary.dbfile.write = buffer.write  # saves a call for each slot
    dictionary._write_hashes()
    dictionary._write_directory()
    file.writelines((buffer.getbuffer(), extras, struct.pack("!i", len(extras))))
