"""Builds the small histories of tests/cases/histories.jsonl. Their expectations are model-labelled."""

import json
import re

from ..support import DAY, ROOT, START

CASES = [json.loads(line) for line in (ROOT / "tests/cases/histories.jsonl").read_text().splitlines()]


def with_hashes(text, hashes):
    return re.sub(r"\{(\w+)\}", lambda found: hashes.get(found[1], found[0]), text)


def build(repo, commits):
    """Gives each commit's hash by its id. A commit follows the one before it, unless it names its parents."""
    hashes, changed = {}, {}
    for day, commit in enumerate(commits):
        parents = commit.get("parents", list(hashes)[-1:])
        own = commit.get("files", {} if len(parents) > 1 else {f"{commit['id']}.txt": commit["id"]})
        changed[commit["id"]] = {path: text for parent in parents for path, text in changed[parent].items()} | own
        repo.clock = START + (commit.get("day", day) - 1) * DAY
        hashes[commit["id"]] = made = repo.commit(
            with_hashes(commit["message"], hashes),
            changed[commit["id"]],
            on=None,
            parents=[hashes[parent] for parent in parents],
            author=commit.get("author", "Ada Quill <ada@example.org>"),
        )
        for kind, names in (("tags", commit.get("tags", ())), ("heads", commit.get("branches", ()))):
            for name in names:
                repo.git("update-ref", f"refs/{kind}/{name}", made)
    if not repo.tip():
        repo.git("update-ref", "refs/heads/main", made)
    return hashes


def at(value, path):
    """`hits.*.pr` gives the pr of every hit."""
    step, _, rest = path.partition(".")
    if step == "*":
        return [at(item, rest) if rest else item for item in value]
    value = value[int(step) if step.isdigit() else step]
    return at(value, rest) if rest else value
