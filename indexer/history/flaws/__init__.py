"""Advisories: `joining` tells which are a repository's own, `ranges` judges its releases, and `find` does both."""
