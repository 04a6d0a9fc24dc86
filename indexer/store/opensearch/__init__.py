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
        message = "A cluster needs the OpenSearch client. In commitdex's checkout, run: pip install '.[opensearch]'"
        raise IndexUnavailableError("unreachable", message) from None
    return ClusterEngine(settings)
