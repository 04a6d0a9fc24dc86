"""How a record's document is laid out in OpenSearch. The cluster tokenises nothing: it splits our terms at spaces."""

import json

from ...model.qualifiers import FACETS
from ...model.record import Json
from ..schema.document import KEYWORD_FIELDS, NUMBER_COLUMNS, PHRASE_FIELDS, WEIGHT_FIELDS

STORED = "stored"
# By the field's name in a query tree. Facets and numbers reuse some of these names, hence the prefixes.
TERM_FIELDS = {
    **{name: f"phrase_{name}" for name in PHRASE_FIELDS},
    **{name: f"weight_{name}" for name in WEIGHT_FIELDS},
    **{name: f"keyword_{name}" for name in KEYWORD_FIELDS},
}
# Keyword fields that also have a column, which listing their terms or reading one back needs.
LISTED_FIELDS = ("id", "repo", "word", "sig", "kind", "area", "path", "is", "has", "project", "person")
_LONGEST_KEYWORD = 8191  # characters that always fit Lucene's 32,766 bytes; no query can be as long

SETTINGS: Json = {
    "refresh_interval": -1,  # a writer refreshes when it commits
    "analysis": {"analyzer": {"term_weights": {"tokenizer": "whitespace", "filter": ["delimited_term_freq"]}}},
    # A term weight is stored as the term's frequency, and a weight is sent as its boost.
    "similarity": {"term_weights": {"type": "scripted", "script": {"source": "return query.boost * doc.freq;"}}},
}


def number_field(name: str) -> str:
    return f"number_{name}"


def facet_field(name: str) -> str:
    return f"facet_{name}"


def mappings() -> Json:
    text = {"type": "text", "norms": False}
    phrase = text | {"analyzer": "whitespace", "position_increment_gap": 1}
    term_weight = text | {"analyzer": "term_weights", "similarity": "term_weights", "index_options": "freqs"}
    keyword = {"type": "keyword", "ignore_above": _LONGEST_KEYWORD}
    return {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {
            STORED: {"type": "keyword", "index": False, "doc_values": False, "store": True},
            **{TERM_FIELDS[name]: phrase for name in PHRASE_FIELDS},
            **{TERM_FIELDS[name]: term_weight for name in WEIGHT_FIELDS},
            **{TERM_FIELDS[name]: keyword | {"doc_values": name in LISTED_FIELDS} for name in KEYWORD_FIELDS},
            **{number_field(name): {"type": "long", "index": name == "date"} for name in NUMBER_COLUMNS},
            **{facet_field(name): keyword | {"index": False} for name in FACETS},
        },
    }


def stored_in(hit: Json) -> Json:
    stored: Json = json.loads(hit["fields"][STORED][0])
    return stored
