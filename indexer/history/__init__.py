"""What the commit graph says of each commit. Pure functions; a change here is a format change.

`structure.py` and then `link.py` have the steps in order, and `dirty/` chooses the rows to link.
"""
