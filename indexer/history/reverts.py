"""Links each revert to what it undoes, and each change that lands again to the one that was reverted."""

import re
from collections.abc import Iterable

from ..conventions.titles import RELAND, bare_title, is_chore
from ..message.subject import read_pull
from ..model.record import number_for
from .backports import Backports
from .layout import Layout
from .pulls import plain_commits, pull_key, resolve_pulls

_MOST_NAMESAKES = 4  # a title that more changes have is routine, and says nothing of which one came back
_SOON = 365 * 86_400


class Reverts:
    def __init__(self, layout: Layout, backports: Backports, titles: list[str]) -> None:
        self._layout, self._table, self._graph, self._titles = layout, layout.table, layout.graph, titles
        self._same, self._precedes = backports.same, layout.ancestry.precedes
        self._copies: dict[int, list[int]] = {}
        for row, picks in backports.copied.items():
            for pick in picks:
                self._copies.setdefault(pick.origin, []).extend([row] if pick.is_whole else [])
        # What each row names. Undoing one copy of a change undoes every copy before it.
        self.targets = self._named()
        self.targets |= self._by_title({self._graph.leads[row] for row in self.targets})
        for row, origin in self._same.items():
            if origin in self.targets and row in backports.copied:
                self.targets.setdefault(row, self.targets[origin])
        # The links to show: the copies that a revert on a line really undid, with their pull requests and commits.
        self.undoes = {row: whole for row, rows in self._with_leads().items() if (whole := self._whole(row, rows))}
        self.relands = self._relands()
        self.redoes = {row: self._whole(row, rows) for row, rows in self.relands.items() if layout.is_on_a_line(row)}
        for row, rows in self.undoes.items():
            if again := [target for revert in rows for target in self.undoes.get(revert, ())]:
                self.redoes[row] = list(dict.fromkeys([*self.redoes.get(row, ()), *again]))

    def _named(self) -> dict[int, list[int]]:
        table, graph = self._table, self._graph
        # A mirror's messages name upstream hashes.
        upstreams = dict(sorted((commit, table.keys[row]) for row, commit in table.saying("upstream").items()))
        targets = {}
        for row in {*table.saying("is_revert"), *table.saying("reverted_hashes")}:
            said = table.references_of(row)
            found = [table.find(upstreams.get(commit, commit)) for commit in said.get("reverted_hashes", ())]
            if not (known := self._in_reach(row, found)):
                numbers = resolve_pulls(table, row, said.get("reverted_pulls", ()), self._layout.project)
                if not numbers and (quoted := read_pull(said.get("reverted_title", ""), "")):
                    numbers = [quoted.number]
                known = self._in_reach(row, (graph.by_number.get(pull_key(table, row, n), -1) for n in numbers))
            if known:
                targets[row] = known
        return targets

    def _by_title(self, settled: set[int]) -> dict[int, list[int]]:
        """The latest earlier commit with the quoted title."""
        table, graph = self._table, self._graph
        quoted = {
            row: title for row, title in table.saying("reverted_title").items() if graph.leads[row] not in settled
        }
        scopes = table.saying("reverted_scope")
        by_key = self._with_titles(number_for(bare_title(title)) for title in quoted.values())
        scoped: dict[str, list[int]] = {}
        for row, title in enumerate(self._titles if scopes else ()):
            if found := re.match(r"\w+(\([^()]+\))!?: (.*)", title):
                scoped.setdefault(f"{found[1]} {bare_title(found[2])}", []).append(row)
        targets = {}
        for row, title in quoted.items():
            bare = bare_title(title)
            bearers = scoped.get(f"{scopes.get(row)} {bare}") or by_key[number_for(bare)]
            if earlier := [other for other in bearers if other != graph.leads[row] and self._precedes(other, row)]:
                targets[row] = [max(earlier, key=graph.positions.__getitem__)]
        return targets

    def _with_titles(self, keys: Iterable[int]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {key: [] for key in keys}
        for row, key in enumerate(self._table.title_keys if found else ()):
            if key in found:
                found[key].append(row)
        return found

    def _in_reach(self, revert: int, rows: Iterable[int]) -> list[int]:
        """A revert that was itself backported still names the original, but undoes the copy on its own line."""
        found: list[int] = []
        for row in rows:
            if row >= 0 and row != self._graph.leads[revert]:
                origin = self._same.get(row, row)
                copies = [row] if self._precedes(row, revert) else [origin, *self._copies.get(origin, ())]
                earlier = [copy for copy in copies if self._precedes(copy, revert)]
                # The copy may be one of a batch, whose other changes stay.
                found += [copy if self._same.get(copy, copy) == origin else origin for copy in earlier]
                if not earlier and any(
                    self._precedes(copy, revert) for copy in self._copies.get(self._graph.leads[origin], ())
                ):
                    found.append(origin)
        return sorted(set(found), key=self._graph.positions.__getitem__)

    def _with_leads(self) -> dict[int, list[int]]:
        """A pull request is a revert if most of its commits are."""
        graph = self._graph
        shown = {
            row: self._in_reach(row, rows) or rows
            for row, rows in self.targets.items()
            if self._layout.is_on_a_line(row)
        }
        for lead in {graph.leads[row] for row in shown} - shown.keys():
            commits = plain_commits(self._table, graph, lead)
            if 2 * sum(commit in shown for commit in commits) > len(commits):
                shown[lead] = [row for commit in commits for row in shown.get(commit, ()) if graph.leads[row] != lead]
        return shown

    def _whole(self, actor: int, rows: list[int]) -> list[int]:
        """Undoing a merge undoes its commits, and undoing all of its commits undoes the merge."""
        graph, undone = self._graph, dict.fromkeys(rows)
        for lead in dict.fromkeys(graph.leads[row] for row in rows):
            has_all = lead in undone or all(commit in undone for commit in plain_commits(self._table, graph, lead))
            if has_all and lead != graph.leads[actor]:
                undone |= dict.fromkeys([lead, *graph.members.get(lead, ())])
        return list(undone)

    def _relands(self) -> dict[int, list[int]]:
        """After its revert, a change comes back under its old title, or in a message that says so."""
        table, graph = self._table, self._graph
        reverts_of: dict[int, list[int]] = {}
        for revert, rows in self.undoes.items():
            for row in rows:
                reverts_of.setdefault(row, []).append(revert)
        namesakes = self._with_titles(table.title_keys[row] for row in reverts_of if table.title_keys[row])
        pairs = [
            (again, row)
            for row in reverts_of
            for again in namesakes.get(table.title_keys[row], ())
            if again not in self.targets and self._is_the_same(again, row, namesakes[table.title_keys[row]])
        ]
        for again, title in enumerate(self._titles if reverts_of else ()):
            if title[:2].lower() in ("re", "un", "ro") and (found := RELAND.match(bare_title(title))):
                pairs += [(again, row) for row in namesakes.get(number_for(bare_title(found[1])), ())]
        for again, commits in table.saying("relanded_hashes").items():
            pairs += [(again, table.find(commit)) for commit in commits]
        for again, commits in table.saying("picked_hashes").items():
            pairs += [(again, table.find(commit)) for commit in commits]
        for again, named in table.saying("relanded_pulls").items():
            numbers = resolve_pulls(table, again, named, self._layout.project)
            pairs += [(again, graph.by_number.get(pull_key(table, again, number), -1)) for number in numbers]
        relands: dict[int, set[int]] = {}
        for again, row in pairs:
            if again not in self.targets and any(self._precedes(revert, again) for revert in reverts_of.get(row, ())):
                relands.setdefault(again, set()).add(row)
        return {again: sorted(rows, key=graph.positions.__getitem__) for again, rows in relands.items()}

    def _is_the_same(self, again: int, row: int, namesakes: list[int]) -> bool:
        table, graph = self._table, self._graph
        # A commit that is titled as a whole pull request stands for it only if it is a pull request itself.
        if row in graph.members and graph.leads[again] != again:
            return False
        same_author = table.author_keys[again] == table.author_keys[row]
        if same_author and table.authored[again] == table.authored[row]:
            return True
        changes = {graph.leads[other] for other in namesakes if other not in self._same}
        title = bare_title(self._titles[row])
        if len(changes) > _MOST_NAMESAKES or is_chore(title) or table.dates[again] - table.dates[row] > _SOON:
            return False
        shares_a_file = table.path_bits[again] & table.path_bits[row]
        return bool(shares_a_file) if title.count(" ") < 2 else bool(shares_a_file or same_author)
