"""What the commit graph says of each commit. Pure functions; a change here is a format change."""
