"""Writes one Whoosh segment from records. Run as a module, it is the worker process that does so.

Whoosh's writer sorts postings through files and handles them one by one. Grouping them by term in memory and
writing each term as a single block gives the same format several times faster.
"""

import gc
import io
import json
import os
import pickle
import struct
import sys
import threading
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from operator import sub
from pathlib import Path
from typing import Any

from whoosh.columns import VarBytesColumn
from whoosh.filedb.compound import CompoundStorage
from whoosh.filedb.filetables import HashWriter
from whoosh.filedb.structfile import StructFile

from ...model.qualifiers import FACETS
from ...model.record import Json, Record
from ...schema.document import KEYWORD_FIELDS, NUMBER_COLUMNS, PHRASE_FIELDS, WEIGHT_FIELDS, to_document
from . import manifest
from .segment import TERM_INFO, Segment

_FIELDS = (*PHRASE_FIELDS, *WEIGHT_FIELDS, *KEYWORD_FIELDS)
_CRC32 = 1  # of the hashes that Whoosh offers, the quickest
_LENGTHS = struct.Struct("!ii")
_COMPRESS_FROM = 400  # bytes of positions; the other postings are small already, and read by every search


def write_segment(folder: Path, records: Iterable[Record]) -> Json:
    """Returns the segment's entry for the manifest."""
    name = f"MAIN_{manifest.new_name()}"
    path = folder / f"{name}.seg"
    inverted = _Inverted()
    with path.open("xb") as raw:
        file, directory = StructFile(raw), {}

        @contextmanager
        def part(extension: str) -> Iterator[None]:
            start = raw.tell()
            yield
            directory[name + extension] = {"offset": start, "length": raw.tell() - start, "modified": 0}

        raw.write(bytes(12))  # for the directory's position and length
        with part("._stored.col"):
            stored, ends = VarBytesColumn().writer(file), array("q")
            for doc, record in enumerate(records):
                inverted.add(doc, record)
                data = _compressed(pickle.dumps(record.to_stored(), 4))
                stored.add(doc, data)
                ends.append(len(data) + (ends[-1] if doc else 0))
            stored.finish(len(ends))
        for column, values in {**inverted.columns, "stored_end": ends}.items():
            with part(f".{column}_value.col"):
                raw.write(values)
        with part(".facets"):
            raw.write(json.dumps({facet: list(codes) for facet, codes in inverted.facet_codes.items()}).encode())
        with part(".pst"):
            infos = inverted.write_postings(raw)
        with part(".trm"):
            _write_dictionary(raw, infos)
        CompoundStorage.write_dir(file, 0, directory)
    manifest.sync(path)
    segment = Segment(folder, name, len(ends))
    return {
        "name": name,
        "count": len(ends),
        "size": len(segment.data),
        "checksum": zlib.crc32(segment.data),
        "stored_checksum": segment.stored_checksum(),
        "deleted": [],
    }


class _Inverted:
    def __init__(self) -> None:
        # A keyword's list holds record numbers; in the other fields each number is followed by its payload.
        self.postings: dict[str, defaultdict[str, list[Any]]] = {field: defaultdict(list) for field in _FIELDS}
        self.columns = {name: array("q") for name in (*NUMBER_COLUMNS, *(f"{facet}_facet" for facet in FACETS))}
        self.facet_codes: dict[str, dict[tuple[str, ...], int]] = {facet: {} for facet in FACETS}

    def add(self, doc: int, record: Record) -> None:
        document = to_document(record)
        for field, passages in document.passages.items():
            places: dict[str, list[int]] = {}
            start = 0
            for passage in passages:
                for position, term in enumerate(passage, start):
                    if term in places:
                        places[term].append(position)
                    else:
                        places[term] = [position]
                start += len(passage) + 1
            postings = self.postings[field]
            for term, found in places.items():
                postings[term] += (doc, _encode_positions(*found))
        for field, term_weights in document.term_weights.items():
            postings = self.postings[field]
            for term, term_weight in term_weights.items():
                postings[term] += (doc, term_weight)
        for field, terms in document.keywords.items():
            postings = self.postings[field]
            for term in terms:
                postings[term].append(doc)
        for name, number in document.numbers.items():
            self.columns[name].append(number)
        for facet, values in document.facets.items():
            codes = self.facet_codes[facet]
            self.columns[f"{facet}_facet"].append(codes.setdefault(values, len(codes)))

    def write_postings(self, file: Any) -> list[tuple[bytes, bytes]]:
        """Returns the dictionary's keys and values, in order."""
        infos, offset = [], 0
        for number, field in enumerate(_FIELDS):
            postings, field_id = self.postings.pop(field), struct.pack("!H", number)
            has_weights, has_positions = field in WEIGHT_FIELDS, field in PHRASE_FIELDS
            for term in sorted(postings):  # code points sort as their UTF-8 does
                docs, weights, values = postings[term], None, None
                if has_weights:
                    docs, weights = docs[::2], bytes(docs[1::2])
                elif has_positions:
                    docs, values = docs[::2], docs[1::2]
                count = len(docs)
                gaps = [docs[0], *map(sub, docs[1:], docs)] if count > 1 else docs
                # Whoosh takes any sequence of numbers, and bytes cost nothing to unpickle.
                data = pickle.dumps((bytes(gaps) if count > 32 and max(gaps) < 256 else gaps, weights, values), 4)
                level = int(has_positions and len(data) >= _COMPRESS_FROM)
                top = 255.0 if has_weights else 1.0
                block = pickle.dumps((count, docs[-1], top, level, 1, 1), 4) + (_compressed(data) if level else data)
                size = file.write(b"W3Bl" + struct.pack("!i", -len(block)) + block)  # negative: the last block
                info = TERM_INFO.pack(0, count, count, 1, 1, top, docs[0], docs[-1], offset, size)
                infos.append((field_id + term.encode(), info))
                offset += size
        return infos


def _compressed(data: bytes) -> bytes:
    compressor = zlib.compressobj(1, wbits=13, memLevel=5)  # clearing the default tables outlasts a small input
    return compressor.compress(data) + compressor.flush()


@lru_cache(maxsize=1 << 16)
def _encode_positions(*places: int) -> bytes:
    """As `whoosh.formats.Positions` does."""
    return struct.pack("!I", len(places)) + pickle.dumps([places[0], *map(sub, places[1:], places)], 2)


def _write_dictionary(file: Any, infos: list[tuple[bytes, bytes]]) -> None:
    # Through a buffer, since its pointers count from the start of the file that it is given.
    buffer = io.BytesIO()
    dictionary = HashWriter(StructFile(buffer), hashtype=_CRC32)
    # What OrderedHashWriter does, without its six method calls a term.
    starts = array("q", accumulate((8 + len(key) + len(info) for key, info in infos), initial=buffer.tell()))[:-1]
    buffer.writelines(_LENGTHS.pack(len(key), len(info)) + key + info for key, info in infos)
    for (key, _), start in zip(infos, starts, strict=True):
        hashed = zlib.crc32(key)
        dictionary.buckets[hashed & 255].append((hashed, start))
    fields = {field: number for number, field in enumerate(_FIELDS)}
    extras = pickle.dumps({"fieldmap": fields, "indextype": "q", "indexlen": len(starts)}, 2)
    extras += struct.pack(f"!{len(starts)}q", *starts)
    dictionary.dbfile.write = buffer.write  # saves a call for each slot
    dictionary._write_hashes()
    dictionary._write_directory()
    file.writelines((buffer.getbuffer(), extras, struct.pack("!i", len(extras))))


def _work() -> None:
    gc.disable()  # nothing here makes cycles, and collecting would cost a third of the time

    def records() -> Iterator[Record]:
        with open(int(sys.argv[2]), "rb") as job:
            while job.peek(1):
                yield from pickle.load(job)

    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    try:
        result: Json | OSError = write_segment(Path(sys.argv[1]), records())
    except OSError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # freeing millions of objects one by one takes seconds


if __name__ == "__main__":
    _work()
