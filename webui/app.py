"""The app factory."""

from collections.abc import Collection

from flask import Flask
from flask.json.provider import DefaultJSONProvider

from indexer import Index, limits, wording
from indexer.wording import diffs as diff_wording

from . import pastes
from .routes import api, errors, feeds, pages
from .server import hosting
from .views import diffs, links, markdown, text


class _OrderedJSON(DefaultJSONProvider):
    sort_keys = False  # facets come commonest first


def create_app(
    index: str | Index | None = None, *, allowed_hosts: Collection[str] | None = None, url_prefix: str = ""
) -> Flask:
    """The pages and the API of one index, which need not exist yet.

    It answers only to `allowed_hosts` (names with no port), else only to loopback names; `["*"]` allows any.
    `url_prefix` mounts the app below a path, whether or not a proxy strips that path. `SCRIPT_NAME` works too.
    """
    app = Flask(__name__)
    app.extensions["index"] = (index if isinstance(index, Index) else Index(index)).without_paths()
    app.config.update(MAX_CONTENT_LENGTH=pastes.BODY_BYTES, MAX_FORM_MEMORY_SIZE=pastes.BODY_BYTES)
    app.json = _OrderedJSON(app)
    app.url_map.merge_slashes = False  # a reference can be a URL
    app.jinja_options = {"finalize": text.printable, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        url=links.url,
        running_version=links.running_version,
        record_url=links.record_url,
        filter_url=links.filter_url,
        qualifier=links.qualifier,
        wording=wording,
        diff_wording=diff_wording,
        diffs=diffs,
        limits=limits,
        pastes=pastes,
    )
    app.jinja_env.filters.update(
        marked=text.marked,
        sentence=text.sentence,
        marked_code=text.marked_code,
        counted=wording.counted,
        number=text.number,
        day=text.day,
        markdown=markdown.render,
    )
    for blueprint in (pages.blueprint, feeds.blueprint, api.blueprint):
        app.register_blueprint(blueprint)
    app.register_error_handler(Exception, errors.respond)
    hosting.install(app, hosting.LOOPBACK_NAMES if allowed_hosts is None else allowed_hosts, url_prefix)
    return app
