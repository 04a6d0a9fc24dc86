"""The links of a results page. Each is the current search with one thing changed."""

import re
from typing import NamedTuple

from indexer import SORTS, split_query
from indexer.types import Hit, Results

from ..asking import Search
from ..pastes import fits_an_address
from . import histogram
from .links import qualifier, url

PAGE_LENGTH = 20
_SHOWN_CHOICES = 5
_ISO_BOUND = re.compile(r"(after|before):([0-9]{4})(-[0-9]{2})?(-[0-9]{2})?", re.IGNORECASE)
_ABOUT_CODE = (None, "diff", "added", "removed", "function")  # a clause of words has no qualifier
_FACET_TITLES = {"sig": "SIG", "kind": "Kind", "repo": "Source", "release": "Release", "author": "Author"}


class Choice(NamedTuple):
    value: str
    matches: int
    active: bool
    url: str


def options_of(search: Search) -> dict[str, object]:
    """What differs from the defaults, and so has to be kept when the query changes."""
    return {
        "sort": None if search.sort == SORTS[0] else search.sort,
        "fold": None if search.fold else "false",
        "limit": None if search.limit == PAGE_LENGTH else search.limit,
        "in": search.version or None,
        "explain": "true" if search.explain else None,
    }


class Controls:
    """After a paste, the addresses hold only its filters, and the page posts the text in `pasted` to them."""

    def __init__(self, search: Search, result: Results) -> None:
        self.search, self._facets, self._without_sig = search, result["facets"], result["without_sig"]
        self.options = options_of(search)
        clauses = split_query(search.q)
        self.pasted = ""
        # What has matches is a query, however long it is.
        if not (result["total"] or fits_an_address(search.q)):
            self.pasted = " ".join(clause["text"] for clause in clauses if not clause["filter"])
        self._filter_of = {each["text"]: each["filter"] for each in clauses if each["filter"] or not self.pasted}
        self._clauses = list(self._filter_of)

    def url(self, **changes: object) -> str:
        if self.pasted:
            filters = changes.pop("q", " ".join(self._clauses))
            return url("/", filters=filters or None, **self.options | changes)
        arguments = {"q": self.search.q} | self.options | changes
        # A lone word may name a commit, and these links stay on the list.
        query = str(arguments["q"])
        stays = len(query.split()) == 1 and not any(clause["filter"] for clause in split_query(query))
        return url("/", **arguments, list=1 if stays else None)

    def adding(self, name: str, value: str) -> str:
        clause = qualifier(name, value)
        return self.url(q=" ".join([*self._without(clause), clause]))

    def sought_in(self, hit: Hit) -> str | None:
        """What to mark in a result's diff. A paste stays out of addresses, so its marked words stand in."""
        if not self.pasted:
            is_about_code = any(name in _ABOUT_CODE for name in self._filter_of.values())
            return self.search.q if is_about_code and fits_an_address(self.search.q) else None
        marked = [hit["snippet"][start:end] for start, end in hit["highlights"]["snippet"]]
        marked += [hit["title"][start:end] for start, end in hit["highlights"]["title"]]
        return " ".join(dict.fromkeys(re.findall(r"\w+", " ".join(marked).lower())))[:200] or None

    def filters(self) -> list[tuple[str, str]]:
        """Each filter in the query, with the address that removes it. A period's two ends are one."""
        dates = self._dates()
        others = [
            (clause, self._removing(clause)) for clause, name in self._filter_of.items() if name and clause not in dates
        ]
        return others + ([(" ".join(dates), self._with_dates([]))] if dates else [])

    def facets(self) -> dict[str, list[Choice]]:
        found = {}
        for name, title in _FACET_TITLES.items():
            choices = [self._choice(name, value, count) for value, count in self._facets.get(name, {}).items()]
            if name == "sig" and choices and self._without_sig:
                none = Choice("none", self._without_sig, False, self.url(q=" ".join([*self._clauses, "-has:sig"])))
                choices.insert(min(len(choices), _SHOWN_CHOICES - 1), none)
            if len(choices) > 1 or (choices and (name != "repo" or choices[0].active)):
                found[title] = sorted(choices, key=lambda choice: not choice.active)
        return found

    def bars(self) -> list[tuple[histogram.Bar, str]]:
        bars = histogram.bars(self._facets.get("month", {}))
        return [(bar, self._with_dates(_narrowest([*self._dates(), *bar.dates]))) for bar in bars]

    def _dates(self) -> list[str]:
        return [clause for clause in self._clauses if clause.lower().startswith(("after:", "before:"))]

    def _with_dates(self, dates: list[str]) -> str:
        return self.url(q=" ".join([*(clause for clause in self._clauses if clause not in self._dates()), *dates]))

    def _choice(self, name: str, value: str, count: int) -> Choice:
        clause = qualifier(name, value)
        active = self._without(clause) != self._clauses
        return Choice(value, count, active, self._removing(clause) if active else self.adding(name, value))

    def _removing(self, clause: str) -> str:
        return self.url(q=" ".join(self._without(clause)))

    def _without(self, unwanted: str) -> list[str]:
        return [clause for clause in self._clauses if clause.lower() != unwanted.lower()]


def _narrowest(bounds: list[str]) -> list[str]:
    """Of several days, the latest start and the earliest end. Any other kind of bound stays."""
    days = {bound: found for bound in bounds if (found := _ISO_BOUND.fullmatch(bound))}
    kept = [bound for bound in bounds if bound not in days]
    for name, choose in (("after", max), ("before", min)):
        if own := [bound for bound, found in days.items() if found[1].lower() == name]:
            kept.append(choose(own, key=lambda bound: days[bound].groups("-01")[1:]))
    return kept
