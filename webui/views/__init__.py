"""Prepares answers for the templates."""
