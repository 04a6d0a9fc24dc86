"""Asks a running `commitdex serve`. Only a command that names a server imports this, since HTTP is slow to load."""
