"""The errors that callers are meant to show. Each message names the cause and what to do next."""

import re


def without_passwords(text: str) -> str:
    """For a message that repeats what was typed. A password may hold anything, so all up to the last @ goes."""
    before, _, after = text.rpartition("@")
    user = re.search("://[^/:]*:", before)
    return f"{before[: user.end()]}***@{after}" if user else text


class CommitdexError(Exception):
    """The base of every expected failure."""


class QueryError(CommitdexError):
    """A query, reference or option cannot be answered. The message is safe to show to anyone."""

    suggestion: str | None = None  # a query that would work

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


class UnknownRefError(QueryError):
    """No tag or branch has this name. In a clone, git may still know it."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class MovedRefError(QueryError):
    """A tag or branch is no longer where the index has it."""


class SourceError(CommitdexError):
    """A source cannot be read."""


class IndexUnavailableError(CommitdexError):
    """The index cannot be used.

    `state` is missing, older, newer, locked, damaged, untrusted, foreign, unwritable or unreachable.
    The message may name local paths, so servers show only the state.
    """

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state
