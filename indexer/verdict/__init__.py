"""Says whether a version has a change."""
