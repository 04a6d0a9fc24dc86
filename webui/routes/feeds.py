"""The XML routes: an Atom feed of a query, and the description that lets a browser add this search."""

from datetime import UTC, datetime

from flask import Blueprint, Response, render_template, request

from indexer import QueryError

from ..asking import current_index, public_status
from ..pastes import is_paste

blueprint = Blueprint("feeds", __name__)

_ENTRIES = 50


@blueprint.get("/feed.atom")
def feed() -> Response:
    query = request.args.get("q", "")
    if is_paste(query):
        raise QueryError("A feed follows a query of one line. Give a few words of this text.")
    entries = current_index().activity(query, limit=_ENTRIES)
    # Atom wants a date on every entry, and a log of bodies has none.
    indexed_at = {source["name"]: source["indexed_at"] for source in public_status()["sources"]}
    updated = max(filter(None, indexed_at.values()), default=datetime.now(UTC).isoformat(timespec="seconds"))
    xml = render_template(
        "feed.xml", origin=_origin(), query=query, entries=entries, indexed_at=indexed_at, updated=updated
    )
    return Response(xml, mimetype="application/atom+xml")


@blueprint.get("/opensearch.xml")
def search_description() -> Response:
    xml = render_template("opensearch.xml", origin=_origin())
    return Response(xml, mimetype="application/opensearchdescription+xml")


def _origin() -> str:
    return request.host_url.rstrip("/")
