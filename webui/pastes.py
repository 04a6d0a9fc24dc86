"""A paste travels in the body of a POST. Servers refuse a long address, and write a short one to their logs."""

from urllib.parse import quote_plus

from flask import request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import RequestEntityTooLarge

from indexer import QueryError, limits, split_query

# In a form, one character takes up to 12 bytes. The rest is for the other fields.
BODY_BYTES = 20 * limits.PASTED_CHARACTERS
TOO_LONG = f"The text is over the limit of {limits.PASTED_CHARACTERS:,} characters. Give a part of it."
LONGEST_IN_AN_ADDRESS = 2000  # gunicorn takes a request line of 4,094 bytes


def is_paste(query: str) -> bool:
    return any(clause["text"].endswith("\n") for clause in split_query(query)[:1])


def fits_an_address(query: str) -> bool:
    return len(quote_plus(query, errors="replace")) <= LONGEST_IN_AN_ADDRESS and not is_paste(query)


def posted_query() -> str:
    if "q" not in request.form:
        raise QueryError("A POST takes a form in UTF-8, with the text in its field q.")
    # A browser sends each newline as two characters, which would both count towards the limit.
    return request.form["q"].replace("\r\n", "\n")


def parameters() -> MultiDict[str, str]:
    """Those of the address and of a posted form. The page that refuses a form for its size asks for them too."""
    try:
        return request.values
    except RequestEntityTooLarge:
        return request.args
