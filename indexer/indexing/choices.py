"""What a user can decide for a repository, in place of what is worked out from it."""

from typing import NamedTuple

from ..conventions.versions import matching_tags
from ..errors import QueryError
from ..model.refs import Refs

_MOST_NAMED = 8


class Choices(NamedTuple):
    """None keeps the earlier choice, and an empty one clears it."""

    main_branch: str | None = None
    releases: str | None = None
    changelogs: str | None = None

    def applied(self, refs: Refs, earlier: Refs, *, is_repository: bool) -> Refs:
        if any(self) and not is_repository:
            raise QueryError("Only a repository has a main branch, releases and changelogs to choose.")
        if self.main_branch and not refs.find_branch(self.main_branch):
            known = ", ".join(sorted(refs.branches, key=len)[:_MOST_NAMED])
            raise QueryError(f"No branch is named {self.main_branch}. Among the branches are: {known}.")
        if self.releases and not matching_tags(refs.tags, self.releases):
            known = ", ".join(list(refs.tags)[:: max(1, len(refs.tags) // _MOST_NAMED)]) or "none"
            raise QueryError(
                f"No tag with a version matches {self.releases}. Give a pattern such as 'v*'. Tags: {known}."
            )
        return refs._replace(
            chosen_main=_chosen(self.main_branch, earlier.chosen_main),
            chosen_releases=_chosen(self.releases, earlier.chosen_releases),
            chosen_changelogs=_chosen(self.changelogs, earlier.chosen_changelogs),
        )


def _chosen(now: str | None, earlier: str | None) -> str | None:
    if now is None:
        return earlier
    return now or None
