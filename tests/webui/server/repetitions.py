"""Feeds a reader long repetitions. Linear code needs seconds for all; one quadratic pattern needs minutes."""

import sys
from contextlib import suppress

from indexer import SourceError
from indexer.parse.message import parse
from indexer.sources.logs import read_log

SIZE = 200_000
MESSAGE_STARTS = ("", "Merge pull request '", "Revert ", "T\n\nFixes #1 cherry pick of ", "T\n\n```release-note\n")
MESSAGE_UNITS = (
    *(" ", "a", "a/", "#1 ", "1", "`", "*", "-", '"', "(#1)", "' (#1) from a", "none", "revert ", "\x1b[", ". "),
    *("```\n", "```release-note\n", "~~~go\n", "<!--", "<!--\n", "`<!--", "Release note:\n", "/sig a\n"),
)
LOG_STARTS = (
    "",
    "commit abcd ",
    "abcdef0 (",
    "commit abcd\nAuthor: ",
    "commit abcd\nDate: ",
    "commit abcd\nMerge: 1\n\n ",
)
LOG_UNITS = (" ", "a", "| ", "* ", "(", ") ", "a, ", "abcd ", "<", "\t", "a/", "\x1b[", "commit ")

if sys.argv[1] == "message":
    for start in MESSAGE_STARTS:
        for unit in MESSAGE_UNITS:
            print(ascii((start, unit)), flush=True)
            parse(f"{start}{unit * (SIZE // len(unit))}\t!")
else:
    for start in LOG_STARTS:
        for unit in LOG_UNITS:
            print(ascii((start, unit)), flush=True)
            with suppress(SourceError):
                list(read_log(iter(f"{start}{unit * (SIZE // len(unit))}\t!\nAuthor: A".split("\n")), print))
