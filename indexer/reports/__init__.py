"""Answers a question from one snapshot of an index."""
