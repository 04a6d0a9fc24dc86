"""Learns from the changed lines what no message says: that a change was copied by hand, or undone without a word.

`keys` finds the pairs of commits that share lines, `suspicions` keeps those that could change an answer, `verifying`
holds them against the files, and `learn` stores what is borne out, for linking to use.
"""
