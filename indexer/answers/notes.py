"""Release notes for a range of tags, as data and as Markdown."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..conventions.forges import pull_url
from ..engines.protocol import Snapshot
from ..model.record import Record, number_for, record_id
from ..model.tree import And, Node, Not, Terms, all_of
from ..query.filters import Filters
from ..query.parser import readable
from ..query.plan import make_plan
from ..types import Link, Note, Notes
from .relatives import by_keys
from .search import matching

_NO_SIG = "Other"


class _Item(NamedTuple):
    """A change that the range brought."""

    carrier: Record  # the merge or commit in the range
    origin: Record | None  # what it backports; a batch of picks is an item for each
    writer: Record | None  # whose note it is
    borrowed: bool = False  # the note is the origin's

    @property
    def records(self) -> list[Record]:
        return [record for record in (self.writer, self.origin, self.carrier) if record]


def notes(snapshot: Snapshot, span: str, query: str) -> Notes:
    span = readable(span).strip()
    in_range, plan = Filters(snapshot).span(span), make_plan(snapshot, query)
    records = {record.id: record for record in matching(snapshot, in_range)}
    items = _filtered(snapshot, _items(snapshot, records), plan.match)
    # Both sides of a revert cancel out within the range. A revert of that revert is news again.
    undone_by = _undone_within(records)
    cancelling: set[str] = set()
    for record in sorted(records.values(), key=lambda record: record.depth):
        undone = {record_id(record.source, key) for key in record.undoes} & records.keys()
        if undone and cancelling.isdisjoint(undone):
            cancelling.add(record.id)
    left_out = [item for item in items if item.carrier.id in undone_by and item.carrier.id not in cancelling]
    kept = [item for item in items if item.carrier.id not in undone_by and item.carrier.id not in cancelling]
    entries = [_entry(item) for item in _once_each(kept) if item.writer]
    entries.sort(key=lambda entry: not entry["action_required"])
    pulls = {(item.carrier.project, item.carrier.pr) for item in items if item.carrier.pr}
    noted = {(item.carrier.project, item.carrier.pr) for item in items if item.carrier.pr and item.writer}
    reverted = {item.carrier.id: item.carrier for item in left_out}
    result: Notes = {
        "range": span,
        "query": readable(query),
        "notes": entries,
        "sections": sorted({entry["section"] for entry in entries}, key=lambda name: (name == _NO_SIG, name)),
        "reverted": [{**record.to_link(), "reverted_by": undone_by[key].to_link()} for key, record in reverted.items()],
        "coverage": {"commits": len(records), "prs": len(pulls), "with_note": len(noted)},
        "markdown": "",
    }
    result["markdown"] = _markdown(result)
    return result


def _items(snapshot: Snapshot, records: Mapping[str, Record]) -> list[_Item]:
    picked: dict[str, Record] = {}
    for source in {record.source for record in records.values()}:
        origins = by_keys(snapshot, source, {key for r in records.values() if r.source == source for key in r.picks})
        merges = by_keys(snapshot, source, {origin.merged_by for origin in origins})
        picked |= {origin.id: origin for origin in origins + merges}
    commits: dict[str, list[Record]] = {}
    for record in [*records.values(), *matching(snapshot, Terms("merged_by", tuple(picked)))]:
        if record.merged_by:
            commits.setdefault(record_id(record.source, record.merged_by), []).append(record)

    def writer(merge: Record) -> Record | None:
        return next((record for record in (merge, *commits.get(merge.id, ())) if record.release_note), None)

    items = []
    for record in sorted(records.values(), key=lambda record: record.precedence):
        if record.merged_by and record_id(record.source, record.merged_by) in records:
            continue
        origins = [picked[found] for key in record.picks if (found := record_id(record.source, key)) in picked]
        origins = [picked.get(record_id(found.source, found.merged_by or ""), found) for found in origins]
        own = writer(record)
        if own or not origins:
            items.append(_Item(record, origins[0] if len(origins) == 1 else None, own))
        else:
            items += [
                _Item(record, origin, writer(origin), borrowed=True) for origin in {o.id: o for o in origins}.values()
            ]
    return items


def _filtered(snapshot: Snapshot, items: list[_Item], match: Node) -> list[_Item]:
    """A backport's labels are often only on its origin: either may meet a filter, and neither an exclusion."""
    for clause in match.children if isinstance(match, And) else (match,):
        ids = Terms("id", tuple({record.id for item in items for record in item.records}))
        matches = snapshot.find(all_of(ids, clause.child if isinstance(clause, Not) else clause))
        met = {row.serial for row in matches.rows("newest")}
        wanted = not isinstance(clause, Not)
        items = [item for item in items if any(number_for(record.id) in met for record in item.records) == wanted]
    return items


def _undone_within(records: Mapping[str, Record]) -> dict[str, Record]:
    """By id, the revert that leaves a record undone at the end of the range."""
    undone_by: dict[str, Record] = {}
    # Deepest first, so that a revert's own fate is known before it counts.
    for record in sorted(records.values(), key=lambda record: -record.depth):
        if record.id not in undone_by:
            for key in record.undoes:
                undone_by.setdefault(record_id(record.source, key), record)
    return undone_by


def _once_each(items: list[_Item]) -> list[_Item]:
    """A range can hold a change with its backport, and an index can hold the change in several mirrors."""
    first: dict[tuple[str, str | None], _Item] = {}
    for item in items:
        first.setdefault(((item.origin or item.carrier).change, item.writer and item.writer.release_note), item)
    return list(first.values())


def _entry(item: _Item) -> Note:
    carrier, writer = item.carrier, item.writer
    assert writer and writer.release_note
    declared = list(dict.fromkeys(sig for record in item.records for sig in record.sigs))
    inferred = list(dict.fromkeys(sig for record in item.records for sig in record.inferred_sigs))
    origins = [item.origin.pr] if item.origin and item.origin.pr and item.borrowed else carrier.cherry_pick_of
    numbers, sigs = filter(None, [carrier.pr, *origins]), declared or inferred
    action_required = any(record.action_required for record in item.records)
    return {
        "id": carrier.id,
        "hash": carrier.hash,
        "pr": carrier.pr,
        "origins": list(origins),
        "title": (item.origin or carrier).title,
        "text": writer.release_note,
        "note_from": writer.note_from,
        "section": "Action required" if action_required else f"SIG {sigs[0]}" if sigs else _NO_SIG,
        "sigs": sigs,
        "sigs_inferred": bool(inferred) and not declared,
        "kinds": list(dict.fromkeys(kind for record in item.records for kind in record.kinds)),
        "action_required": action_required,
        "urls": {str(number): pull_url(carrier.project, number, carrier.forge_kind) for number in numbers}
        if carrier.project
        else {},
    }


def _markdown(result: Notes) -> str:
    lines = [f"# Release notes for {result['range']}", ""]
    for heading in result["sections"]:
        lines += [
            f"## {heading}",
            "",
            *(_bullet(entry) for entry in result["notes"] if entry["section"] == heading),
            "",
        ]
    if result["reverted"]:
        lines += ["## Left out: reverted within this range", ""]
        lines += [
            f"- {_literal(change['title'])} ({_link(change)}, reverted by {_link(change['reverted_by'])})"
            for change in result["reverted"]
        ]
        lines.append("")
    coverage, matching_query = result["coverage"], f" that match {_literal(result['query'])}" if result["query"] else ""
    lines.append(
        f"Coverage: {coverage['with_note']:,} of {coverage['prs']:,} merged pull requests{matching_query} had a "
        "release note. Notes that were written elsewhere are not here."
    )
    return "\n".join(lines) + "\n"


def _bullet(entry: Note) -> str:
    def link(number: int) -> str:
        return f"[#{number}]({url})" if (url := entry["urls"].get(str(number))) else f"#{number}"

    references = [link(entry["pr"]) if entry["pr"] else (entry["hash"] or "")[:10]]
    if entry["origins"]:
        references.append(f"backport of {', '.join(map(link, entry['origins']))}")
    first, *rest = re.sub(r"\A[-*] +", "", _literal(entry["text"])).split("\n")
    cited = f"({', '.join(references)})"
    # The links must not end up within a code block or a nested list.
    if any(re.match(r"\s*(?:```|[-*] )", line) for line in rest):
        return "\n".join([f"- {first} {cited}", *(f"  {line}".rstrip() for line in rest)])
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)]) + f" {cited}"


def _link(change: Link) -> str:
    name = f"#{change['pr']}" if change["pr"] else (change["hash"] or "")[:10]
    url = change["urls"]["pr"] if change["pr"] else change["urls"]["commit"]
    return f"[{name}]({url})" if url else name


def _literal(text: str) -> str:
    """Keeps `<pod-name>` from vanishing as a tag wherever the Markdown is pasted. Code stays as it is."""
    pieces = re.split(r"(```.*?```|`[^`\n]*`)", text, flags=re.DOTALL)
    return "".join(
        piece if number % 2 else re.sub(r"\\?<(?!https?://)", r"\\<", piece) for number, piece in enumerate(pieces)
    )
