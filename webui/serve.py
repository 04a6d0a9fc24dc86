"""The serve command."""

import click
import waitress

from indexer.cli.options import index_option, named_index

from .app import create_app


@click.command()
@click.option("--host", default="127.0.0.1")
@click.option("--port", default=8000)
@index_option
def serve(host: str, port: int) -> None:
    """Serve the JSON API."""
    waitress.serve(create_app(named_index()), host=host, port=port)
