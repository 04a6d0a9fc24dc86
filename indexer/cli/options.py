"""What the commands share: the index option, exit statuses, and arguments that hold a query."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import click

from indexer import QUALIFIERS, CommitdexError, Index, limits, split_query
from indexer.types import Background

from .habits import read_arguments
from .output.terminal import ProgressLine, complain, say

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from .remote.index import RemoteIndex

AnyIndex: TypeAlias = "Index | RemoteIndex"

NOTHING_MATCHED = 1
ERROR = 2
_COMPLETION_SECONDS = 2

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _remember(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta[str(param.name)] = value  # shared by the group and its command, so it works before and after that


def index_option(function: _Function) -> _Function:
    text = "The index: a folder, or a cluster's URL. Else $COMMITDEX_INDEX, ./index_data, or the clone's."
    return click.option("--index", metavar="DIR|URL", expose_value=False, callback=_remember, help=text)(function)


def index_or_server_option(function: _Function) -> _Function:
    text = "Ask a running `commitdex serve`, and no index. Else $COMMITDEX_SERVER, unless --index is given."
    server_option = click.option("--server", metavar="URL", expose_value=False, callback=_remember, help=text)
    return index_option(server_option(function))


def json_option(function: _Function) -> _Function:
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(function)


def fields_option(function: _Function) -> _Function:
    text = "With JSON or CSV, only these keys of each record, such as hash,title."
    return click.option("--fields", metavar="KEYS", help=text)(function)


def warn(warning: str) -> None:
    """Says it once, though a clone's warning also comes with the answer. A server's threads have no context."""
    ctx = click.get_current_context(silent=True)
    said: set[str] = ctx.meta.setdefault("warnings", set()) if ctx else set()
    if warning not in said:
        said.add(warning)
        complain(warning)


def named_index() -> str | None:
    location: str | None = click.get_current_context().meta.get("index")
    return location


def named_server(ctx: click.Context, seconds: float = limits.SERVER_SECONDS) -> "RemoteIndex | None":
    if "index" in ctx.meta and "server" in ctx.meta:
        ctx.fail("Give --index or --server, not both.")
    url = None if "index" in ctx.meta else ctx.meta.get("server") or os.environ.get("COMMITDEX_SERVER")
    if not url:
        return None
    from .remote.index import RemoteIndex  # HTTP is slow to load

    return RemoteIndex(url, seconds)


def index_as_it_is(*, in_a_clone: bool = True, background: Background | None = None) -> Index:
    """The one that is named, else ./index_data, else the clone's own."""
    ctx = click.get_current_context()
    if "server" in ctx.meta:
        ctx.fail(f"--server is for asking. Run `{ctx.info_name}` on the server's machine.")
    if named_index() or not in_a_clone:
        return Index(named_index())
    return Index.at_hand(progress=ProgressLine(), warn=warn, background=background)


def chosen_index() -> AnyIndex:
    """The index for a question. Only a person at a terminal is left with a process that reads on."""
    if server := named_server(click.get_current_context()):
        return server
    return upgraded_index(background="detached" if sys.stdout and sys.stdout.isatty() else None)


def upgraded_index(*, in_a_clone: bool = True, background: Background | None = None) -> Index:
    """Upgrades an older one first, which `Index` would do without a word."""
    index = index_as_it_is(in_a_clone=in_a_clone, background=background)
    with ProgressLine("Upgrading the index") as progress:
        upgraded = index.upgrade(progress=progress)
    if upgraded:
        say("Upgraded the index to the current format. `commitdex index` reads what is new to it from the sources.")
    return index


class QueryCommand(click.Command):
    """Takes `-word` as an exclusion, and the options of `git log` as parts of the query."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]  # -h would swallow the start of -hold

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        known = {name: not option.is_flag for option in options for name in option.opts} | {"-h": False}
        try:
            read = read_arguments(args, known)
        except click.UsageError as error:
            ctx.fail(error.message)
        if "-h" in read.options:
            return super().parse_args(ctx, ["--help"])
        rest = super().parse_args(ctx, [*read.options, "--", *read.words])
        ctx.params["query"] = _narrowed(ctx.params["query"], read.clauses)
        ctx.meta["hints"] = read.hints
        return rest


def _narrowed(query: tuple[str, ...], clauses: list[str]) -> tuple[str, ...]:
    """The clauses must hold for all of a query with OR. A dash for standard input stays at an end."""
    if not clauses:
        return query
    if "-" in query[:1] + query[-1:]:
        return ("-", *(word for word in query if word != "-"), *clauses)
    return (*(clause["text"] for clause in split_query(" ".join(query))), *clauses)


def complete_query(ctx: click.Context, param: click.Parameter, incomplete: str) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    try:
        earlier = " ".join(ctx.params.get("query") or ())
        found = _idle_index(ctx).complete(f"{earlier} {_opened(incomplete)}")
    except CommitdexError:
        found = [
            {"text": f"{name}:", "help": each.help} for name, each in QUALIFIERS.items() if name.startswith(incomplete)
        ]
    return [CompletionItem(each["text"], help=each["help"] or None) for each in found if each["text"].isprintable()]


def _opened(word: str) -> str:
    """The shell's quoting has kept a space within the word, and the query's must too."""
    name, colon, value = word.partition(":")
    return f'{name}:"{value}' if colon and " " in value and '"' not in value else word


def complete_ref(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    found = complete_query(ctx, param, f"included:{incomplete}")
    return [item.value.removeprefix("included:").strip('"') for item in found if item.value != "included:"]


def complete_source_name(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    try:
        return [name for name in _idle_index(ctx).sources() if name.startswith(incomplete)]
    except CommitdexError:
        return []


def _idle_index(ctx: click.Context) -> AnyIndex:
    """The Tab key must not start a build or an upgrade."""
    if named := ctx.meta.get("index"):
        return Index(named, auto_upgrade=False)
    takes_a_server = any(param.name == "server" for param in ctx.command.params)
    server = named_server(ctx, _COMPLETION_SECONDS) if takes_a_server else None
    return server or Index.at_hand(auto_upgrade=False)
