"""The only tokeniser, and snippets."""
