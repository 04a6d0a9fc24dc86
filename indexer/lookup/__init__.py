"""Finds what a user names: a change with its relatives, or a version."""
