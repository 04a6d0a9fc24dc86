import pytest

from indexer import Index

from ...support import EXAMPLE_LOG, Command
from .proxy import Proxy


@pytest.fixture
def name(cluster):
    return cluster.new_name()


@pytest.fixture
def direct(cluster, name):
    return Index(f"{cluster.url}/{name}")


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster.url) as running:
        yield running


@pytest.fixture
def proxied(proxy, name):
    """The same index as `direct`."""
    return Index(f"{proxy.url}/{name}")


@pytest.fixture
def proxied_command(proxied):
    return Command(proxied.location)


@pytest.fixture
def impatient(proxy, name, monkeypatch):
    """As `proxied`, but it gives up after a second."""
    with monkeypatch.context() as patch:
        patch.setenv("COMMITDEX_CLUSTER_TIMEOUT", "1")
        return Index(f"{proxy.url}/{name}")


@pytest.fixture(scope="session")
def reference(story, tmp_path_factory):
    """The story and the invented log, in Whoosh. Read it, never change it."""
    index = Index(tmp_path_factory.mktemp("reference"))
    index.add(story.path)
    index.add(EXAMPLE_LOG)
    return index
