"""Writes a segment's postings.

Whoosh's writer sorts postings through files and handles them one by one. Writing each term as a single block gives the
same format several times faster.
"""

import pickle
import struct
import zlib
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...model.record import number_for
from ..schema.batch import Postings
from ..schema.rows import Column, Mask, differs
from .dictionary import LENGTHS
from .pickles import TightPickler
from .segment import EXTENT, ID_FIELDS, TERM_INFO, WHOOSH_FIELDS
from .term_list import Block

_CRC32 = 1  # of the hashes that Whoosh offers, the quickest
_DICTIONARY_HEAD = struct.pack("!4sB8x", b"HSH3", _CRC32)
_HASH_TABLES = 256
_SLOT = struct.Struct("!Iq")  # a hash, and where its entry starts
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
    chosen = np.array(order, np.intp)
    return Block(list(map(terms.__getitem__, order)), places[chosen].tolist(), np.diff(starts)[chosen].tolist())


def write_public(file: IO[bytes], postings: Postings) -> Iterator[bytes]:
    """In Whoosh's format. Gives the entries of its dictionary, in order."""
    is_first = differs(postings.records)
    is_first[postings.starts[:-1]] = True
    firsts = np.append(np.flatnonzero(is_first), len(is_first))
    starts = np.searchsorted(firsts, postings.starts).tolist()
    docs = postings.records[is_first]
    gaps = _gaps(docs, starts[:-1]).data
    numbers = docs.data
    values: list[bytes] = []
    weights = b""
    if postings.values is not None:
        values = _encoded(_gaps(postings.values, is_first), firsts)
        weights = np.diff(firsts).astype(np.uint8).tobytes()  # the low byte of how often it stands there
    tight = TightPickler().dumps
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
            block = tight((count, last, top, level, 1, 1)) + (_deflated(data) if level else data)
            # A negative length marks the last block.
            info += EXTENT.pack(file.tell(), file.write(b"W3Bl" + struct.pack("!i", -len(block)) + block))
        key = field_id + postings.terms[term].encode()
        yield LENGTHS.pack(len(key), len(info)) + key + info


def _gaps(numbers: Column, restarts: Mask | list[int]) -> Column:
    gaps = numbers - np.roll(numbers, 1)
    gaps[restarts] = numbers[restarts]
    return gaps


def _deflated(data: bytes) -> bytes:
    # Clearing the default tables outlasts a small input.
    compressor = zlib.compressobj(1, wbits=12, memLevel=4)
    return compressor.compress(data) + compressor.flush()


def _encoded(gaps: Column, starts: NDArray[np.intp]) -> list[bytes]:
    """As `whoosh.formats.Positions` does: for the gaps from each start to the next, their count and their pickle."""
    counts = np.diff(starts)
    is_alone = counts == 1
    values = np.empty(len(counts), object)
    # Most terms stand once in a text, so those values repeat.
    values[is_alone] = _for_each(gaps[starts[:-1][is_alone]], lambda gap: _value(1, _pickled_number(gap)))

    pickles = _for_each(gaps[np.repeat(~is_alone, counts)], _pickled_number).tolist()
    spans = pairwise([0, *counts[~is_alone].cumsum().tolist()])
    values[~is_alone] = np.fromiter((_value(end - start, b"".join(pickles[start:end])) for start, end in spans), object)
    found: list[bytes] = values.tolist()
    return found


def _for_each(numbers: Column, make: Callable[[int], bytes]) -> NDArray[np.object_]:
    """Calls `make` once for each distinct number. They are positions, so none is large."""
    is_there = np.bincount(numbers) > 0
    made = np.empty(len(is_there), object)
    made[is_there] = np.fromiter(map(make, np.flatnonzero(is_there).tolist()), object)
    return made[numbers]


def _pickled_number(number: int) -> bytes:
    return pickle.dumps(number, 2)[2:-1]


def _value(count: int, pickled_numbers: bytes) -> bytes:
    if count == 1:
        return count.to_bytes(4) + pickled_numbers + pickle.TUPLE1 + pickle.STOP
    return count.to_bytes(4) + pickle.MARK + pickled_numbers + pickle.TUPLE + pickle.STOP


def to_dictionary(entries: list[bytes]) -> bytes:
    """As Whoosh's `OrderedHashWriter` does: the entries, the hash tables, where those are, and where each entry is."""
    *starts, place = accumulate(map(len, entries), initial=len(_DICTIONARY_HEAD))
    buckets: list[list[tuple[int, int]]] = [[] for _ in range(_HASH_TABLES)]
    for entry, start in zip(entries, starts, strict=True):
        hashed = zlib.crc32(entry[LENGTHS.size : LENGTHS.size + LENGTHS.unpack_from(entry)[0]])
        buckets[hashed % _HASH_TABLES].append((hashed, start))
    tables = list(map(_hash_table, buckets))
    directory = []
    for table in tables:
        directory.append(EXTENT.pack(place, len(table) // _SLOT.size))
        place += len(table)
    extras = pickle.dumps({"fieldmap": WHOOSH_FIELDS, "indextype": "I", "indexlen": len(starts)}, 2)
    extras += struct.pack(f"!{len(starts)}I", *starts)
    return b"".join([_DICTIONARY_HEAD, *entries, *tables, *directory, extras, struct.pack("!i", len(extras))])


def _hash_table(bucket: list[tuple[int, int]]) -> bytes:
    """Half of its slots stay empty. An entry takes the first free one from where its hash points."""
    empty = bytes(_SLOT.size)
    slots = [empty] * (2 * len(bucket))
    for hashed, start in bucket:
        slot = hashed // _HASH_TABLES % len(slots)
        while slots[slot] is not empty:
            slot = (slot + 1) % len(slots)
        slots[slot] = _SLOT.pack(hashed, start)
    return b"".join(slots)
