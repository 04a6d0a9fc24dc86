"""The shape of one source's history: its graph, its releases and its lines."""

import re
from functools import cached_property, reduce
from operator import or_

from ..conventions.forges import DEFAULT_FORGE, forge_at
from ..conventions.versions import REMOTES, version
from ..model.refs import Refs
from .ancestry import Ancestry
from .branches import find_lines
from .pulls import Graph, walk
from .release_order import to_series
from .schemes import choose_schemes
from .table import CommitTable
from .tags import TAG_DIGITS, RefNames


class Layout:
    def __init__(self, table: CommitTable, refs: Refs, project: str | None, *, is_repository: bool) -> None:
        """Drops from the table the commits that no ref reaches."""
        self.table, self.refs, self.project, self.is_repository = table, refs, project, is_repository
        self.forge = forge_at(project or "") or table.forge() or DEFAULT_FORGE
        default = refs.default_branch if refs.default_branch in refs.branches else None
        self.main = find_branch(refs, refs.chosen_main) or default
        heads = [refs.branches[self.main], *refs.heads] if self.main else refs.heads
        self.graph = self._walk(heads)
        if len(self.graph.order) < len(table.keys):
            table.keep(self.graph.order)
            self.graph = self._walk(heads)
        self.tags, self.branches = (
            {name: table.rows[commit] for name, commit in named.items() if commit in table.rows}
            for named in (refs.tags, refs.branches)
        )
        tips = [table.rows[head] for head in heads if head in table.rows]
        self.ancestry = ancestry = Ancestry(table, self.graph, set(tips), tips[0] if tips else -1)
        self.packages = table.saying("packages")
        name = (project or "").rpartition("/")[2].lower().replace("_", "-")
        changed = (package for packages in self.packages.values() for package in packages)
        self._schemes = choose_schemes(self.tags, ancestry, name, changed, refs.chosen_releases)
        self.series = [to_series(scheme, ancestry, table.dates) for scheme in self._schemes]
        self.lines = (
            find_lines(self.branches, self.main, ancestry, self.series)
            if self.main and self.main in self.branches
            else {}
        )
        self.tag_mask = reduce(or_, map(ancestry.bits.__getitem__, self.tags.values()), 0)
        # The refs that people run. Where branches have no names, as after an upgrade, any may be one.
        line_bits = (ancestry.bits[self.branches[line]] for line in self.lines)
        release_bits = (series.mask for series in self.series)
        self.line_mask = reduce(or_, (*line_bits, *release_bits), ancestry.main) if self.lines else -1

    def is_on_a_line(self, row: int) -> bool:
        return bool(self.ancestry.masks[row] & self.line_mask)

    @cached_property
    def beside_main(self) -> set[int]:
        """The rows that were not made on the main line, even if their branch was later merged into it."""
        masks, main = self.ancestry.masks, self.ancestry.main
        rows, shared = set(), reduce(or_, (series.mask for series in self.series), 0)
        lacking, last = 0, -1  # the releases that lack some earlier commit of the main line
        for row in self.graph.order:
            mask = masks[row]
            if not mask & main or mask & lacking:
                rows.add(row)
            elif mask is not last:
                lacking, last = lacking | shared & ~mask, mask
        return rows

    def earliest_tags(self, mask: int) -> tuple[str, ...]:
        return tuple(sorted(self.table.keys[row][:TAG_DIGITS] for row in self.ancestry.earliest(mask & self.tag_mask)))

    def names(self) -> RefNames:
        keys, ancestry = self.table.keys, self.ancestry
        tagged = sorted(set(self.tags.values()), key=keys.__getitem__)
        releases = (release for series in self.series for release in series.releases)
        families = (family for scheme in self._schemes for family in (*scheme.families, scheme.alias) if family)
        patterns = (_pattern(family.tags[-1].version.name) for family in families)
        chosen = {"main_branch": self.refs.chosen_main, "releases": self.refs.chosen_releases}
        return RefNames(
            commits={tag: keys[self.tags[tag]][:TAG_DIGITS] for tag in sorted(self.tags, key=version)},
            following={
                keys[row][:TAG_DIGITS]: self.earliest_tags(ancestry.masks[row] ^ ancestry.bits[row]) for row in tagged
            },
            releases={name: release.name for release in releases for name in (release.name, *release.other_names)},
            branches={name: keys[self.branches[name]][:TAG_DIGITS] for name in (*self.lines, *sorted(self.branches))},
            advisories={tag: ids for tag, ids in self.refs.tag_advisories.items() if tag in self.tags},
            main=self.main,
            scheme=list(dict.fromkeys(patterns)),
            chosen=[what for what, is_set in chosen.items() if is_set],
            main_is_guess=self.refs.default_is_guess and not find_branch(self.refs, self.refs.chosen_main),
            shallow=[commit for commit in self.refs.shallow if commit in self.table.rows],
            highest_pr=max(self.graph.prs, default=0),
        )

    def newest_tag(self) -> str | None:
        latest = [series.releases[-1] for series in self.series if series.releases]
        if latest:
            return max(latest, key=lambda release: release.date).name
        return max(self.tags, key=lambda tag: (self.table.dates[self.tags[tag]], tag), default=None)

    def _walk(self, heads: list[str]) -> Graph:
        table = self.table
        rows = (
            [table.rows[head] for head in heads if head in table.rows] if self.is_repository else range(len(table.keys))
        )
        return walk(table, rows, self.forge, is_log=not self.is_repository)


def find_branch(refs: Refs, name: str | None) -> str | None:
    return next((ref for remote in (*REMOTES, "") if name and (ref := remote + name) in refs.branches), None)


def _pattern(tag: str) -> str:
    """One that `--releases` would take."""
    number = re.search(r"[0-9]+[._-][0-9]", tag) or re.search("[0-9]", tag)
    return f"{tag[: number.start()]}*" if number and number.start() else "[0-9]*"
