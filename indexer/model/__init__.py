"""The vocabulary that every other folder shares: records, qualifiers and the filter tree."""
