"""The index that a clone keeps in its git folder, and that follows the clone's refs by itself."""
