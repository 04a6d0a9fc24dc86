"""The app factory."""

from collections.abc import Collection

from flask import Flask, Response, jsonify, request

from indexer import Index


def create_app(
    index: str | None = None, *, allowed_hosts: Collection[str] | None = None, url_prefix: str = ""
) -> Flask:
    app, opened = Flask(__name__), Index(index)

    @app.get("/healthz")
    def health() -> Response:
        return jsonify(status="ok", sources=len(opened.sources()))

    @app.get("/api/v1/search")
    def search() -> Response:
        return jsonify(opened.search(request.args.get("q", ""), limit=request.args.get("limit", 10, int)))

    return app
