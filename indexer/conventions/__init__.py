"""What differs between projects, as data."""
