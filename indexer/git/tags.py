"""Reads the messages of annotated tags."""

from pathlib import Path

from . import process as git


def tag_messages(folder: Path) -> dict[str, str]:
    """By the tag's short name. The message of a lightweight tag is empty."""
    shape = "--format=%(refname:strip=2)%00%(if)%(tag)%(then)%(contents)%(end)%00"
    fields = git.run(folder, "for-each-ref", shape, "refs/tags/").decode(errors="replace").split("\0")
    return {tag.strip(): text for tag, text in zip(fields[::2], fields[1::2], strict=False)}
