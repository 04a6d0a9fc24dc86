"""The engine for histories that outgrow one machine: an OpenSearch cluster. docs/scaling.md describes its layout."""

from ...errors import IndexUnavailableError
from ..protocol import Engine
from .settings import read_settings


def open_cluster(location: str) -> Engine:
    settings = read_settings(location)
    try:
        from .engine import ClusterEngine
    except ModuleNotFoundError as error:
        if error.name != "opensearchpy":
            raise
        message = "An index on a cluster needs the OpenSearch client. Run: pip install 'commitdex[opensearch]'"
        raise IndexUnavailableError("unreachable", message) from None
    return ClusterEngine(settings)
