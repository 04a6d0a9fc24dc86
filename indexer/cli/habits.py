"""Reads the arguments of a command that takes a query, with the options that people know from `git log`."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import click

# Each takes a value, and adds a qualifier with it. Those of --grep are plain words.
QUALIFYING = {
    "--grep": "",
    "--author": "author:",
    "--since": "after:",
    "--after": "after:",
    "--until": "until:",
    "--before": "before:",
    "--follow": "follow:",
    "-S": "diff:",
    "-G": "diff:",
}
FILTERING = {"--merges": "is:merge", "--no-merges": "-is:merge"}
# Each stands for one of our options. With no value here, it takes the user's.
RENAMED = {
    "-n": ("--limit",),
    "--max-count": ("--limit",),
    "--reverse": ("--sort", "oldest"),
    "--date-order": ("--sort", "newest"),
    "--oneline": ("--format", "{hash:.10} {title}"),
}
# These only bear on others of git's options, or ask for what a search does anyway.
MODIFYING = (
    *("--all", "--branches", "--remotes", "--tags", "--all-match", "--pickaxe-regex"),
    *("-i", "--regexp-ignore-case", "-F", "--fixed-strings", "-E", "--extended-regexp"),
)
ADVICE = {
    ("-p", "--patch"): "For diffs: show -p REF, or search -p",
    ("--stat", "--name-only", "--name-status", "--numstat"): "For a change's files: show REF",
    ("--pretty",): "Type, say, --format '{hash:.10} {author} {title}'",
    ("--committer",): "Only authors are known. Type author:NAME",
    ("--invert-grep", "--not"): "To leave out a word, type -word",
    ("--skip",): "Type --page 2",
    ("--first-parent", "--graph"): "Each change is listed once. For those of a branch, type included:BRANCH",
    ("--contains",): "For the releases that have a commit: show REF",
    ("--no-color", "--color"): "Colour is used at a terminal, unless NO_COLOR is set",
    ("-L",): "Type function:NAME path:FILE. In a clone there is also: show FILE:FIRST-LAST",
}
_ESCAPE = "To search for it, put -- before the query."
_PATTERN_SYNTAX = re.compile(r"\||\.[*+]|\A\^|\$\Z|\\")
_COUNT = re.compile("-[0-9]+")
_PATH = re.compile(r"(?!-)[\w.*-]*(?:/[\w.*/-]*|\.[A-Za-z]+)")


class Arguments(NamedTuple):
    options: list[str]  # ours, with their values
    words: list[str]
    clauses: list[str]  # of the query, for git's options
    hints: list[str]  # about words that may have been meant as options


def read_arguments(arguments: list[str], known: Mapping[str, bool]) -> Arguments:
    """`known` has the command's own options, each with whether it takes a value."""
    reader = _Reader(known)
    remaining = iter(arguments)
    follows_a_word = False
    for argument in remaining:
        words_before = len(reader.words)
        if argument == "--":
            reader.take_as_words(list(remaining))
        elif _COUNT.fullmatch(argument) and not follows_a_word:  # after a word, it is more likely an exit status
            reader.take(f"-n{argument[1:]}", remaining)
        else:
            reader.take(argument, remaining)
        follows_a_word = len(reader.words) > words_before
    return reader.finished()


class _Reader:
    def __init__(self, known: Mapping[str, bool]) -> None:
        self._known = known
        self._options: list[str] = []
        self.words: list[str] = []
        self._values: dict[str, list[str]] = {}  # by git's option
        self._flags: list[str] = []
        self._doubtful: list[str] = []  # among the words
        self._paths: list[str] = []  # among those after --, where git takes paths

    def take_as_words(self, words: list[str]) -> None:
        self.words += words
        self._paths += filter(_PATH.fullmatch, words)

    def take(self, argument: str, remaining: Iterator[str]) -> None:
        name, attached = _split(argument)
        if name in self._known:
            takes_next = self._known[name] and attached is None
            self._options += [name, _value(name, None, remaining)] if takes_next else [argument]
        elif name in ("-S", "-G") and attached and attached.isalpha():  # -SSL may be a word to leave out
            self.words.append(argument)
            self._doubtful.append(argument)
        elif name in QUALIFYING:
            self._values.setdefault(name, []).append(_value(name, attached, remaining))
        elif name in RENAMED and RENAMED[name][0] in self._known:
            self._rename(name, attached, remaining)
        elif name in FILTERING or name in MODIFYING:
            self._flags.append(name)
        else:
            _refuse_unknown_option(argument, name)
            self.words.append(argument)

    def _rename(self, name: str, attached: str | None, remaining: Iterator[str]) -> None:
        option, *fixed = RENAMED[name]
        value = fixed[0] if fixed else _value(name, attached, remaining)
        if name == "-n" and not value.isdecimal():  # as in `kubectl get pods -n default`
            self.words.append(name)
            self.take(value, remaining)
        else:
            self._options += [option, value]

    def finished(self) -> Arguments:
        counts = filter(_COUNT.fullmatch, self.words[-1:])
        hints = [f"{word} was searched as text. For a limit: -n {word[1:]}" for word in counts]
        hints += [
            f"{word} was searched as text. For the changes of a file or folder: path:{word}" for word in self._paths
        ]
        if self.words == self._doubtful:  # there is nothing to leave it out of
            for word in self._doubtful:
                self._values.setdefault(word[:2], []).append(word[2:])
            self.words = []
        else:
            hints += [f"{word} left out that word. For changed lines: {word[:2]} {word[2:]}" for word in self._doubtful]
        if not self._values:  # as in `sed -i`
            self.words += [flag for flag in self._flags if not flag.startswith("--")]
        clauses = [self._clause(name, values) for name, values in self._values.items()]
        clauses += [FILTERING[flag] for flag in self._flags if flag in FILTERING]
        return Arguments(self._options, self.words, clauses, hints)

    def _clause(self, name: str, values: list[str]) -> str:
        """As in git, one of several authors or patterns is enough, and of any other option the last counts."""
        if name in ("-S", "-G"):
            return " ".join(f"diff:{self._code(name, value)}" for value in values)
        if name not in ("--grep", "--author"):
            return QUALIFYING[name] + _quoted(values[-1])
        if not {"-F", "--fixed-strings"} & set(self._flags) and any(map(_PATTERN_SYNTAX.search, values)):
            raise click.UsageError(f"{name} takes words here, not a pattern. Repeat it for either of several.")
        joint = " " if name == "--grep" and "--all-match" in self._flags else " OR "
        either = joint.join(map(_quoted, values))
        return QUALIFYING[name] + (f"({either})" if len(values) > 1 else either)

    def _code(self, name: str, value: str) -> str:
        ignores_case = "-i" in self._flags or "--regexp-ignore-case" in self._flags
        if name == "-S" and "--pickaxe-regex" not in self._flags:
            if not (ignores_case or '"' in value or "\\" in value):
                return f'"{value}"'
            value = re.escape(value)
        pattern = re.sub(r"(\\.)|/", lambda found: found[1] or r"\/", value)
        return f"/{pattern}/i" if ignores_case else f"/{pattern}/"


def _split(argument: str) -> tuple[str, str | None]:
    """Gives an option's name, and the value that is attached to it."""
    if argument.startswith("--"):
        name, equals, value = argument.partition("=")
        return name, value if equals else None
    if re.fullmatch(r"-[SG].+|-n[0-9]+|-L[0-9:/].*", argument, re.DOTALL):
        return argument[:2], argument[2:]
    return argument, None


def _value(name: str, attached: str | None, remaining: Iterator[str]) -> str:
    value = next(remaining, None) if attached is None else attached
    if name == "--follow" and value == "--":  # git wants that before a path
        value = next(remaining, None)
    if value is None:
        raise click.UsageError(f"{name} needs a value. {_ESCAPE}")
    if name in QUALIFYING and (not value or "\n" in value):
        raise click.UsageError(f"{name} takes one line of text.")
    return value


def _refuse_unknown_option(argument: str, name: str) -> None:
    """Lets `-word` through as an exclusion, and a quoted line that only starts with dashes."""
    for names, advice in ADVICE.items():
        if name in names:
            raise click.UsageError(f"No such option {name!r}. {advice}\n{_ESCAPE}")
    if argument.startswith("--") and " " not in argument:
        raise click.UsageError(f"No such option {name!r}. {_ESCAPE}")


def _quoted(value: str) -> str:
    return '"' + value.replace('"', " ") + '"'
