"""What a path says of its file: whether anybody writes it by hand, and whether it is part of the product."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from .patterns import lazy_pattern

_KINDS = {
    "vendored": r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|Godeps)/",
    "lock file": r"(?:^|/)(?:[^/]+\.lock|(?:package|pnpm|npm)-(?:lock|shrinkwrap)\.(?:json|yaml)|go\.(?:work\.)?sum"
    r"|packages\.lock\.json|gradle\.lockfile|Package\.resolved|\.terraform\.lock\.hcl)$",
    "generated": r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.pb(?:\.gw)?\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?"
    r"|\.designer\.cs|[._]generated\.\w+)$|(?:^|/)(?:zz_generated[^/]*$|__generated__/)",
}
_PATTERNS = {kind: lazy_pattern(pattern) for kind, pattern in _KINDS.items()}
# GitHub's and GitLab's names in .gitattributes. Unsetting one brings a file back.
ATTRIBUTES = {"linguist-vendored": "vendored", "linguist-generated": "generated", "gitlab-generated": "generated"}


def kind_by_name(path: str) -> str | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(path)), None)


_TEST = lazy_pattern(
    r"(?:^|/)(?:(?:\w+[-_])?tests?|__tests__|testdata|testsuite|spec|e2e|fixtures)/|^testing/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|[^/]*(?:[_.](?:test|spec)|(?-i:Tests?))\.\w+)$",
    re.IGNORECASE,
)
_DOCUMENT = lazy_pattern(
    r"\.(?:md|mdx|rst|adoc|pod|[1-8])$|(?:^|/)(?:[^/]*(?:changelog|release[-_]?notes)[^/]*"
    r"|(?:news|changes|history|thanks|authors|contributors|credits|security|readme|todo|version)(?:\.txt)?)$",
    re.IGNORECASE,
)
# A folder of such a name may also be a module, and below a folder of sources it is one.
_DOCUMENT_FOLDER = lazy_pattern(
    r"^(?!(?:.*/)?(?:src|lib|app)/)(?:.*/)?(?:docs?|documentation|man|changelogs?(?:\.d)?|changes|release-?notes|releases|news(?:fragments)?)/",
    re.IGNORECASE,
)
SOURCE_ENDINGS = "c|cc|cpp|cs|go|h|hpp|java|js|jsx|kt|php|py|rb|rs|swift|ts|tsx"
_SOURCE = lazy_pattern(rf"\.(?:{SOURCE_ENDINGS})$")


_MANIFEST = lazy_pattern(
    r"(?:^|/)(?:go\.mod|package\.json|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|[^/]+\.gemspec|pyproject\.toml"
    r"|(?:deny|osv-scanner)\.toml"  # they list the flaws of dependencies that the project puts up with
    r"|setup\.(?:cfg|py)|Dockerfile|\.gitmodules|[^/]*(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in))$|^\.|^deps/"
)
_BUMP = lazy_pattern(
    r"\bbump|\(deps|\b(?:upgrade|update)[sd]? (?:(?:\S+ ){1,4}to|to(?: \S+)?) (?:v|go)?[0-9]", re.IGNORECASE
)
_VERSION_FILE = lazy_pattern(r"(?:^|/)_*version_*\.\w+$", re.IGNORECASE)
_NEW_RELEASE = lazy_pattern(
    r"(?:\[[^]]*\] |\w+: )?(?:(?:prepare|release|bump|version|notes|for|to|the) )*v?[0-9]+\.[0-9]\S*(?: release)?$",
    re.IGNORECASE,
)


def is_manifest(path: str) -> bool:
    """Whether it lists or holds dependencies."""
    return bool(_MANIFEST.search(path) or kind_by_name(path))


def is_a_bump(title: str, paths: Sequence[str]) -> bool:
    """Whether a change only takes in another version of a dependency. A patch to a copy of one is no bump."""
    product = product_files(paths)
    is_a_patch = bool(product) and all(map(_SOURCE.search, product)) and "setup.py" not in product
    return (bool(paths) and all(map(is_manifest, product)) and not is_a_patch) or bool(_BUMP.search(title))


def only_numbers_a_release(title: str, product: Sequence[str]) -> bool:
    """Whether a commit only raises the project's own version, which each line does for itself."""
    return all(map(_VERSION_FILE.search, product)) and bool(_NEW_RELEASE.match(title))


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def product_files(paths: Iterable[str]) -> list[str]:
    """Without the tests, the documents and the lock files."""
    return list(filter(is_product, paths))


@lru_cache(maxsize=1 << 16)
def is_product(path: str) -> bool:
    if is_test(path) or path.startswith(("doc/", "docs/")) or _PATTERNS["lock file"].search(path):
        return False
    return bool(_SOURCE.search(path)) or not (_DOCUMENT.search(path) or _DOCUMENT_FOLDER.search(path))
