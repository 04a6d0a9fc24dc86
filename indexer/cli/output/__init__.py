"""Prints answers, for people and for programs."""
