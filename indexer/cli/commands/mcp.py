"""The mcp command."""

from importlib.util import find_spec

import click

from indexer import CommitdexError

from ..options import index_or_server_option, named_index, named_server


@click.command()
@index_or_server_option
def mcp() -> None:
    """Answer assistants and editors over the Model Context Protocol.

    The client starts this command, and speaks to it on standard input and output. It needs the extra `mcp`.

    \b
    Examples:
      commitdex mcp
      commitdex mcp --index /srv/commitdex
    """
    if not find_spec("mcp"):
        raise CommitdexError("This needs the MCP SDK. In commitdex's checkout, run: pip install '.[mcp]'")
    from ..tools.server import make_server

    make_server(named_index(), named_server(click.get_current_context())).run()
