"""The files that nobody writes by hand, whose changed lines would drown the rest."""

import re

_KINDS = {
    "vendored": r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|Godeps)/",
    "lock file": r"(?:^|/)(?:[^/]+\.lock|(?:package|pnpm|npm)-(?:lock|shrinkwrap)\.(?:json|yaml)|go\.(?:work\.)?sum"
    r"|packages\.lock\.json|gradle\.lockfile|Package\.resolved|\.terraform\.lock\.hcl)$",
    "generated": r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.pb(?:\.gw)?\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?"
    r"|\.designer\.cs|[._]generated\.\w+)$|(?:^|/)(?:zz_generated[^/]*$|__generated__/)",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
# GitHub's and GitLab's names in .gitattributes. Unsetting one brings a file back.
ATTRIBUTES = {"linguist-vendored": "vendored", "linguist-generated": "generated", "gitlab-generated": "generated"}


def kind_by_name(path: str) -> str | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(path)), None)
