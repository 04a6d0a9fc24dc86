"""Sphinx's roles as Markdown. reStructuredText and MyST both have them."""

import re

_NUMBERED = ("issue", "ticket", "bug", "pr", "pull", "pullreq", "gh", "gh-issue", "ghissue", "ghpull", "github")
_PREFIXES = {"cve": "CVE-", "ghsa": "GHSA-", "cwe": "CWE-", "pep": "PEP ", "rfc": "RFC ", "commit": ""}
_PEOPLE = ("user", "ghuser")
_WORDS = ("ref", "doc", "term", "abbr", "guilabel", "pypi")


def role_as_markdown(role: str, content: str) -> str:
    role = role.lower()
    title, _, target = content.removesuffix(">").rpartition("<") if content.endswith(">") else ("", "", content)
    if not title.strip():
        title, target = "", content
    if role in _NUMBERED:
        numbers = (each.strip() for each in target.split(","))
        return ", ".join(f"#{number}" if number.isdecimal() else number for number in numbers)
    if role in _PEOPLE:
        return "@" + target.lstrip("@")
    if role in _PREFIXES:
        return _PREFIXES[role] + target.partition("#")[0].removeprefix(_PREFIXES[role])
    if title and role:
        return title.strip()
    if role in _WORDS and " " in target:
        return target
    # These signs tell Sphinx where to look, and how much of the name to show.
    return code_span(re.sub(r"\A[~!.]*(?:_[a-z]+\.(?=[A-Za-z]))?", "", content) if role else content)


def code_span(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
