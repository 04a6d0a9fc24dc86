"""Changes an index: update, rebuild and upgrade."""
