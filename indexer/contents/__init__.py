"""Tells whether some files have a change. Pure functions; docs/changes.md gives the method in words."""
