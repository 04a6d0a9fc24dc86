"""Which of the project's files a frame is in, if any."""

import shutil

import pytest

from indexer import Index
from indexer.conventions.installed import LAYOUTS, installed_at

from ...support import Repo

SCRIPT = "function moor(link) {\n  link.on('data', () => {\n    berth.take();\n  });\n}\nberth.check();\n"
MODULE = "def moor():\n    berth.take()\n"
FILES = {
    "package.json": '{"name": "@harbour/boat"}',
    "lib/index.js": SCRIPT,
    "packages/ropes/package.json": '{"name": "ropes", "version": "1.0.0"}',
    "packages/ropes/lib/index.js": SCRIPT,
    "packages/oars/package.json": '{"name": "oars", "version": "0.3.0"}',
    "packages/oars/lib/index.js": SCRIPT,
    "Cargo.toml": '[[bin]]\nname = "tides"\n\n[package]\nedition = "2021"\nname = "boat"\n',
    "src/lib.rs": "pub fn moor() {\n    berth.take();\n}\n",
    "go.mod": "module boats.example.org/Boat/v2\n",
    "server.go": "func moor() {\n\tberth.Take()\n}\n",
    "boat.gemspec": "spec.name = 'boat'\n",
    "lib/dock.rb": "def moor\n  berth.take\nend\n",
    "src/winch.js": SCRIPT,
    "queue.py": MODULE,
    "launch.py": "def moor():\n    return lambda: berth.take()\n\n\nif __name__ == '__main__':\n    moor().take()\n",
    "src/boat/__init__.py": "",
    "src/boat/util/dock.py": MODULE,
    "old tools/the winch.py": MODULE,
    "src/main/java/org/boat/util/Dock.java": "void moor() {\n    berth.take();\n}\n",
    "src/dock.hh": "struct Dock {\n  int moor() {\n    return take();\n  }\n  int leave() {\n    return 0;\n  }\n};\n",
}
FRAMES = {
    "js": "at moor ({}:3:5)",
    "rs": "thread 'main' panicked at {}:2:5:",
    "go": "a.org/b.moor()\n\t{}:2 +0x1d",
    "rb": "{}:2:in `moor'",
    "py": "{}:2: in moor",
}
CRATES = "/home/ada/.cargo/registry/src/index.crates.io-1949cf8c"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("placing") / "ferry")
    repo.commit("Start", FILES)
    repo.tag("v1.0.0")
    repo.commit("Ask first", {path: text.replace("take()", "ask()") for path, text in FILES.items()})
    repo.commit(
        "Add a guard", {"lib/index.js": SCRIPT.replace("take()", "ask()").replace("berth.c", "guard();\nberth.c")}
    )
    repo.tag("v1.1.0")
    return repo


@pytest.fixture(scope="module")
def placing(project, new_location):
    index = Index(new_location())
    index.add(project.path)
    return index


def frame_at(path):
    return FRAMES[path.rpartition(".")[2]].format(path)


def paths(index, text, version="v1.0.0"):
    return [frame["path"] for frame in index.search(text, version=version)["frames"]]


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_example_of_each_layout(name):
    layout = LAYOUTS[name]
    found = installed_at(layout.example)
    assert found.layout == layout and found.version == ("1.2.0" if "<version>" in layout.pattern else None)
    assert found.package in ("tides", "example.org/tides", "example.org/tides/v2", "net")


@pytest.mark.parametrize(
    ("printed", "own"),
    [
        ("/app/node_modules/@harbour/boat/lib/index.js", "lib/index.js"),
        ("/app/node_modules/tides/node_modules/ropes/lib/index.js", "packages/ropes/lib/index.js"),
        ("/app/node_modules/ropes/node_modules/tides/lib/index.js", None),
        ("/app/node_modules/@other/boat/lib/index.js", None),
        (f"{CRATES}/boat-7.0.0/src/lib.rs", "src/lib.rs"),
        (f"{CRATES}/tides-1.0.0/src/lib.rs", None),
        (f"/rustc/{'0' * 40}/library/core/src/lib.rs", None),
        ("/go/pkg/mod/boats.example.org/!boat/v2@v2.0.0/server.go", "server.go"),
        ("/go/pkg/mod/other.example.org/ferry@v1.0.0/server.go", None),
        ("/app/vendor/boats.example.org/Boat/v2/server.go", "server.go"),
        ("/app/vendor/other.example.org/tides/server.go", None),
        ("/usr/local/go/src/net/http/server.go", None),
        ("/var/lib/gems/3.1.0/gems/boat-7.0.0/lib/dock.rb", "lib/dock.rb"),
        ("/var/lib/gems/3.1.0/gems/tides-1.0.0/lib/dock.rb", None),
        ("/venv/lib/python3.12/site-packages/boat/util/dock.py", "src/boat/util/dock.py"),
        ("/venv/lib/python3.12/site-packages/tides/util/dock.py", None),
        ("/venv/lib/python3.12/site-packages/util/dock.py", None),
        ("/usr/lib/python3.12/queue.py", None),
        ("/srv/My App/old tools/the winch.py", "old tools/the winch.py"),
    ],
)
def test_only_the_projects_own_package_is_placed(placing, printed, own):
    assert paths(placing, frame_at(printed)) == ([own] if own else [])
    if not printed.endswith(".rs"):  # a panic names no function
        assert paths(placing, frame_at(printed), None) == ([own] if own else [])


def test_a_class_of_another_package_is_not_placed(placing):
    assert paths(placing, "at org.boat.util.Dock.moor(Dock.java:2)") == ["src/main/java/org/boat/util/Dock.java"]
    assert paths(placing, "at org.tides.util.Dock.moor(Dock.java:2)") == []


def test_without_the_repository_its_name_decides(project, local_index, tmp_path):
    local_index.add(shutil.copytree(project.path, tmp_path / "ferry"))
    shutil.rmtree(tmp_path / "ferry")
    assert paths(local_index, frame_at("/gems/ferry-1.0.0/lib/dock.rb"), None) == ["lib/dock.rb"]
    assert paths(local_index, frame_at("/gems/tides-1.0.0/lib/dock.rb"), None) == []


@pytest.mark.parametrize(
    ("text", "version"),
    [
        (frame_at(f"{CRATES}/boat-1.0.0/src/lib.rs"), "v1.0.0"),
        (frame_at(f"{CRATES}/tides-1.1.0/src/lib.rs") + frame_at(f" {CRATES}/boat-1.0.0/src/lib.rs"), "v1.0.0"),
        (frame_at("/app/node_modules/.pnpm/ropes@1.0.0/node_modules/ropes/lib/index.js"), "v1.0.0"),
        (frame_at("/app/node_modules/.pnpm/oars@1.0.0/node_modules/oars/lib/index.js"), None),
        ("at org.boat.util.Dock.moor(Dock.java:2) ~[ferry-1.0.0.jar:1.0.0]", "v1.0.0"),
        ("at org.boat.util.Dock.moor(Dock.java:2) ~[shop-1.0.0.jar:1.0.0]", None),
    ],
)
def test_the_path_may_tell_the_version(placing, text, version):
    results = placing.search(text)
    (frame,) = results["frames"]
    assert (frame["version"], frame["later"][0]["title"]) == (version, "Ask first")
    assert bool(results["warnings"]) == (version is None)


def test_a_given_version_outranks_the_paths(placing):
    results = placing.search(frame_at(f"{CRATES}/boat-1.0.0/src/lib.rs"), version="1.1.0")
    assert results["frames"][0]["version"] == "v1.1.0"
    assert results["warnings"] == ["The paths in this trace are those of v1.0.0, not of v1.1.0."]


@pytest.mark.parametrize(
    ("text", "function", "later"),
    [
        ("at Timeout._onTimeout (/app/lib/index.js:3:5)", "moor", "Ask first"),
        ("at Object.<anonymous> (/app/lib/index.js:6:1)", None, "Add a guard"),
        ('File "/srv/ferry/launch.py", line 2, in <lambda>', "moor", "Ask first"),
        ('File "/srv/ferry/launch.py", line 6, in <module>', None, "Ask first"),
        ("#0 0x1 in Dock::moor() /build/ferry/src/dock.hh:3", "moor", "Ask first"),
        ("#0 0x1 in Dock_Test::TestBody() /build/ferry/src/dock.hh:3", None, "Ask first"),
    ],
)
def test_the_line_decides_where_the_name_cannot(placing, text, function, later):
    results = placing.search(text, version="v1.0.0")
    (frame,) = results["frames"]
    assert (frame["function"], frame["later"][0]["title"], results["warnings"]) == (function, later, [])
    assert frame["later"][0]["touches_line"]


@pytest.mark.parametrize("text", ["at Shop.pay (/srv/shop/lib/index.js:6:1)", "/srv/shop/queue.py:2: in pay"])
def test_a_name_that_we_lack_in_a_path_that_anybody_has_is_not_ours(placing, text):
    assert paths(placing, text) == []


@pytest.mark.parametrize("text", ["/srv/boat/util/dock.py:2: in pay", "#0 0x1 in Dock::leave() src/dock.hh:3"])
def test_another_function_at_that_line_questions_the_version(placing, text):
    assert "Is that the right version?" in placing.search(text, version="v1.0.0")["warnings"][0]


def test_a_frame_with_no_name_asks_for_the_version(placing):
    results = placing.search(frame_at("src/lib.rs"))
    assert results["frames"] == [] and "Give the version" in results["warnings"][0]


def test_with_no_manifest_a_package_is_known_by_its_main_file(repo, local_index):
    repo.commit("Start", {"lib/quay.js": SCRIPT, "lib/index.js": SCRIPT})
    repo.tag("v1.0.0")
    local_index.add(repo.path)
    assert paths(local_index, frame_at("/app/node_modules/quay/lib/quay.js")) == ["lib/quay.js"]
    assert paths(local_index, frame_at("/app/node_modules/tides/lib/index.js")) == []


def test_a_directive_at_the_margin_does_not_end_a_function(repo, local_index):
    repo.commit("Start", {"dock.c": "int moor(void) {\n  if (wet) {\n}\n#ifdef ROPES\n  tie();\n#endif\n}\n"})
    repo.tag("v1.0.0")
    local_index.add(repo.path)
    assert local_index.search("#0 moor () at dock.c:5", version="v1.0.0")["frames"][0]["text"] == "tie();"


def test_the_program_that_uses_the_package_is_not_the_package(placing):
    of_program = "at Object.<anonymous> (/srv/shop/lib/index.js:6:1)"
    assert len(paths(placing, of_program)) == 1
    whole = f"{frame_at('/srv/shop/node_modules/ropes/lib/index.js')}\n{of_program}"
    assert paths(placing, whole) == ["packages/ropes/lib/index.js"]


@pytest.mark.parametrize(("folder", "found"), [("src", ["src/winch.js"]), ("dist", [])])
def test_a_line_of_a_built_script_is_no_line_of_its_source(placing, folder, found):
    assert paths(placing, f"at /app/node_modules/@harbour/boat/{folder}/winch.js:3:5") == found
