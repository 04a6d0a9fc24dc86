"""Releases and lines. `map` finds them, with the help of the others, and `names` gathers what is stored."""
