"""Reads text that people and programs wrote: messages, changelogs and stack traces. Pure functions."""
