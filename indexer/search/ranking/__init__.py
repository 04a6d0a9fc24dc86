"""Puts results in order. Every number that decides a rank is here."""
