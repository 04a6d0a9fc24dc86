"""Turns any failure into a page or into JSON, with nothing in it about this machine."""

from flask import Response, current_app, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, RequestEntityTooLarge
from werkzeug.http import HTTP_STATUS_CODES

from indexer import IndexUnavailableError, QueryError

from ..pastes import TOO_LONG

_STATES = {
    "missing": "There is no index yet. Build one with `commitdex index SOURCE`.",
    "older": "The index has an older format, and this server cannot upgrade it. Run `commitdex rebuild`.",
    "newer": "The index was built by a newer commitdex. Upgrade the server.",
    "locked": "The index is locked by an update. Try again shortly.",
    "damaged": "The index is damaged. `commitdex check` names the remedy.",
    "unreachable": "The search cluster does not answer. Try again shortly.",
}


def respond(error: Exception) -> Response:
    status, message = _explain(error)
    better = error.suggestion if isinstance(error, QueryError) else None
    if request.path.startswith("/api/") or request.path == "/healthz":
        state = {"state": error.state} if isinstance(error, IndexUnavailableError) else {}
        response = jsonify(error=message, status=status, **state, **({"suggestion": better} if better else {}))
    else:
        name = "This needs a correction" if isinstance(error, QueryError) else HTTP_STATUS_CODES[status].capitalize()
        response = make_response(
            render_template("error.html", status=status, name=name, message=message, better=better)
        )
    response.status_code = status
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case QueryError():
            return 400, str(error)
        case IndexUnavailableError():
            current_app.logger.error("The index is unavailable: %s", error)
            return 503, _STATES.get(
                error.state, f"The index cannot be used ({error.state}). The server's log says why."
            )
        case HTTPException() if error is request.routing_exception and error.code == 404:
            return 404, "There is nothing at this address."
        case MethodNotAllowed():
            return 405, "This server is read-only. Use GET."
        case RequestEntityTooLarge():
            return 413, TOO_LONG
        case HTTPException():
            return error.code or 500, error.description or error.name
    current_app.logger.error("Failed to answer %r", request.path, exc_info=error)
    return 500, "Something went wrong. The server's log has the details."
