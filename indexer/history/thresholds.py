"""Every number that decides an answer. A test holds both sides of each, and a benchmark shows what each is worth."""

DAY = 86_400

# A security fix can reach the release branches this long before it is written for the main line.
EARLIEST_COPY = 90 * DAY
# Without a message that names the origin, a copy or a second landing comes at most this long after it.
LATEST_COPY = 2 * 365 * DAY
# A title says which change is meant if it has this many words, and fewer changes than this on the main line.
TELLING_WORDS = 3
ROUTINE_TITLE = 3
# A commit of a picked series that was reworded keeps this share of the words of the shorter title.
KEPT_WORDS = 0.75
# A commit is held against this many of the nearest changes with its title, its advisory or one of its files.
RIVALS = 24
# A commit that changes more files is an import or a sweep, and shares one with almost anything.
MOST_FILES = 100
# A commit is looked for in others by this many of the lines that it adds, and of those that it removes.
PROBES = 6
# This many stable tags make a habit. Fewer may be strays.
ESTABLISHED = 3
# Of the commits that end in "Closes #N", this share must tell pull requests from issues for all to be read so.
TELLING_CLOSERS = 0.05
# An address with more names than this is shared, or a tool's default.
MOST_NAMES = 4

# A changelog with this many entries, of which this share only repeat a title, was generated and adds nothing.
GENERATED_FROM, GENERATED_SHARE = 10, 0.8
# An entry belongs to the change of its release whose words are this alike, and by this much more than any other's.
ALIKE, ALIKE_LEAD = 0.5, 0.15
VERY_ALIKE = 0.75  # then one shared word is enough, and a close second by the same author is part of the same work
# The same, between an entry and a change that are both left over. A change's files count if it has no more than these.
ALIKE_IF_LEFT, LEAD_IF_LEFT, MOST_TELLING_FILES = 0.3, 0.06, 5
ALIKE_IF_COMMON = 0.4  # for such a pair, if every word that they share is also another change's
ALIKE_IF_HINTED = 0.15  # for a change that a weaker sign points to, such as a number within a sentence
MOST_CLOSERS = 6  # an issue that more changes name is a heading for work, and none of them is its fix
