"""A history in memory that changes at random. Its few titles, files and numbers make the rules meet often."""

import random
from datetime import UTC, datetime

from indexer.model.advisory import Advisory, Affected, Database
from indexer.model.record import Entry, number_for
from indexer.model.refs import Comparison, Correction, Refs
from indexer.model.written import Written

from ..support import DAY

PEOPLE = [("Ida Wren", "ida@a.org"), ("Ida Wrenn", "ida@a.org"), ("ida wren", "wren@b.org"), ("Max Reed", "max@b.org")]
VERBS, THINGS = ["Mend", "Tighten", "fix(deck): oil", "Update"], ["old winch", "main sail", "long rope", "tide table"]
RELATIONS = ["patch", "same", "holds", "within", "rewrites", "lacks", *[None] * 14]


def relation(key, other):
    return RELATIONS[number_for(key + other) % len(RELATIONS)]


def compare(structure, questions):
    """Stands in for the files: each pair of commits has a relation that never changes."""
    keys, found = structure.table.keys, {}
    for row, (namesake, twins, rivals) in questions.items():
        others = [keys[other] for other in (namesake, *twins, *rivals) if other is not None]
        found[keys[row]] = Comparison(0, {key: how for key in others if (how := relation(keys[row], key))})
    return found


class Changing:
    def __init__(self, seed):
        self.dice, self.clock, self.number = random.Random(seed), 1_600_000_000, 0
        self.is_sparse = seed % 2  # then few rows are joined, so a row that should be dirty is seldom so by chance
        self.commits, self.branches, self.tags = {}, {}, {}
        self.entries, self.corrections, self.advisories = [], [], []
        self.branches["main"] = self.commit([], "Start")
        self.push()

    def step(self):
        steps = [self.add, self.pull] * 4 + [self.pick, self.backport, self.revert, self.tag] * 2
        steps += [self.branch, self.start_a_line, self.merge, self.drop, self.force, self.push, self.fetch]
        steps += [self.move_a_tag, self.delete_a_tag, self.refer, self.write, self.correct, self.advise]
        self.dice.choice(steps)()

    def refs(self):
        heads = [self.branches["main"], *(commit for _, commit in sorted([*self.branches.items(), *self.tags.items()]))]
        refs = Refs(list(dict.fromkeys(heads)), dict(self.tags), dict(self.branches), default_branch="main")
        return refs._replace(corrections=sorted(set(self.corrections)))

    def reached(self):
        found, pending = {}, self.refs().heads
        while pending:
            entry = self.commits[pending.pop()]
            if entry.key not in found:
                found[entry.key] = entry
                pending += entry.parents
        return list(found.values())

    def database(self):
        return Database(self.advisories)

    def commit(self, parents, message=None, like=None):
        dice = self.dice
        self.clock += dice.choice([0, 60, 60, DAY, 70 * DAY])
        key = f"{dice.getrandbits(160):040x}"
        name, email = dice.choice(PEOPLE)
        files = 60 if self.is_sparse else 9
        paths = [f"{dice.choice(['src', 'src', 'sails', 'tests'])}/f{dice.randrange(files)}.c" for _ in range(2)]
        date = datetime.fromtimestamp(self.clock - dice.choice([0, 0, 0, 200 * DAY]), UTC).isoformat()
        entry = Entry(key, message or self.title(), parents, name, email, date, str(self.clock), sorted(set(paths)))
        if like:
            entry = like._replace(key=key, message=message or like.message, parents=parents, date=date)
        elif dice.random() < 0.15:
            entry = entry._replace(fragments=[[f"changelog/{self.any_number()}.bugfix.md", self.title(), None]])
        self.commits[key] = entry
        return key

    def title(self):
        dice = self.dice
        more = dice.choice(["", "", f" {dice.randrange(30)}", f" {dice.randrange(30)}", " (CVE-2099-0001)"])
        if self.is_sparse and dice.random() < 0.9:
            more = f" of berth {dice.randrange(999)}"
        return f"{dice.choice(VERBS)} the {dice.choice(THINGS)}{more}"

    def any_number(self):
        """It may be of a pull request that is yet to come."""
        return max(1, self.number + self.dice.randint(-8, 2))

    def any_commit(self):
        every = list(self.commits.values())
        return self.dice.choice(self.dice.choice([every, every[-12:]]))

    def any_branch(self):
        return self.dice.choice(["main", *self.branches])

    def any_line(self):
        return self.dice.choice([name for name in self.branches if name.startswith("release-")] or ["main"])

    def behind(self, commit, most):
        for _ in range(self.dice.randint(0, most)):
            commit = self.dice.choice(self.commits[commit].parents or [commit])
        return commit

    def add(self, message=None, on=None, like=None):
        on = on or self.any_branch()
        self.branches[on] = self.commit([self.branches[on]], message, like)

    def pull(self, on=None, commits=None, branch="work"):
        on = on or self.any_branch()
        self.number += self.dice.choice([1, 1, 1, 1, 0])
        if self.dice.random() < 0.3:
            return self.add(f"{self.title()} (#{self.number})", on)
        side = self.behind(self.branches[on], 2)
        for like in commits or [None] * self.dice.randint(1, 3):
            side = self.commit([side], like and self.reworded(like), like)
        title = self.dice.choice([self.title(), self.commits[side].message, ""])
        message = f"Merge pull request #{self.number} from crew/{branch}\n\n{title}"
        self.branches[on] = self.commit([self.branches[on], side], message)
        return None

    def reworded(self, entry):
        title = entry.message.partition("\n")[0]
        trailer = f"{title}\n\n(cherry picked from commit {entry.key})"
        return self.dice.choice([title, trailer, f"[1.x] {title}", f"{title} for good", self.title()])

    def pick(self):
        entry = self.any_commit()
        self.add(self.reworded(entry), self.dice.choice([self.any_line(), self.any_branch()]), entry)

    def backport(self):
        last = self.any_commit()
        commits = [*(self.commits[key] for key in last.parents[:1]), last]
        self.pull(
            self.any_line(), commits, self.dice.choice(["work", f"automated-cherry-pick-of-#{self.any_number()}"])
        )

    def revert(self):
        entry = self.any_commit()
        title = entry.message.partition("\n")[0]
        forms = [f'Revert "{title}"', f"Undo it\n\nThis reverts commit {entry.key}.", f"Reland {title}"]
        self.add(
            self.dice.choice([*forms, f"revert(deck): {title.partition(': ')[2]}", f"Revert #{self.any_number()}"])
        )

    def refer(self):
        entry, number = self.any_commit(), self.any_number()
        forms = [f"Fixes: {entry.key[:12]}", f"Follow-up to #{number}", f"Fixes #{number}", f"Backport of #{number}"]
        forms += [f"* {entry.message}", f"Change-Id: I{number:040}", f"Kubernetes-commit: {entry.key}"]
        self.add(f"{self.title()}\n\n{self.dice.choice(forms)}")

    def branch(self):
        name = f"{self.dice.choice('amz')}-topic{'x' * self.dice.randrange(3)}"
        self.branches[name] = self.behind(self.branches[self.any_branch()], 4)

    def start_a_line(self):
        self.branches.setdefault(f"release-1.{self.dice.randrange(4)}", self.behind(self.branches["main"], 4))

    def merge(self):
        target, other = self.any_branch(), self.any_branch()
        if self.branches[target] != self.branches[other]:
            parents = [self.branches[target], self.branches[other]]
            self.branches[target] = self.commit(self.dice.choice([parents, parents[::-1]]), f"Merge branch '{other}'")

    def drop(self):
        if (name := self.any_branch()) != "main":
            del self.branches[name]

    def force(self):
        name = self.any_branch()
        self.branches[name] = self.dice.choice([self.behind(self.branches[name], 3)] * 4 + [self.any_commit().key])

    def push(self):
        self.branches["origin/main"] = self.branches["main"]

    def fetch(self):
        self.branches.setdefault("origin/main", self.branches["main"])
        self.add(on="origin/main")

    def tag(self):
        line, dice = self.any_line(), self.dice
        minor = line[-1] if line != "main" and dice.random() < 0.6 else None
        name = (
            f"v1.{minor}.{dice.randint(1, 4)}" if minor else f"v1.{dice.randrange(7)}.0{dice.choice(['', '', '-rc1'])}"
        )
        name = dice.choice([name] * 8 + ["nightly", f"sails/{name}"])
        self.tags.setdefault(name, self.behind(self.branches[line if minor else "main"], 2))

    def move_a_tag(self):
        if self.tags:
            self.tags[self.dice.choice(list(self.tags))] = self.any_commit().key

    def delete_a_tag(self):
        if self.tags:
            del self.tags[self.dice.choice(list(self.tags))]

    def write(self):
        names = self.dice.choice([[], [], [f"#{self.any_number()}"], [self.any_commit().key[:9]]])
        heading = self.dice.choice(["", "1.6.0", *self.tags]).removeprefix("v")
        self.entries = [*self.entries[-14:], Written(self.title(), names=names, path="CHANGES.md", version=heading)]

    def correct(self):
        change, actor = self.any_commit().key, self.any_commit().key
        how = self.dice.choice(["adapted", "copied", "undone"])
        self.corrections = [*self.corrections[-5:], Correction(change, actor, how, change)]

    def advise(self):
        name = f"CVE-2099-{self.dice.randrange(1000, 1003)}"
        page = self.dice.choice([f"pull/{self.any_number()}", f"commit/{self.any_commit().key}"])
        events = [["introduced", self.any_commit().key], ["fixed", self.any_commit().key]]
        versions = Affected("PyPI", "harbour", [[["introduced", "0"], ["fixed", "1.2.0"]]], [])
        links = [["FIX", f"https://github.com/crew/harbour/{page}"]]
        advisory = Advisory([name], "A leak", False, [versions], [("", events)], links, f"{name}.json")
        self.advisories = [*(each for each in self.advisories if each.ids != [name]), advisory]
