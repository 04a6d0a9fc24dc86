"""Every limit on input, each well above real use. docs/operations.md lists them."""

MIB = 1 << 20

MESSAGE_BYTES = MIB
LOG_BYTES = 1024 * MIB
NOTES_FILE_BYTES = 64 * MIB
QUERY_CHARACTERS = 4000
QUERY_WORDS = 300
QUERY_NESTING = 32
PREFIX_WORDS = 10_000
PAGE_SIZE = 1000
PAGE_DEPTH = 100_000
