"""The command that prints a shell's completion script."""

import click
from click.shell_completion import get_completion_class

from ..output.terminal import write

# Bash splits words at the colon of a qualifier, which click's own script does not allow for.
_BASH = r"""
_commitdex() {
    local line=${COMP_LINE:0:COMP_POINT} words kind value
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    [[ ${words[0]} == git ]] && words=("${words[@]:1}")
    local last=${words[${#words[@]} - 1]} typed=
    [[ $last == *:* && $COMP_WORDBREAKS == *:* ]] && typed=${last%:*}:
    COMPREPLY=()
    while IFS=, read -r kind value; do
        case $kind in
            plain) COMPREPLY+=("${value#"$typed"}") ;;
            file | dir) compopt -o default 2>/dev/null ;;
        esac
    done < <(COMP_WORDS="${words[*]}" COMP_CWORD=$((${#words[@]} - 1)) _COMMITDEX_COMPLETE=bash_complete commitdex)
    if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *: ]]; then compopt -o nospace 2>/dev/null; fi
}
_git_dex() { _commitdex; }
complete -F _commitdex commitdex
"""


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    Examples:
      eval "$(commitdex completion bash)"
      commitdex completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    write(
        _BASH
        if shell == "bash"
        else completer(ctx.find_root().command, {}, "commitdex", "_COMMITDEX_COMPLETE").source()
    )
