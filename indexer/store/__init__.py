"""Where records are kept. Nothing outside this package knows which engine it talks to."""

from pathlib import Path

from ..errors import IndexUnavailableError, without_passwords
from .protocol import Engine


def open_engine(location: str, *, named: bool, patient: bool = True) -> Engine:
    """`named` is false for a folder that nobody chose, which must then prove that this user built it.

    Unless `patient`, a folder's writer does not wait for another.
    """
    if location.lower().startswith(("http://", "https://")):
        from .opensearch import open_cluster

        return open_cluster(location)
    if without_passwords(location) != location:  # or it would become the name of a folder
        raise IndexUnavailableError("unreachable", "A cluster's URL is http(s)://HOST:PORT/NAME, with no credentials.")
    from .whoosh import WhooshEngine

    return WhooshEngine(Path(location), named=named, patient=patient)
