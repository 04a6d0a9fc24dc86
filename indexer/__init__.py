"""Full-text search for git history. These names are the whole public API; docs/api.md describes them."""

from . import limits
from .api import Index
from .errors import CommitdexError, IndexUnavailableError, QueryError, SourceError
from .model.qualifiers import QUALIFIERS

__all__ = ["QUALIFIERS", "CommitdexError", "Index", "IndexUnavailableError", "QueryError", "SourceError", "limits"]
