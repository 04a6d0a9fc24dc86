"""Invents a project whose truth is known: each file is written from the set of edits that its branch has."""

import random
import subprocess
from dataclasses import dataclass, field

from ..support import DAY, Repo

FILES, PLACES = 8, 24
PEOPLE = [f"{name} <{name.split()[0].lower()}@example.org>" for name in ("Ida Wren", "Max Teal", "Una Crake")]
WORDS = "brake cable chain clutch crank dynamo fork hub lever mudguard pedal rim saddle spoke tyre valve".split()  # noqa: SIM905
MERGES = {
    "pull request": "Merge pull request #{number} from crew/topic-{number}\n\n{title}",
    "merge request": "Merge branch 'topic-{number}' into 'main'\n\n{title}\n\nSee merge request crew/bicycle!{number}",
    "plain merge": "Merge branch 'topic-{number}'",
    "private fork": "Merge commit from fork\n\n{title}",
}
SQUASHES = {
    "squash": "{title} (#{number})",
    "direct": "{title}",
    "squashed fork": "Merge commit from fork\n\n* {title}",
}
TRACED_PICKS = ("trailers", "plain picks", "picked whole", "bot", "backport request", "listed bundle")
TRACELESS_PICKS = ("retitled", "adapted", "bundle")


@dataclass
class Change:
    title: str
    author: str
    number: int
    edits: list[int]
    hash: str = ""
    commits: list[tuple[str, str, int]] = field(default_factory=list)  # for each edit: hash, title and time


@dataclass
class Branch:
    name: str
    tip: str = ""
    edits: dict[int, bool] = field(default_factory=dict)  # each with whether it was adapted
    carriers: dict[int, str] = field(default_factory=dict)  # by a change's number, the one commit that brought it
    hidden: set[int] = field(default_factory=set)  # the edits that were undone without a word
    touched: set[int] = field(default_factory=set)

    def fork(self, name):
        return Branch(name, self.tip, dict(self.edits), dict(self.carriers), set(self.hidden), set(self.touched))

    def has(self, edits):
        return all(edit in self.edits for edit in edits)


class Project:
    def __init__(self, path, seed, *, traceless):
        self.repo, self.dice, self.traceless = Repo(path), random.Random(seed), traceless
        self.repo.git("remote", "add", "origin", "https://github.com/crew/bicycle")
        self.free = self.dice.sample(range(FILES * PLACES), FILES * PLACES)
        self.changes, self.refs, self.lines, self.count = [], {}, [], 0
        self.subjects, self.parents, self.edits_at, self._marks = {}, {}, {}, {}
        self.brings = {}  # by commit, the edits of a change or of its copy
        command = ["git", "-C", path, "fast-import", "--quiet", "--force"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as self._git:
            self.main = Branch("main")
            self.commit(self.main, "Start the project")
            self._live(merges_forward=seed % 2 == 1)
        self.repo.git("update-ref", "-d", "refs/building")

    def commit(self, branch, message, *, author=PEOPLE[0], authored=None, merging=None):
        self.repo.clock += DAY // 4
        parents = list(filter(None, [branch.tip, merging]))
        mark = f":{len(self._marks) + 1}"
        stream = f"commit refs/building\nmark {mark}\nauthor {author} {authored or self.repo.clock} +0000\n"
        stream += f"committer {PEOPLE[0]} {self.repo.clock} +0000\ndata {len(message)}\n{message}\n"
        stream += "".join(
            f"{word} {self._marks[each]}\n" for word, each in zip(("from", "merge"), parents, strict=False)
        )
        for file in range(FILES):
            text = "".join(_function(edit, branch.edits.get(edit)) for edit in range(file, FILES * PLACES, FILES))
            stream += f"M 644 inline src/{WORDS[file]}.c\ndata {len(text)}\n{text}\n"
        print(f"{stream}\nget-mark {mark}", file=self._git.stdin, flush=True)
        tip = branch.tip = self._git.stdout.readline().strip()
        self._marks[tip] = mark
        self.subjects[tip], self.parents[tip], self.edits_at[tip] = message.partition("\n")[0], parents, {*branch.edits}
        return tip

    def land(self, branch, style, *, namesake=None):
        """A namesake has another change's title and author, and other files; or the same file, where files count."""
        wanted = self.free
        if namesake:
            files = {edit % FILES for edit in namesake.edits}
            wanted = [edit for edit in self.free if (edit % FILES in files) == self.traceless]
        edits = wanted[: self.dice.randint(1, 3) if style in MERGES else 1]
        self.free = [edit for edit in self.free if edit not in edits]
        title, author = (namesake.title, namesake.author) if namesake else (_title(edits[0]), self.dice.choice(PEOPLE))
        change, topic = Change(title, author, self._number(), edits), branch.fork("topic")
        for edit in edits if style in MERGES else ():
            made = self._apply(topic, [edit], _title(edit), author=author)
            change.commits.append((made, _title(edit), self.repo.clock))
        message = (MERGES | SQUASHES)[style].format(title=title, number=change.number)
        change.hash = self._apply(branch, edits, message, author=author, merging=topic.tip if change.commits else None)
        change.commits = change.commits or [(change.hash, title, self.repo.clock)]
        branch.carriers[change.number] = change.hash
        self.changes.append(change)
        return change

    def pick(self, branch, changes, style):
        change, other = changes[0], self.dice.choice(PEOPLE)
        if style in ("trailers", "plain picks", "backport request"):
            target = branch.fork("topic") if style == "backport request" else branch
            for edit, (commit, title, authored) in zip(change.edits, change.commits, strict=True):
                trailer = "" if style == "plain picks" else f"\n\n(cherry picked from commit {commit})"
                self._apply(target, [edit], title + trailer, author=change.author, authored=authored)
            if target is not branch:
                message = MERGES["pull request"].format(number=self._number(), title=f"[{branch.name}] {change.title}")
                self._apply(branch, change.edits, message, author=other, merging=target.tip)
            if target is not branch or len(change.edits) == 1:
                branch.carriers[change.number] = branch.tip
            return
        changes, errand = changes[: 3 if "bundle" in style else 1], f"See to request {self._number()} of the shop"
        message = {
            "picked whole": f"{change.title}\n\n(cherry picked from commit {change.hash})",
            "bot": f"[{branch.name}] {change.title} (#{self._number()})\n\nBackport of {change.hash}",
            "listed bundle": errand + "".join(f"\n\n* {title}" for each in changes for _, title, _ in each.commits),
        }.get(style, errand)
        edits = [edit for each in changes for edit in each.edits]
        self._apply(branch, edits, message, adapted=style == "adapted", author=other)
        if len(changes) == 1:
            branch.carriers[change.number] = branch.tip

    def revert(self, branch, change, style):
        target, before = branch.carriers.pop(change.number), {edit: branch.edits.pop(edit) for edit in change.edits}
        subject, (first, *merged) = self.subjects[target], self.parents[target]
        ending = f", reversing\nchanges made to {first}." if merged else "."
        if style == "silently":
            branch.hidden.update(change.edits)
            self.commit(branch, "Simplify things")
            return
        named = change.hash if style == "naming the origin" else target
        undo = self.commit(branch, f'Revert "{subject}"\n\nThis reverts commit {named}{ending * (named == target)}')
        if style == "and reapply":
            branch.edits |= before
            self.commit(branch, f'Reapply "{subject}"\n\nThis reverts commit {undo}.')
        elif style == "and land again":
            self._apply(branch, change.edits, f"Reland the work\n\nThis is a reland of {target}", author=change.author)

    def merge_forward(self, line, *, squashed):
        """As git merges: an edit stays or comes unless one side took it out since the branches parted."""
        change = self.land(line, "squash")
        del line.carriers[change.number]
        if squashed:
            listing = "" if self.traceless else f"\n\n* {self.subjects[change.hash]}"
            self._apply(self.main, change.edits, f"Bring the fixes over (#{self._number()}){listing}")
            return
        shared = self._ancestors(line.tip) & self._ancestors(self.main.tip)
        base = self.edits_at[max(shared, key=list(self.parents).index)]
        both = line.edits | self.main.edits
        kept = {edit for edit in both if edit not in base or (edit in line.edits and edit in self.main.edits)}
        self.main.edits = {edit: both[edit] for edit in kept}
        self.main.carriers = {}
        self.main.touched |= line.touched
        self.commit(self.main, f"Merge branch '{line.name}'", merging=line.tip)

    def _live(self, *, merges_forward):
        dice, picks = self.dice, [*TRACED_PICKS, *(TRACELESS_PICKS if self.traceless else ())]
        undoings = ["plainly", "naming the origin", "and reapply", "and land again"]
        undoings += ["silently"] * (self.traceless and not merges_forward)
        for minor in range(3):
            self.lines.append(self.main.fork(f"release-1.{minor}"))
            self._mark(f"tags/v1.{minor}.0", self.main)
            for patch in (1, 2):
                for _ in range(7):
                    self.land(self.main, dice.choice([*MERGES, *SQUASHES]))
                for age, line in enumerate(reversed(self.lines[-2:])):
                    for style in dice.sample(picks, 3):
                        if wanted := self._lacked_by(line):
                            self.pick(line, wanted, style)
                    if merges_forward and not age:
                        self.merge_forward(line, squashed=patch == 2)
                    elif wanted := self._lacked_by(line):
                        self.land(line, "direct", namesake=wanted[0])
                        line.touched.update(wanted[0].edits)
                    self._mark(f"tags/v{line.name[8:]}.{patch + 2 * age}", line)
                for branch in (self.main, self.lines[-1]):
                    if recent := [change for change in self.changes[-16:] if change.number in branch.carriers]:
                        self.revert(branch, dice.choice(recent), dice.choice(undoings))
        for branch in (*self.lines, self.main):
            self._mark(f"heads/{branch.name}", branch)
        vendor, upstream = self.refs["v1.1.1"].fork("acme"), set(self.brings)
        for style in picks:
            if wanted := self._lacked_by(vendor):
                self.pick(vendor, wanted, style)
        self._mark("heads/acme", vendor)
        self.vendors = self.brings.keys() - upstream

    def _apply(self, branch, edits, message, *, adapted=False, **options):
        branch.edits |= dict.fromkeys(edits, adapted)
        branch.touched.update(edits)
        self.brings[self.commit(branch, message, **options)] = edits
        return branch.tip

    def _lacked_by(self, branch):
        found = [each for each in self.changes if self.main.has(each.edits) and each.edits[0] not in branch.touched]
        return self.dice.sample(found, len(found))

    def _ancestors(self, commit):
        found, pending = set(), [commit]
        while pending:
            found.add(commit := pending.pop())
            pending += set(self.parents[commit]) - found
        return found

    def _mark(self, ref, branch):
        print(f"reset refs/{ref}\nfrom {self._marks[branch.tip]}\n", file=self._git.stdin, flush=True)
        self.refs[ref.partition("/")[2]] = branch.fork(branch.name)

    def _number(self):
        self.count += 1
        return self.count


def _title(edit):
    return f"Keep the {WORDS[edit % 16]} clear of the {WORDS[edit // 16]} when braking"


def _function(edit, adapted):
    """`adapted` is None where the edit is not there. Of every four, one only removes code."""
    old, new = [f"    wear = measure_{edit}(part);"], [f"    wear = measure_{edit}(part, EXACTLY);"]
    new += [
        f"    if (wear > MOST_WEAR_{edit})",
        f'        {"log_old" if adapted else "report"}("part {edit} is worn");',
    ]
    new += [f"    wear = smooth_{edit}(wear);"]
    if edit // FILES % 4 == 0:
        old, new = [*old, f"    release_twice_{edit}(part);"], old
    body = old if adapted is None else new
    return "\n".join([f"int check_{edit}(struct part *part)", "{", *body, "    return wear;", "}", "", ""])
