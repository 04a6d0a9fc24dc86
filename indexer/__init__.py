"""Full-text search for git history. These names are the whole public API; docs/api.md describes them."""

from . import diff_types, limits, types, wording
from .api import Index, holds_advisories, is_folder, split_query
from .deadline import time_limit
from .errors import CommitdexError, IndexUnavailableError, QueryError, SourceError, without_passwords
from .lookup.forms import is_reference, without_secrets
from .model.qualifiers import QUALIFIERS, SORTS

__all__ = [
    "QUALIFIERS",
    "SORTS",
    "CommitdexError",
    "Index",
    "IndexUnavailableError",
    "QueryError",
    "SourceError",
    "diff_types",
    "holds_advisories",
    "is_folder",
    "is_reference",
    "limits",
    "split_query",
    "time_limit",
    "types",
    "without_passwords",
    "without_secrets",
    "wording",
]
