"""Fixtures that every test may use. Nothing here reads the developer's git configuration or key."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from indexer import Index

from .store.opensearch.server import Server
from .support import EXAMPLE_LOG, Command, Repo, build_story

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if {"cluster", "browser"} & set(item.fixturenames) or parameters.get("new_location") == "opensearch":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("state")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("COMMITDEX_INDEX", "COMMITDEX_SERVER", "NO_COLOR", "COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        patch.setenv("XDG_STATE_HOME", str(home))
        patch.setenv("XDG_CACHE_HOME", str(home))
        for name in ("GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME"):
            patch.delenv(name, raising=False)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("HOME", str(home))  # git 2.31 knows no GIT_CONFIG_GLOBAL
        yield


@pytest.fixture(scope="session", params=["whoosh", "opensearch"])
def new_location(request, tmp_path_factory):
    """Makes the location of an empty index. A test that uses it runs against each engine."""
    if request.param == "opensearch":
        return request.getfixturevalue("cluster").new_location
    return lambda: str(tmp_path_factory.mktemp("index"))


@pytest.fixture(scope="session")
def cluster():
    """The real server that $COMMITDEX_TEST_CLUSTER names. The indexes that tests make on it are deleted at the end."""
    url = os.environ.get("COMMITDEX_TEST_CLUSTER")
    if not url:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs an OpenSearch server: export COMMITDEX_TEST_CLUSTER=$(.ci/opensearch start)")
    server = Server(url)
    yield server
    server.delete_indexes()


@pytest.fixture
def index(new_location):
    return Index(new_location())


@pytest.fixture
def local_index(tmp_path):
    return Index(tmp_path / "index")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "harbour")


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path / "index", cwd=tmp_path)


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """A repository with releases, backports and reverts. Read it, never change it."""
    return build_story(tmp_path_factory.mktemp("story") / "harbour")


@pytest.fixture(scope="session")
def story_index(story, new_location):
    index = Index(new_location())
    index.add(story.path)
    return index


@pytest.fixture
def folder(command, story):
    """The index that `command` works on, holding the story and the example log."""
    index = Index(command.index)
    index.add(story.path)
    index.add(EXAMPLE_LOG)
    assert len(list(Path(command.index).glob("*.seg"))) == 1  # tests damage "the" segment
    return Path(command.index)


@pytest.fixture
def start(command):
    """Starts the command, and kills it after the test if it still runs."""
    started = []

    def start(*arguments, **options):
        started.append(command.start(*arguments, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
