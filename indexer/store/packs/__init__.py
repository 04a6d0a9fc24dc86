"""Changed lines as they are stored and searched. Pure functions; a change to what is stored is a format change."""
