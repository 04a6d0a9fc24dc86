"""Makes a record out of an entry, its parsed message and its result."""

from collections.abc import Collection
from datetime import UTC, datetime
from itertools import chain, compress
from typing import NamedTuple

from ..conventions.advisories import advisories_in
from ..conventions.forges import DEFAULT_FORGE, FORGES, MIRRORED_PROJECT
from ..conventions.kinds import read_prefix
from ..conventions.versions import version
from ..model.record import BACKPORT_PRECEDENCE, Entry, Json, Record, number_for, record_id
from ..model.written import Written
from ..parse.message import Message, parse
from ..parse.message.labels import Labels
from ..parse.message.note import clean_note, requires_action
from ..parse.message.references import References
from .links import Links
from .mirrors import Provenance
from .owners import Owners
from .results import Result
from .rows import added_entries, own_fragments
from .shipping import Shipping
from .structure import Structure

_LONGEST_NOTE_TITLE = 120


def read_message(entry: Entry) -> Message:
    """A published note is no commit message: its fields come ready-made."""
    if entry.published is None:
        return parse(entry.message)
    note = _published_note({**entry.published, "text": entry.message})
    title = _title_of(note or f"Pull request #{entry.published['pr']}, published with no note")
    return Message(
        title=title,
        untitled=False,
        banner=None,
        body=entry.message.strip() if "withheld" in entry.published else "",
        note=None,
        action_required=False,
        upstream=None,
        pull=None,
        labels=Labels(),
        references=References(),
    )


def _title_of(note: str) -> str:
    title = note.partition("\n")[0]
    return title if len(title) <= _LONGEST_NOTE_TITLE else title[:_LONGEST_NOTE_TITLE].rsplit(" ", 1)[0] + "…"


def _published_note(published: Json) -> str | None:
    return clean_note(published["text"].replace("\r\n", "\n")) if published and "withheld" not in published else None


class _Description(NamedTuple):
    """What people wrote about a change, wherever they wrote it."""

    note: str | None
    note_from: str | None
    requires_action: bool
    kinds: tuple[str, ...]
    areas: tuple[str, ...]


def _entries(entry: Entry, result: Result) -> list[Written]:
    """What it added itself counts until the changelog has that entry in a later wording."""
    listed = [each for each in result.entries if not each.is_report]
    return listed or [each for each in added_entries(entry) if number_for(each.opening) in result.added]


def _of_the_newest_release(entries: list[Written]) -> list[Written]:
    """Several releases may tell of one change. The newest says it best, and one file is enough."""
    if not entries:
        return []
    newest = max((version(each.version) for each in entries), key=lambda each: (not each.unnumbered, each))
    told = [each for each in entries if version(each.version) == newest]
    return [each for each in told if each.path == told[0].path]


def _describe(entry: Entry, message: Message, title: str, published: Json, entries: list[Written]) -> _Description:
    written = own_fragments(entry) or _of_the_newest_release(entries)
    prefix, published_note = read_prefix(title), _published_note(published)
    # The release team edits published notes, so they win over the message's.
    if published_note:
        note, note_from = published_note, published["source"]
    elif message.note:
        note, note_from = message.note, "message"
    else:
        note, note_from = "\n\n".join(each.text for each in written), written[0].path if written else None
    signs = (
        prefix.is_breaking,
        message.action_required,
        published.get("action_required"),
        requires_action(published_note),
    )
    kinds = [each.kind for each in written if each.kind]
    if message.references.is_private_fix:
        kinds.append("security")
    return _Description(
        note or None,
        note_from,
        any(signs) or any(each.requires_action for each in written),
        _each(message.labels.kinds, published.get("kinds", ()), kinds, prefix.kinds),
        _each(message.labels.areas, published.get("areas", ()), prefix.areas, *(each.areas for each in written)),
    )


def _flags(
    entry: Entry, message: Message, result: Result, *, requires_action: bool, is_security: bool
) -> tuple[str, ...]:
    links = result.links
    flags = {
        "merge": _is_merge(entry, message),
        "revert": message.references.is_revert or links.undoes,
        "reverted": links.reverted,
        "backport": links.backport,
        "backported": links.backported,
        "action-required": requires_action,
        "security": links.security or is_security,
        "follow-up": links.follows,
        "topic-branch": result.is_on_a_topic_branch,
    }
    return tuple(compress(flags, flags.values()))


def _is_merge(entry: Entry, message: Message) -> bool:
    """A log may give no parents, so the message counts too."""
    if len(entry.parents) > 1 or message.banner:
        return True
    pull = message.pull
    return bool(pull and pull.merge and (pull.number or not entry.parents))


def _closed_issues(message: Message, forge: str, pr: int) -> tuple[str, ...]:
    closings = message.closings
    issues = closings.listed if FORGES[forge].closes_lists else closings.issues
    own_number = f"#{pr}" if message.references.closing_line == pr else None
    return (*(issue for issue in issues if issue != own_number), *closings.bugs)


def _each(*lists: Collection[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain(*lists))) if any(lists) else ()


def _reports(result: Result) -> list[Written]:
    """Those of advisory databases are kept with a change's entries, but do not describe it."""
    return [each for each in result.entries if each.is_report]


def _published(source: str, entry: Entry, result: Result) -> Json:
    """The entry is a published note itself, or another source may have one for it."""
    if entry.published:
        return {**entry.published, "text": entry.message, "source": source}
    return result.published or {}


def _project(entry: Entry, result: Result) -> str | None:
    if entry.published:
        project: str | None = entry.published["project"]
        return project
    return MIRRORED_PROJECT if result.provenance.is_mirrored else result.project


def _branch(message: Message, title: str) -> str | None:
    """A plain merge has its first commit's title, and is still found by the name of its branch."""
    if message.pull:
        return message.pull.branch
    return message.title if message.title != title else None


def _person(result: Result, handle: str | None, project: str | None) -> str | None:
    if result.person:
        return result.person
    is_organisation = f"/{handle}/".lower() in (project or "").lower()
    return None if is_organisation else handle


def _precedence(result: Result) -> int:
    """The lowest leads its change: an original before a backport, then by provenance, a merge before its commits."""
    precedence = 2 * result.provenance
    if result.merged_by:
        precedence += 1
    if result.links.backport:
        precedence += BACKPORT_PRECEDENCE
    return precedence


def assemble(source: str, entry: Entry, message: Message, result: Result, owners: Owners) -> Record:
    pull, labels = message.pull, message.labels
    links, shipping = result.links, result.shipping
    published = _published(source, entry, result)
    entries = _entries(entry, result)
    description = _describe(entry, message, result.title, published, entries)
    entries += _reports(result)
    noted = advisories_in(description.note) if description.note else ()
    advisories = _each(message.references.advisories, noted, *(each.advisories for each in entries))
    published_sigs = _each(published.get("sigs", ()), *(each.sigs for each in entries))
    forge = DEFAULT_FORGE if result.provenance.is_mirrored else result.forge
    project = _project(entry, result)
    handle = pull.handle if pull and pull.handle else published.get("author")
    return Record(
        entry=entry,
        source=source,
        upstream=published["commit"] if entry.published else message.upstream,
        title=result.title,
        body=message.body,
        branch=_branch(message, result.title),
        handle=handle,
        person=_person(result, handle, project),
        release_note=description.note,
        note_from=description.note_from,
        declines_note=not description.note and (message.declines_note or "withheld" in published),
        action_required=description.requires_action,
        sigs=_each(labels.sigs, published_sigs),
        published_sigs=tuple(sig for sig in published_sigs if sig not in labels.sigs),
        inferred_sigs=owners.sigs(entry.paths),
        kinds=description.kinds,
        areas=description.areas,
        fixes=_each(_closed_issues(message, forge, result.pr), result.issues),
        launchpad_bugs=message.closings.bugs,
        proper_author=result.proper_author,
        co_authors=result.co_authors,
        co_author_aliases=tuple(each for each in message.co_authors if each not in result.co_authors),
        pr=result.pr or published.get("pr"),
        cherry_pick_of=links.cherry_pick_of,
        first_release=shipping.first_release,
        first_stable=shipping.first_stable,
        first_releases=shipping.firsts,
        shipped_in=shipping.shipped_in,
        other_names=shipping.other_names,
        packages=result.packages,
        flags=_flags(entry, message, result, requires_action=description.requires_action, is_security=bool(advisories)),
        forge=result.project,
        forge_kind=forge,
        project=project,
        message_fingerprint=message.message_fingerprint(entry.occurrence),
        change=result.change,
        precedence=_precedence(result),
        depth=result.depth,
        merged_by=result.merged_by,
        picks=links.picks,
        evidence=links.evidence,
        partly_picks=links.partly_picks,
        does_more=links.does_more,
        same_as=links.same_as,
        undoes=links.undoes,
        redoes=links.redoes,
        corrected_by=links.corrected_by,
        follows=links.follows,
        is_followed=links.followed,
        advisories=advisories,
        earliest_tags=shipping.earliest_tags,
        commit_titles=result.commit_titles,
        commit_count=result.commit_count,
        entries=list(map(tuple, entries)),
    )


def loose_record(source: str, entry: Written, structure: Structure) -> Record:
    """Makes one for an entry that belongs to no change. It has its release's date, and that commit as its parent."""
    tag = entry.release
    rows = [structure.releases.tags[tag]] if tag else []
    date = next((datetime.fromtimestamp(structure.table.dates[row], UTC).isoformat() for row in rows), None)
    releases, stable = [tag] if tag else [], [tag] if tag and version(tag).stable else []
    result = Result(
        entry_checksum=0,
        project=structure.project,
        forge=structure.forge,
        title=_title_of(entry.text),
        person="",
        proper_author=(),
        co_authors=(),
        pr=0,
        provenance=Provenance.PUBLISHED,
        merged_by=None,
        depth=0,
        packages=(),
        commit_titles=(),
        commit_count=0,
        change=record_id(source, entry.key),
        shipping=Shipping((), tag, next(iter(stable), None), tuple(releases), tuple(stable), {}),
        links=Links(),
        is_on_a_topic_branch=False,
        published=None,
        entries_checksum=0,
        added=(),
        issues=(),
        entries=[entry],
    )
    return assemble(
        source,
        Entry(entry.key, entry.text, [structure.table.keys[row] for row in rows], date=date),
        parse(""),
        result,
        Owners({}),
    )
