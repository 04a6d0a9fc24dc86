"""Every limit on input, each well above real use. Unless a comment says otherwise, passing one is an error."""

MIB = 1 << 20

MESSAGE_BYTES = MIB  # in a repository it is cut there, with a warning; a saved log is refused
LOG_BYTES = 1024 * MIB  # unpacked; a log's messages are held in memory while it is indexed
LOG_RECORDS = 1_000_000  # repositories are streamed, and have no such limit
LOG_FILES = 10_000  # in a folder of logs
PATH_CHARACTERS = 4096  # a longer changed path is left out of `path:`
NOTES_FILE_BYTES = 64 * MIB  # of published notes
ADVISORY_FILES = 300_000  # in a folder or an archive
ADVISORY_FILE_BYTES = 16 * MIB  # a larger one is not read, with a warning
ADVISORY_BYTES = 2048 * MIB  # of a whole source, unpacked
FRAGMENT_BYTES = 64 * 1024  # a larger one is not read
CHANGELOG_BYTES = 8 * MIB  # a larger one is not read, with a warning
DIFF_FILE_BYTES = MIB  # of one commit's changes to one file; more are neither indexed nor shown, only counted
DIFF_LINE_BYTES = 1000  # a longer changed line is left out, and `status` counts it
SHOWN_FILE_BYTES = 16 * MIB  # a diff only lists a larger file
SHOWN_DIFF_LINES = 100_000  # further files are listed, and can be asked for by path
COMPARED_FILES = 100  # of a change; the rest is left out, so the code alone gives no yes
COMPARED_FILE_BYTES = 2 * MIB  # a larger file tells nothing
COMPARED_LINES = 2000  # of a change, as for its files
FOLDER_ENTRIES = 2_000_000  # in a folder that `has` or `audit` looks in
EDITED_RENAMES = 10_000  # in one commit; beyond that, their lines count as removed and added
PASTED_CHARACTERS = 100_000
PIPED_REFERENCE_CHARACTERS = 10_000_000
TRACE_FRAMES = 500  # only so many of the innermost are read
QUERY_CHARACTERS = 4000  # a search takes a longer query, or one of more words, for a paste
QUERY_WORDS = 300
QUERY_NESTING = 32  # brackets and negations count
PREFIX_WORDS = 10_000  # that one `prefix*` stands for
PICKS = 200  # changes that are ticked for one check
PAGE_SIZE = 1000  # over HTTP
PAGE_DEPTH = 100_000  # `--limit 0` lists everything
REFRESH_SECONDS = 3600  # a background refresh is then stopped, and the next starts after the pause
REQUEST_SECONDS = 10  # over HTTP; the command line has no time limit
SERVER_SECONDS = 20  # that `--server` waits for an answer
ANSWER_BYTES = 256 * MIB  # that `--server` reads of one
