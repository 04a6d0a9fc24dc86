"""Shell completion. Values come from indexed repositories, so none may reach a shell as code."""

import os
import re

import click
from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

from ..output.terminal import write

# Each script hands over the line up to the caret, and reads back a kind, a value and its help, with tabs between.
_SCRIPTS = {
    "bash": r"""
_commitdex() {
    local kind value help
    COMPREPLY=()
    while IFS=$'\t' read -r kind value help; do
        if [[ $kind == file ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$value"); fi
        if [[ $kind == open ]]; then compopt -o nospace 2>/dev/null; fi
    done < <(_COMMITDEX_LINE=${COMP_LINE:0:COMP_POINT} _COMMITDEX_BREAKS=$COMP_WORDBREAKS commitdex completion bash)
}
_git_dex() { _commitdex; }
complete -F _commitdex commitdex
""",
    "zsh": r"""#compdef commitdex
_commitdex() {
    local kind value help
    local -a whole open
    while IFS=$'\t' read -r kind value help; do
        case $kind in
            file) _files; return ;;
            open) open+=("$value") ;;
            *) whole+=("$value") ;;
        esac
    done < <(_COMMITDEX_LINE="${words[1,CURRENT]}" commitdex completion zsh)
    compadd -U -V values -S '' -a open
    compadd -U -V values -a whole
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _commitdex; else compdef _commitdex commitdex; fi
""",
    "fish": r"""
function _commitdex
    set -lx _COMMITDEX_LINE (commandline --cut-at-cursor --current-process | string collect)
    for line in (commitdex completion fish)
        set -l fields (string split --max 1 \t -- $line)
        if test $fields[1] = file
            __fish_complete_path (commandline --current-token)
        else
            printf '%s\n' $fields[2]
        end
    end
end
complete --command commitdex --no-files --keep-order --arguments '(_commitdex)'
""",
}
_LEXEME = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|.""", re.DOTALL)


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    It completes options, qualifiers, SIGs, tags and sources. In bash it also completes `git dex`.

    \b
    Examples:
      eval "$(commitdex completion bash)"
      commitdex completion fish | source
    """
    line = os.environ.get("_COMMITDEX_LINE")
    if line is None:
        return write(_SCRIPTS[shell])
    program, *words = split_arg_string(f"{line}x")  # so that a last word that is empty still counts
    if program == "git":
        words = words[1:]  # the first is `dex`
    *before, typed = words or ["x"]
    completer = ShellComplete(ctx.find_root().command, {}, "commitdex", "")
    for item in completer.get_completions(before, typed[:-1]):
        kind = _kind(item)
        # zsh and fish quote what they insert.
        value = _for_bash(line, item.value) if shell == "bash" and kind != "file" else item.value
        if value and value.isprintable():
            write(f"{kind}\t{value}\t{item.help or ''}\n")
        elif kind == "file":
            write("file\t\n")


def _kind(item: CompletionItem) -> str:
    """An open word goes on, so the shell puts no space after it."""
    if item.type != "plain":
        return "file"
    return "open" if item.value.endswith((":", "/")) else "whole"


def _for_bash(line: str, value: str) -> str | None:
    """Bash replaces what follows the last break, such as a colon or an open quote, and inserts its text as it is."""
    start, quote = 0, ""
    for found in _LEXEME.finditer(line):
        if found[0] in ("'", '"'):
            start, quote = found.end(), found[0]
            break
        if len(found[0]) == 1 and found[0] in os.environ.get("_COMMITDEX_BREAKS", " "):
            start = found.start() if found[0] in "$@" else found.end()
    kept = split_arg_string(f"{line[:start]}x")[-1][:-1]
    if not value.startswith(kept):
        return None
    rest = value[len(kept) :]
    if not quote:
        return re.sub(r"[^\w./:,=@+-]", r"\\\g<0>", rest)
    # A special character steps out of the quotes. So does the end, or bash would take that quote for the closing one.
    quoted = re.sub(r"""['"$`\\!]""", rf"{quote}\\\g<0>{quote}", rest)
    return quoted + quote if quoted.endswith(quote) else quoted
