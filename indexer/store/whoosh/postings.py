"""Writes a segment's postings.

Whoosh's writer sorts postings through files and handles them one by one. Writing each term as a single block gives the
same format several times faster.
"""

import io
import pickle
import struct
import zlib
from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import IO, Any

import numpy as np
from whoosh.filedb.filetables import HashWriter
from whoosh.filedb.structfile import StructFile

from ...model.record import number_for
from ..schema.batch import Postings
from ..schema.rows import Column, Mask, differs
from .dictionary import LENGTHS
from .segment import EXTENT, ID_FIELDS, TERM_INFO, WHOOSH_FIELDS
from .term_list import Block

_CRC32 = 1  # of the hashes that Whoosh offers, the quickest
_COMPRESS_FROM = 400  # bytes
_TOP_WEIGHT = 255


def write_private(file: IO[bytes], postings: Postings) -> Block:
    """Each term's record numbers, and then any weights. Returns the terms in order, with where each is."""
    docs = postings.records.astype(np.uint16).tobytes()
    starts = np.array(postings.starts)
    places = file.tell() + starts * (2 if postings.values is None else 3)
    if postings.values is None:
        file.write(docs)
    else:
        weights = postings.values.astype(np.uint8).tobytes()
        file.writelines(docs[2 * start : 2 * end] + weights[start:end] for start, end in pairwise(postings.starts))
    terms: list[Any] = list(map(number_for, postings.terms)) if postings.field in ID_FIELDS else postings.terms
    order = sorted(range(len(terms)), key=terms.__getitem__)
    counts = np.diff(starts)[order].tolist()
    return Block([terms[number] for number in order], places[order].tolist(), counts)


def write_public(file: IO[bytes], postings: Postings) -> Iterator[bytes]:
    """In Whoosh's format. Gives the entries of its dictionary, in order."""
    is_first = differs(postings.records)
    is_first[postings.starts[:-1]] = True
    firsts = np.append(np.flatnonzero(is_first), len(is_first))
    starts = np.searchsorted(firsts, postings.starts).tolist()
    docs = postings.records[is_first]
    gaps = _gaps(docs, starts[:-1]).data
    numbers = docs.data
    values = []
    weights = b""
    if postings.values is not None:
        steps = _gaps(postings.values, is_first).tobytes()
        cuts = (4 * firsts).data
        values = list(map(_encoded, map(steps.__getitem__, map(slice, cuts, cuts[1:]))))
        weights = np.diff(firsts).astype(np.uint8).tobytes()  # the low byte of how often it stands there
    field_id = WHOOSH_FIELDS[postings.field].to_bytes(2)
    # Code points sort as their UTF-8 does.
    for term in sorted(range(len(postings.terms)), key=postings.terms.__getitem__):
        start, end = starts[term : term + 2]
        count = end - start
        first = numbers[start]
        last = numbers[end - 1]
        top = _TOP_WEIGHT if count > 1 else weights[start] if weights else 1
        info = TERM_INFO.pack(count == 1, count, count, 1, 1, top, first, last)
        if count == 1:
            info += tight(((first,), (top,), (values[start],) if values else None))
        else:
            data = pickle.dumps((gaps[start:end].tolist(), weights[start:end] or None, values[start:end]), 4)
            level = int(len(data) >= _COMPRESS_FROM)
            block = tight((count, last, top, level, 1, 1)) + (deflated(data, 1) if level else data)
            # A negative length marks the last block.
            info += EXTENT.pack(file.tell(), file.write(b"W3Bl" + struct.pack("!i", -len(block)) + block))
        key = field_id + postings.terms[term].encode()
        yield LENGTHS.pack(len(key), len(info)) + key + info


def _gaps(numbers: Column, restarts: Mask | list[int]) -> Column:
    gaps = numbers - np.roll(numbers, 1)
    gaps[restarts] = numbers[restarts]
    return gaps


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


@lru_cache(maxsize=1 << 14)
def _encoded(gaps: bytes) -> bytes:
    """As `whoosh.formats.Positions` does."""
    return (len(gaps) // 4).to_bytes(4) + tight(tuple(array("i", gaps)))


def to_dictionary(entries: list[bytes]) -> bytes:
    buffer = io.BytesIO()
    dictionary = HashWriter(StructFile(buffer), hashtype=_CRC32)
    # What OrderedHashWriter does, without its six method calls a term.
    starts = list(accumulate(map(len, entries), initial=buffer.tell()))[:-1]
    buffer.writelines(entries)
    for entry, start in zip(entries, starts, strict=True):
        hashed = zlib.crc32(entry[LENGTHS.size :][: LENGTHS.unpack_from(entry)[0]])
        dictionary.buckets[hashed & 255].append((hashed, start))
    extras = pickle.dumps({"fieldmap": WHOOSH_FIELDS, "indextype": "I", "indexlen": len(starts)}, 2)
    extras += struct.pack(f"!{len(starts)}I", *starts)
    dictionary.dbfile.write = buffer.write  # saves a call for each slot
    dictionary._write_hashes()
    dictionary._write_directory()
    buffer.writelines((extras, struct.pack("!i", len(extras))))
    return buffer.getvalue()
