"""The `commitdex` command. Each subcommand is imported only when it is run, which keeps a search quick."""

import atexit
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from typing import Any

import click

from indexer import CommitdexError, QueryError, without_passwords

from .options import ERROR, index_or_server_option
from .output.terminal import complain, one_line, say

# Each with the module that holds it.
COMMANDS = {
    "index": "maintain",
    "search": "search",
    "show": "show",
    "has": "show",
    "audit": "audit",
    "missing": "search",
    "notes": "show",
    "serve": "serve",
    "mcp": "mcp",
    "status": "maintain",
    "remove": "maintain",
    "rebuild": "maintain",
    "check": "maintain",
    "copy": "maintain",
    "completion": "completion",
}
_FOR_GITS = {"log": "search", "grep": "search -S TEXT", "diff": "show -p REF", "blame": "show FILE:LINE"}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.commands.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. {_instead_of(args[0], ctx.command_path)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        held = signal.pthread_sigmask(signal.SIG_BLOCK, ())  # a server holds interrupts back from its refresh until now
        try:
            try:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
                return super().invoke(ctx)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, held)
                sys.stdout.flush()
        except BrokenPipeError:  # the reader has seen enough
            status = ctx.meta.get("status", 0)
        except KeyboardInterrupt:
            complain("Interrupted.")
            status = _INTERRUPTED
        except click.UsageError as error:
            if (masked := without_passwords(error.format_message())) != error.format_message():
                raise click.UsageError(masked, error.ctx) from None
            raise
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:  # Python's own status would be 1, which reads as "no"
            with suppress(OSError):
                _explain(error)
            status = ERROR
        with suppress(OSError, AttributeError):  # Python would try once more to flush, and print the failure
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        ctx.exit(status)


def _instead_of(name: str, program: str) -> str:
    if name in _FOR_GITS:
        return f"The nearest here is: {program} {_FOR_GITS[name]}"
    return f"To search for it: {program} search {name!r}"


def _explain(error: Exception) -> None:
    if isinstance(error, CommitdexError):
        complain(str(error))
        if isinstance(error, QueryError) and error.suggestion:
            say(f"To search for it as text: {one_line(error.suggestion)}")
    elif isinstance(error, OSError):
        complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    elif sys.flags.dev_mode:
        sys.excepthook(type(error), error, error.__traceback__)
    else:
        complain(f"Unexpected failure: {error!r:.300}. For a report, run it again with PYTHONDEVMODE=1.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="commitdex", prog_name="commitdex")
@index_or_server_option
def commitdex() -> None:
    """Search git history: which PR, which release, was it backported, was it reverted.

    Inside a clone it needs no set-up.

    \b
    Examples:
      commitdex search leader election timeout
      commitdex index https://github.com/kubernetes/client-go
      commitdex show '#43609'
      commitdex has '#43609' --in 1.6.0
      commitdex serve

    Exit status: 0 found or done, 1 nothing matched, 2 error.
    """


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # else NumPy starts a thread for each core, all unused
    gc.set_threshold(300_000)  # imports make many objects and no garbage
    status: object = None
    atexit.register(lambda: _leave_at_once(status))  # it comes first, so that it runs last
    try:
        commitdex(prog_name="git dex" if os.path.basename(sys.argv[0]) == "git-dex" else "commitdex")
    except SystemExit as stop:
        status = stop.code
        raise


def _leave_at_once(status: object) -> None:
    """Python would free every module and object first, which takes a seventh of a search."""
    if not isinstance(status, int):
        return
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
