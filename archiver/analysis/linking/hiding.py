"""The takedown lists that apply to an archive file."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from archiver.collection.access import Access
from archiver.collection.layout import Collection


class Takedowns:
    """Those of the collections that an archive file lies in."""

    def __init__(self, collections: Sequence[str]) -> None:
        self.access = Access.of(*(Collection(Path(root)) for root in collections))
        keys = sorted({key for keys in self.access.entries.values() for key in keys})
        self.digest = hashlib.sha256("\n".join(keys).encode()).hexdigest() if keys else ""


_read = lru_cache(64)(Takedowns)


def takedowns_of(collections: Sequence[str]) -> Takedowns:
    """The lists as they are now. Many files share them, and they may be long."""
    if _read(tuple(collections)).access.is_stale:
        _read.cache_clear()
    return _read(tuple(collections))
