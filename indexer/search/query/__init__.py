"""From query text to a tree of terms and filters."""
