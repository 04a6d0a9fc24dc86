"""`python -m indexer` is the `commitdex` command."""

from .cli import main

main()
