"""Whether two captures of a URL show the same page."""

from typing import NamedTuple

from archiver.collection.indexes.captures import Visit, stored_head
from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection
from archiver.collection.statuses import is_redirect
from archiver.collection.warc.reader import record_at
from archiver.refresh import signature
from archiver.refresh.state import RefreshState
from archiver.web.http.head import Head

MISSING = (404, 410)


class StoredVersion(NamedTuple):
    head: Head
    length: int  # of the record in its WARC


def _status_of(visit: Visit) -> int:
    return 200 if visit.status == 304 else visit.status


def read_stored(collection: Collection, visit: Visit) -> StoredVersion | None:
    """The capture's own record, also if that is a revisit."""
    for path in (collection.open_path(visit.warc), collection.warc_path(visit.warc)):
        try:
            with path.open("rb") as file:
                record = record_at(file, visit.offset)
                if record and record.micros == visit.micros:
                    return StoredVersion(stored_head(record.block), record.end - record.offset)
        except FileNotFoundError:
            continue
    return None


class Versions:
    """Reads a WARC only where digests do not settle it, and then only once."""

    def __init__(self, collection: Collection, catalog: Catalog, refresh_state: RefreshState) -> None:
        self._collection, self._catalog, self._refresh_state = collection, catalog, refresh_state

    def differ(self, old: Visit, new: Visit) -> bool:
        if old.status in MISSING and new.status in MISSING:
            return False
        if _status_of(old) != _status_of(new):
            return True
        if is_redirect(old.status):
            return self._target(old) != self._target(new)
        return old.digest != new.digest and self._signature(old) != self._signature(new)

    def facts(self, visit: Visit) -> list[tuple[str, str]]:
        """What `differ` needs on a machine that cannot read this capture."""
        if is_redirect(visit.status):
            self._target(visit)
        else:
            self._signature(visit)
        names = (_target_fact(visit), _signature_fact(visit))
        return [(name, known) for name in names if (known := self._refresh_state.get(name)) is not None]

    def _signature(self, visit: Visit) -> str:
        if not signature.has_text(visit.content_type):
            return visit.digest
        name = _signature_fact(visit)
        if (known := self._refresh_state.get(name)) is None:
            if not (read := self._catalog.read(visit, always=True)) or not read[1]:
                return visit.digest
            self._refresh_state.set(name, known := signature.signature(visit.content_type, read[1]))
        return known

    def _target(self, redirect: Visit) -> str:
        name = _target_fact(redirect)
        if (known := self._refresh_state.get(name)) is None:
            if not (stored := read_stored(self._collection, redirect)):
                return ""
            self._refresh_state.set(name, known := stored.head.get("location"))
        return signature.plain_link(known)


def _signature_fact(visit: Visit) -> str:
    return f"signature/{signature.VERSION}/{visit.digest}"


def _target_fact(redirect: Visit) -> str:
    return f"location/{redirect.warc}/{redirect.offset}"
