"""The records that a hash, a forge's page or an advisory's id names, as filters."""

import re

from ..conventions.advisories import as_advisory
from ..conventions.forges import Page, forge_at
from ..model.tree import NOTHING, Node, Prefix, Terms, all_of, any_of, term
from ..store.cached import flaws_of
from ..store.protocol import Snapshot
from ..store.schema.document import NO_PROJECT

HASH_PREFIX = re.compile("[0-9a-fA-F]{4,64}")
_SHORTEST_STORED_HASH = 7
PULL_WORDS = "(?:pr|mr|(?:pull|merge) request|pull)"


def advisory_named(snapshot: Snapshot, text: str) -> tuple[str, ...]:
    """Gives its ids, the one that was typed first, or none for a text that is no advisory's id."""
    name = as_advisory(text)
    flaws = (flaws_of(snapshot, source).named(name or text) for source in snapshot.sources if "-" in text)
    aliases = [alias for flaw in flaws if flaw for alias in flaw.ids]
    return tuple(dict.fromkeys([name or text, *aliases])) if name or aliases else ()


def hash_filter(prefix: str) -> Node:
    """Also finds a record whose log gave fewer digits than the user did."""
    prefix = prefix.lower()
    shorter = tuple(prefix[:digits] for digits in range(_SHORTEST_STORED_HASH, len(prefix)))
    return any_of(Prefix("hash", prefix), *([Terms("hash", shorter)] if shorter else []))


def page_filter(page: Page) -> Node:
    """A source with no remote could be any project."""
    if page.hash:
        return hash_filter(page.hash)
    ours = term("project", page.project, NO_PROJECT)
    if page.pr is not None:
        return all_of(term("pr", str(page.pr)), ours)
    repository = page.project.partition("/")[2]
    # On GitHub and Gitea, the issue of a pull request's number is that pull request.
    pull = term("pr", str(page.issue)) if forge_at(f"//{page.project}") in ("github", "gitea") else NOTHING
    return any_of(
        all_of(any_of(pull, term("fixes", f"#{page.issue}")), ours), term("fixes", f"{repository}#{page.issue}")
    )
