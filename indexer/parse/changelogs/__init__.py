"""Reads what projects write about their changes, in changelogs and in news fragments. Pure functions."""
