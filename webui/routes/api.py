"""The JSON routes."""

from flask import Blueprint, Response, jsonify, request

from ..asking import MISSING_PAGE, Search, current_index, look_up, public_status, switch
from ..pastes import posted_query
from ..views.links import url
from . import openapi

blueprint = Blueprint("api", __name__)


@blueprint.route("/api/v1/search", methods=["GET", "POST"])
def search() -> Response:
    return jsonify(Search.from_request(openapi.DEFAULT_LIMIT).run())


@blueprint.route("/api/v1/records", methods=["GET", "POST"])
def records() -> Response:
    return jsonify(Search.from_request(openapi.DEFAULT_LIMIT).records())


@blueprint.get("/api/v1/show")
def show() -> Response:
    """A proxy may rewrite a reference that stands in the path, and a 404 may be the proxy's own."""
    return jsonify(current_index().show(request.args.get("ref", "")))


@blueprint.get("/api/v1/commits/<path:ref>")
def commits(ref: str) -> Response:
    return jsonify(look_up(ref))


@blueprint.route("/api/v1/diff", methods=["GET", "POST"])
def diff() -> Response:
    query = posted_query() if request.method == "POST" else request.args.get("q", "")
    ref, paths = request.values.get("ref", ""), request.values.getlist("path")
    matching, brief = switch("matching", default=False), switch("brief", default=False)
    return jsonify(current_index().diff(ref, query, paths=paths, matching=matching, brief=brief))


@blueprint.get("/api/v1/has")
def has() -> Response:
    return jsonify(current_index().has(request.args.get("ref", ""), request.args.get("in", ""), folders=False))


@blueprint.get("/api/v1/audit")
def audit() -> Response:
    version, source = request.args.get("version", ""), request.args.get("source") or None
    return jsonify(current_index().audit(version, source=source, folders=False, ignore=request.args.getlist("ignore")))


@blueprint.get("/api/v1/missing")
def missing() -> Response:
    branch, apply_check = request.args.get("branch", ""), switch("apply_check", default=False)
    return jsonify(Search.from_request(MISSING_PAGE).missing_from(branch, apply_check=apply_check))


@blueprint.get("/api/v1/notes")
def notes() -> Response:
    span, query, source = (request.args.get(name, "") for name in ("range", "q", "source"))
    return jsonify(current_index().notes(span, query, source=source))


@blueprint.get("/api/v1/status")
def status() -> Response:
    return jsonify(public_status())


@blueprint.get("/api/v1/suggest")
def suggest() -> Response:
    query, following, branch = (request.args.get(name, "") for name in ("q", "following", "branch"))
    fold = switch("fold", default=True)
    return jsonify(current_index().complete(query, following=following, branch=branch, fold=fold))


@blueprint.get("/api/v1/openapi.json")
def description() -> Response:
    return jsonify(openapi.document(url("") or "/"))


@blueprint.get("/healthz")
def health() -> Response:
    return jsonify(status="ok", sources=len(current_index().sources()))
