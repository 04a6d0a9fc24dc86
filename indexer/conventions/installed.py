"""Where package managers and runtimes keep code, so that a path in a trace tells whose it is."""

import re
from typing import NamedTuple


class Layout(NamedTuple):
    pattern: str  # with `package`, and `version` where the path has one
    example: str  # of the package `tides`, at version 1.2.0
    ecosystem: str = ""  # one whose manifests name the package
    is_import_path: bool = False  # from the package on, the path is the same as in the package's repository
    project: str = ""  # the runtime whose library it is


class Installed(NamedTuple):
    package: str
    version: str | None
    path: str  # from the package on
    layout: Layout


_VERSION = r"(?P<version>[0-9]+\.[0-9][^/]*?)"
_NAME = "(?P<package>[^/]+?)"
_NPM_NAME = "(?P<package>(?:@[^/]+/)?[^/@]+)"
_PYTHON_NAME = r"(?P<package>[^/.]+)(?:/.*)?\.pyx?$"
_GO_PATH = r"(?P<package>[\w!-]+(?:\.[\w!-]+)+(?:/[^@]*)?)"
_GO_LIBRARY = (
    "archive|bufio|bytes|compress|container|context|crypto|database|encoding|errors|flag|fmt|hash|html|image|internal"
    "|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing"
    "|text|time"
)

# The patterns are tried on a path that starts with a slash.
LAYOUTS = {
    "pnpm": Layout(
        rf".*/\.pnpm/@?[^/@]+@{_VERSION}(?:[_(][^/]*)?/node_modules/{_NPM_NAME}/",
        "node_modules/.pnpm/tides@1.2.0_ropes@3.0.0/node_modules/tides/lib/index.js",
        "npm",
    ),
    "npm": Layout(f".*/node_modules/{_NPM_NAME}/", "node_modules/ferry/node_modules/tides/lib/index.js", "npm"),
    "a CDN of npm": Layout(
        rf".*?/{_NPM_NAME}@{_VERSION}/.*\.m?js$", "https://cdn.example.org/tides@1.2.0/lib/index.js", "npm"
    ),
    "Cargo": Layout(
        rf".*/(?:registry/src/[^/]+|rust/deps)/{_NAME}-{_VERSION}/",
        ".cargo/registry/src/index.crates.io-1949cf8c/tides-1.2.0/src/lib.rs",
        "crates.io",
    ),
    "Cargo, from git": Layout(
        rf".*/git/checkouts/{_NAME}-[0-9a-f]{{16}}/", ".cargo/git/checkouts/tides-0123456789abcdef/1a2b3c4/src/lib.rs"
    ),
    "Rust's library": Layout(
        rf".*/(?:rustc/[0-9a-f]{{40}}|rustlib/src/rust)/library/{_NAME}/",
        "lib/rustlib/src/rust/library/tides/src/lib.rs",
        project="rust",
    ),
    "Go's modules": Layout(
        rf"(?:.*/pkg/mod|.*?)/{_GO_PATH}@v{_VERSION}(?:\+incompatible)?/",
        "/home/a.quill/go/pkg/mod/example.org/tides/v2@v1.2.0/table.go",
        "Go",
    ),
    "Go's vendor folder": Layout(
        rf".*/vendor/{_GO_PATH}/[^/]+\.go$", "ferry/vendor/example.org/tides/table.go", "Go", is_import_path=True
    ),
    "Go's library": Layout(
        rf"(?:.*/src)?/(?P<package>{_GO_LIBRARY})/[^.]+\.go$",
        "/opt/go/src/net/http/server.go",
        is_import_path=True,
        project="go",
    ),
    "Python's eggs": Layout(
        rf".*/[^/-]+-{_VERSION}-py[^/]+\.egg/{_PYTHON_NAME}",
        "site-packages/tides-1.2.0-py3.9.egg/tides/table.py",
        is_import_path=True,
    ),
    "Python's packages": Layout(
        f".*/(?:(?:site|dist)-packages|_vendor)/{_PYTHON_NAME}",
        "lib/python3.12/site-packages/tides/table.py",
        is_import_path=True,
    ),
    "Python's library": Layout(
        rf".*/(?:lib(?:64)?/python[0-9.]+t?|Python[0-9-]*/[Ll]ib)/{_PYTHON_NAME}",
        "/usr/lib/python3.12/tides.py",
        project="cpython",
    ),
    "RubyGems": Layout(rf".*/gems/{_NAME}-{_VERSION}/", "ruby/3.3.0/gems/tides-1.2.0/lib/table.rb", "RubyGems"),
    "Bundler, from git": Layout(
        rf".*/bundler/gems/{_NAME}-[0-9a-f]{{12}}/", "bundler/gems/tides-0123456789ab/lib/table.rb"
    ),
    "Ruby's library": Layout(
        r".*/lib/ruby/[0-9.]+/(?P<package>[^/.]+)", "/usr/lib/ruby/3.3.0/tides.rb", project="ruby"
    ),
    "a jar": Layout(rf"/{_NAME}-{_VERSION}\.jar/", "tides-1.2.0.jar/org/example/Table.java", "Maven"),
    "the system's headers": Layout(
        ".*/usr/(?:local/)?include/(?P<package>[^/.]+)", "/usr/include/tides/table.h", is_import_path=True
    ),
    "CMake": Layout(f".*/_deps/{_NAME}-src/", "build/_deps/tides-src/src/table.cc"),
    "a copy": Layout(f".*/(?:vendor|third[-_]?party)/{_NAME}(?:-{_VERSION})?/", "third_party/tides-1.2.0/src/table.c"),
}


def installed_at(path: str) -> Installed | None:
    """One package may lie within another, so the innermost counts."""
    rooted = f"/{path.lstrip('/')}"
    fitting = [(found, layout) for layout in LAYOUTS.values() if (found := re.match(layout.pattern, rooted))]
    if not fitting:
        return None
    found, layout = max(fitting, key=lambda pair: pair[0].start("package"))
    package = found["package"].replace("!", "")  # Go writes it before each capital
    return Installed(package, found.groupdict().get("version"), rooted[found.start("package") :], layout)
