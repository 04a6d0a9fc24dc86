"""Says whether the copies of a project below a folder have a change. There is no history, so the code alone decides."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..contents.comparison import Edit, compare
from ..contents.moved import Namesakes, best_fit, resemblance, shared_steps
from ..contents.text import Code
from ..errors import QueryError, SourceError
from ..lookup.references import cleaned
from ..lookup.relatives import follow_ups
from ..model.record import Record
from ..store.cached import every_name, presences_of
from ..store.protocol import Snapshot
from ..types import CodeState, ComparedFile, ProjectCopy, Verdict
from .by_code import PLAINLY, forms
from .by_history import needed_parts
from .files import Files, Look
from .folders import Folder
from .in_ref import verdict
from .precedence import Standing, decide
from .subject import Subject, find_subject
from .version import Version

_Copy = dict[str, tuple[str, Code]]  # by the project's path: the file that stands for it, and its code
_WORST_FIRST: tuple[CodeState, ...] = ("as-before", "changed", "holds")


def has_in_folder(snapshot: Snapshot, reference: str, folder: str) -> Verdict:
    reference = cleaned(reference)
    subject = find_subject(snapshot, reference, every_name(snapshot))
    source = subject.parts[0].source
    answer = FolderVersion(snapshot, source, folder).verdict(subject, reference)
    if answer["state"] == "unknown":
        raise QueryError(why_undecided(answer))
    return answer


def why_undecided(answer: Verdict) -> str:
    if not answer["copies"]:
        return answer["warnings"][-1]
    worst = min(answer["copies"], key=_rank)
    files = "".join(
        f"\n  {file['found_at'] or file['path'] + ' (not there)'}: {file['found']} of {file['of']} new lines"
        for file in worst["compared"][:10]
    )
    return f"Cannot tell. The code in {worst['folder']} is neither as before the change nor as after it.{files}"


def explained(answer: Verdict) -> Verdict:
    """Adds a warning where the code cannot tell."""
    if answer["code"] != "changed":
        return answer
    return answer | {"warnings": [*answer["warnings"], why_undecided(answer).partition("\n")[0]]}


def _marks(files: list[ComparedFile]) -> list[object]:
    return [(file["path"], file["found"], [line["found"] for line in file["lines"]]) for file in files]


def _rank(copy: ProjectCopy) -> int:
    return _WORST_FIRST.index(copy["code"])


def _standing(code: CodeState | None) -> Standing:
    return decide([PLAINLY[code]] if code else [])._replace(reason="code")


def _verdict(
    reference: str,
    folder: str,
    change: Record,
    looks: Mapping[str, Look],
    lacking: Sequence[Record],
    warnings: list[str],
) -> Verdict:
    copies: list[ProjectCopy] = [
        {
            "folder": os.path.join(folder, root).rstrip("/") or "/",
            "code": look.finding.state,
            "compared": look.to_json(),
        }
        for root, look in sorted(looks.items())
    ]
    worst = min(copies, key=_rank, default=None)
    return {
        "ref": reference,
        "version": folder,
        "is_branch": False,
        "since": None,
        "warnings": warnings,
        "change": change.to_link(),
        **_standing(worst["code"] if worst else None).to_json(),
        "code": worst["code"] if worst else None,
        "compared": worst["compared"] if worst else [],
        "copies": copies,
        "via": None,
        "named_by_tag": None,
        "said_fixed_in": None,
        "reverted_by": None,
        "upgrade": None,
        "upgrade_via": None,
        "shipped_in": list(change.shipped_in),
        "lines_without": [],
        "branches": [],
        "lacks_follow_ups": [each.to_link() for each in lacking],
    }


def _outlasts(files: Files, part: Record, last: Record) -> bool:
    """A later part of a fix may rewrite an earlier one."""
    edits = files.edits(part)
    return bool(edits) and (part is last or files.look(edits, last.entry.key).finding.state == "holds")


class FolderVersion:
    """As `Version`, for a folder. Its only witness is the files."""

    def __init__(self, snapshot: Snapshot, source: str, folder: str) -> None:
        self._snapshot, self._source, self._name = snapshot, source, folder
        self._files, self.folder = Files(snapshot, source), Folder(Path(folder))

    def standing(self, subject: Subject) -> Standing:
        return _standing(self.verdict(subject, "")["code"])

    def verdict(self, subject: Subject, reference: str) -> Verdict:
        """Its `code` is null where there is nothing to compare, and the last warning then says why."""
        files, source = self._files, self._source
        every = needed_parts(presences_of(self._snapshot, source), subject.parts)
        files.warnings.clear()
        try:
            parts = [part for part in every if subject.has_commits and _outlasts(files, part, every[-1])]
            looks, lacking = self.looks(parts), self._lacking_follow_ups(parts)
        except SourceError:
            remedy = "Index a full clone, or its URL."
            raise QueryError(f"The file contents of {source} are not at hand to compare with. {remedy}") from None
        warnings = [*subject.warnings, *files.warnings]
        if not subject.has_commits:
            warnings.append(f"No commit is known to fix {reference}, so there is no code to compare.")
        elif not parts:
            warnings.append(f"{reference} changes no code that could be compared: only tests, documents or comments.")
        elif not looks:
            warnings.append(
                f"No copy of {source} was found in {self._name}: it has no file like those that the change edits."
            )
        return _verdict(reference, self._name, (parts or every)[-1], looks, lacking, warnings)

    def verdict_beside(self, release: Version, subject: Subject, reference: str) -> Verdict:
        """Code that was rewritten since a fix tells nothing itself, but the release that the files are from does."""
        answer = self.verdict(subject, reference)
        there = verdict(release, subject, reference, release.ref)
        answer |= {"upgrade": there["upgrade"], "shipped_in": there["shipped_in"], "branches": there["branches"]}
        if answer["state"] != "unknown":
            return answer
        # A vendor may have patched what the release lacks, so only the release's yes carries over.
        if there["has"] and all(_marks(copy["compared"]) == _marks(there["compared"]) for copy in answer["copies"]):
            standing = Standing(there["state"], there["reason"], tuple(there["evidence"]), there["conflict"])
            return {**answer, **standing.to_json(), "warnings": there["warnings"]}
        answer = explained(answer)
        if there["has"]:
            return answer
        return answer | {"warnings": [*answer["warnings"], f"{release.ref} lacks the fix."]}

    def _lacking_follow_ups(self, parts: Sequence[Record]) -> list[Record]:
        mends = (each for each in follow_ups(self._snapshot, parts) if "reverted" not in each.flags)
        looks = ((each, self.of(each).values()) for each in mends if self._files.edits(each))
        return [each for each, found in looks if any(look.finding.state == "as-before" for look in found)]

    def looks(self, parts: Sequence[Record]) -> dict[str, Look]:
        """Gives, by each copy's folder, the part that fares worst there."""
        every = [self.of(part) for part in parts]
        absent = [Look(compare(self._files.edits(part), {}), {}) for part in parts]
        return {
            root: min((looks.get(root, none) for looks, none in zip(every, absent, strict=True)), key=_badness)
            for root in set().union(*every)
        }

    def of(self, part: Record) -> dict[str, Look]:
        """Looks for it in each copy, known by its folder. A backport's form of the change will do as well."""
        found: dict[str, Look] = {}
        for form in forms(self._snapshot, part):
            edits = self._files.edits(form)
            for root, copy in self._copies(edits, set(self._files.paths(form.entry.key))).items():
                finding = compare(edits, {path: code for path, (_, code) in copy.items()})
                if finding.state == "holds" and self._files.is_cut(form):  # the rest of it may be missing
                    finding = finding._replace(state="changed")
                if root not in found or (found[root].finding.state == "changed" and finding.state != "changed"):
                    found[root] = Look(finding, {path: at for path, (at, _) in copy.items()})
            if found and all(look.finding.state != "changed" for look in found.values()):
                break
        return found

    def _copies(self, edits: Sequence[Edit], own_paths: Collection[str]) -> dict[str, _Copy]:
        """A copy's folder is what is left of a file's path without the steps that it shares with the project's."""
        by_path = {edit.path: edit for edit in edits}
        namesakes = Namesakes(by_path)
        copies: dict[str, _Copy] = {}
        for path, data in self.folder.files_named(namesakes.by_name):
            code, candidates = Code(path, data or b""), namesakes.nearest(path)
            # A file that is too large to read may be a copy, so it must not be passed over.
            original = candidates[0] if data is None else _original(code, candidates, by_path)
            if original is None:
                continue
            steps = shared_steps(path, original)
            if not _is_another_file(path, steps, own_paths):
                root = "/".join(path.split("/")[:-steps])
                copies.setdefault(root, {})[original] = (path, code)
        return copies


def _original(code: Code, candidates: Sequence[str], edits: Mapping[str, Edit]) -> str | None:
    return best_fit(candidates, lambda path: resemblance(edits[path], code))


def _is_another_file(path: str, steps: int, own_paths: Collection[str]) -> bool:
    """Whether more of its path is that of some other file of the project."""
    parts = path.split("/")
    return any("/".join(parts[start:]) in own_paths for start in range(len(parts) - steps))


def _badness(look: Look) -> int:
    return _WORST_FIRST.index(look.finding.state)
