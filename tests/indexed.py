"""What an engine is given of each record, turned back from postings into plain values."""

from itertools import groupby, pairwise
from typing import NamedTuple

from indexer.store.schema.batch import Batch
from indexer.store.schema.document import PHRASE_FIELDS, WEIGHT_FIELDS, to_document


class Indexed(NamedTuple):
    passages: dict
    term_weights: dict
    keywords: dict
    numbers: dict
    facets: dict


def indexed(records):
    batch, found = Batch(), []
    for document in map(to_document, records):
        batch.add([document])
        found.append(Indexed({}, {field: {} for field in WEIGHT_FIELDS}, {}, document.numbers, document.facets))
    for field, terms, starts, numbers, values in batch.postings():
        for term, span in sorted(zip(terms, pairwise(starts), strict=True)):
            for row in range(*span):
                each = found[numbers[row]]
                if field in PHRASE_FIELDS:
                    each.passages.setdefault(field, []).append((int(values[row]), term))
                elif field in WEIGHT_FIELDS:
                    each.term_weights[field][term] = int(values[row])
                else:
                    each.keywords.setdefault(field, []).append(term)
    for each in found:
        for field, placed in each.passages.items():
            neighbours = groupby(enumerate(sorted(placed)), lambda pair: pair[1][0] - pair[0])
            each.passages[field] = [[term for _, (_, term) in passage] for _, passage in neighbours]
    return found
