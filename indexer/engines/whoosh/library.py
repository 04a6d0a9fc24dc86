"""The parts of Whoosh that a search needs, imported without the HTTP client that Whoosh loads and never uses."""

import sys
import threading
from types import ModuleType

# whoosh.compat imports urllib.request, which is a sixth of a whole search command. With no other thread to see it,
# a stand-in can take that module's place for the moment.
_STANDS_IN = "urllib.request" not in sys.modules and threading.active_count() == 1
if _STANDS_IN:
    sys.modules["urllib.request"] = ModuleType("urllib.request")
    vars(sys.modules["urllib.request"])["urlretrieve"] = None
try:
    from whoosh.filedb.filetables import OrderedHashReader
    from whoosh.filedb.structfile import StructFile
finally:
    if _STANDS_IN:
        del sys.modules["urllib.request"]

__all__ = ["OrderedHashReader", "StructFile"]
