"""Hosts the app: listening, logging, guarding and refreshing."""
