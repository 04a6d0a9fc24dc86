import pytest

from indexer import Index

from .tides import build_tides


@pytest.fixture(scope="session")
def tides(tmp_path_factory):
    return build_tides(tmp_path_factory.mktemp("tides") / "harbour")


@pytest.fixture(scope="session")
def tides_index(tides, new_location):
    index = Index(new_location())
    index.add(tides.path)
    return index
