"""Keeps each index open, with what its last few kinds of visitor may see of it."""

import threading
from collections.abc import Hashable

from archiver.analysis.search.storage.index import SearchIndex, UnusableIndex
from archiver.analysis.search.storage.manifest import manifest_path
from archiver.analysis.search.view import View
from archiver.collection.access import Access
from archiver.ui.replay.visibility import Visibility
from archiver.ui.sites.models import KnownCollection

MOST_VIEWS = 4


class _OpenIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stamp: object = None
        self._views: dict[Hashable, View] = {}

    def view(self, known: KnownCollection, seen: Visibility) -> View:
        collection = known.open()
        with self._lock:
            status = manifest_path(collection).stat()
            stamp = (collection.root, status.st_ino, status.st_mtime_ns)
            if stamp != self._stamp or self._access.is_stale:
                self._stamp = None  # if the list cannot be read, nothing is shown
                self._access: Access = Access.of(collection)
                self._index = SearchIndex(collection)
                self._stamp, self._views = stamp, {}
            key = seen.key(known)
            view = self._views.pop(key, None) or seen.search_view(known, self._index, self._access)
            self._views = dict([*self._views.items(), (key, view)][-MOST_VIEWS:])
            return view


_indexes: dict[int, _OpenIndex] = {}


def view_of(known: KnownCollection, seen: Visibility) -> View | None:
    """None while it has no index."""
    try:
        return _indexes.setdefault(known.pk, _OpenIndex()).view(known, seen)
    except (FileNotFoundError, UnusableIndex):
        return None
