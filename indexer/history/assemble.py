"""Makes a record out of an entry, its parsed message and its lineage."""

from ..conventions.advisories import advisories_in
from ..conventions.forges import DEFAULT_FORGE, FORGES, MIRRORED_PROJECT
from ..conventions.fragments import read_fragment
from ..conventions.kinds import read_prefix
from ..message import Message, parse
from ..message.labels import Labels
from ..message.note import clean_note, requires_action
from ..message.references import References
from ..model.record import BACKPORT_PRECEDENCE, Entry, Json, Record
from .lineage import History
from .owners import Owners

_LONGEST_NOTE_TITLE = 120


def read_message(entry: Entry) -> Message:
    """A published note is no commit message: its fields come ready-made."""
    if entry.published is None:
        return parse(entry.message)
    note = _published_note({**entry.published, "text": entry.message})
    title = (note or f"Pull request #{entry.published['pr']}, published with no note").partition("\n")[0]
    if len(title) > _LONGEST_NOTE_TITLE:
        title = title[:_LONGEST_NOTE_TITLE].rsplit(" ", 1)[0] + "…"
    return Message(
        title,
        False,
        None,
        entry.message.strip() if "withheld" in entry.published else "",
        None,
        False,
        None,
        None,
        Labels(),
        References(),
    )


def _published_note(published: Json) -> str | None:
    return clean_note(published["text"].replace("\r\n", "\n")) if published and "withheld" not in published else None


def assemble(history: History, owners: Owners, entry: Entry, message: Message) -> Record:
    lineage = history.lineage(history.table.rows[entry.key])
    pull, labels, links, shipping = message.pull, message.labels, lineage.links, lineage.shipping
    forge = DEFAULT_FORGE if lineage.mirrored else history.layout.forge
    closings = message.closings
    issues = closings.listed if FORGES[forge].closes_lists else closings.issues
    own_number = f"#{lineage.pr}" if message.references.closing_line == lineage.pr else None
    own = entry.published and {**entry.published, "text": entry.message, "source": history.name}
    published: Json = own or lineage.published or {}
    # The release team edits published notes, so they win over the message's.
    published_note = _published_note(published)
    added = [(path, note) for path, text, was in entry.fragments if was != path for note in read_fragment(path, text)]
    written, prefix = [note for _, note in added], read_prefix(lineage.title)
    note = published_note or message.note or "\n\n".join(each.text for each in written) or None
    note_from = published["source"] if published_note else "message" if message.note else added[0][0] if added else None
    is_breaking = prefix.is_breaking or any(each.requires_action for each in written)
    action_required = (
        is_breaking or message.action_required or published.get("action_required") or requires_action(published_note)
    )
    advisories = tuple(dict.fromkeys([*message.references.advisories, *(advisories_in(note) if note else ())]))
    is_merge = len(entry.parents) > 1 or bool(message.banner or (pull and pull.merge))
    handle = (pull and pull.handle) or published.get("author")
    project = published["project"] if own else MIRRORED_PROJECT if lineage.mirrored else history.project
    is_organisation = f"/{handle}/".lower() in (project or "").lower()
    flags = {
        "merge": is_merge,
        "revert": message.references.is_revert or links.undoes,
        "reverted": links.reverted,
        "backport": links.backport,
        "backported": links.backported,
        "action-required": action_required,
        "security": links.security or advisories,
        "follow-up": links.follows,
    }
    return Record(
        entry=entry,
        source=history.name,
        upstream=published["commit"] if own else message.upstream,
        title=lineage.title,
        body=message.body,
        branch=pull and pull.branch,
        handle=handle,
        person=lineage.person or (None if is_organisation else handle),
        release_note=note,
        note_from=note_from,
        declines_note=not note and (message.declines_note or "withheld" in published),
        action_required=bool(action_required),
        sigs=tuple(dict.fromkeys([*labels.sigs, *published.get("sigs", ())])),
        published_sigs=tuple(sig for sig in published.get("sigs", ()) if sig not in labels.sigs),
        inferred_sigs=owners.sigs(entry.paths),
        kinds=tuple(
            dict.fromkeys(
                [
                    *labels.kinds,
                    *published.get("kinds", ()),
                    *filter(None, (each.kind for each in written)),
                    *prefix.kinds,
                ]
            )
        ),
        areas=tuple(dict.fromkeys([*labels.areas, *published.get("areas", ()), *prefix.areas])),
        fixes=(*(issue for issue in issues if issue != own_number), *closings.bugs),
        launchpad_bugs=closings.bugs,
        co_authors=message.co_authors,
        pr=lineage.pr or published.get("pr"),
        cherry_pick_of=links.cherry_pick_of,
        first_release=shipping.first_release,
        first_stable=shipping.first_stable,
        first_releases=shipping.firsts,
        shipped_in=shipping.shipped_in,
        other_names=shipping.other_names,
        packages=lineage.packages,
        flags=tuple(flag for flag, holds in flags.items() if holds),
        forge=history.project,
        forge_kind=forge,
        project=project,
        message_fingerprint=message.message_fingerprint(entry.occurrence),
        change=lineage.change,
        precedence=BACKPORT_PRECEDENCE * links.backport + 2 * lineage.provenance + bool(lineage.merged_by),
        depth=lineage.depth,
        merged_by=lineage.merged_by,
        picks=links.picks,
        evidence=links.evidence,
        partly_picks=links.partly_picks,
        same_as=links.same_as,
        undoes=links.undoes,
        redoes=links.redoes,
        follows=links.follows,
        is_followed=links.followed,
        advisories=advisories,
        earliest_tags=shipping.earliest_tags,
        commit_titles=lineage.commit_titles,
        commit_count=lineage.commit_count,
    )
