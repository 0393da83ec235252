"""Deduplication: what the collection already holds, and so need not be stored or even sent again."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from archiver.collection.indexes.baseline import Baseline
from archiver.collection.indexes.captures import stored_head
from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.indexes.validators import REMEMBERED, Condition, proven_condition
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.reader import record_at
from archiver.collection.warc.records import Original
from archiver.web.http.digests import digest_of
from archiver.web.http.exchange import Exchange
from archiver.web.http.head import Head

LARGE = 512 << 10  # checking more than this would hold up the event loop
CHECK_LIFETIME = 60  # seconds for which an original that many responses share is not read again

_EMPTY = digest_of([])
_COMPRESSIBLE = re.compile("text/|xml|json|script|font|icon", re.IGNORECASE)
_WITH_LINKS = ("link", "refresh", "x-robots-tag")


class Unchanged(NamedTuple):
    """What a 304 stands for."""

    original: Original
    head: Head
    body: bytes
    last_version: Visit


class Originals:
    """The catalog has only committed captures, so a revisit cannot lose its original in a crash."""

    def __init__(self, collection: Collection, catalog: Catalog, baseline: Baseline | None) -> None:
        self._collection, self._catalog, self.baseline = collection, catalog, baseline
        # Without captures, only a URL that is asked for again has a last version.
        self.had_captures = not catalog.is_empty()
        self._has_imports = any(map(is_imported, collection.sealed_warcs()))
        self._was_sound = lru_cache(1000)(lambda stored, period: catalog.is_sound(stored))
        self._checking = asyncio.Semaphore(2)  # large files must leave threads free for commits

    async def find(self, exchange: Exchange) -> Original | None:
        """An earlier capture of this payload, which has just been read and found whole."""
        if exchange.truncated or not exchange.has_plain_framing or exchange.payload_digest == _EMPTY:
            return None
        if not exchange.request.startswith(b"GET "):  # readers pair a revisit with its original by URL alone
            return None
        if exchange.size <= LARGE:
            return self._find(exchange)
        if not (self.baseline or self._catalog.original(exchange.payload_digest)):
            return None
        async with self._checking:
            return await asyncio.to_thread(self._find, exchange)

    def _find(self, exchange: Exchange) -> Original | None:
        digest, is_chunked = exchange.payload_digest, exchange.head.is_chunked
        while stored := self._catalog.original(digest):
            # Replay puts the new head on the old bytes, so chunks must not come under a head that has none.
            if stored.is_chunked and not is_chunked:
                return None
            if self._check(stored):
                return Original(stored.url, stored.micros, digest)
        return self.baseline.original(digest, is_chunked) if self.baseline else None

    def _check(self, stored: Visit) -> bool:
        is_sound: bool = self._was_sound(stored, time.monotonic() // CHECK_LIFETIME)
        if not is_sound:
            self._catalog.discredit(stored)
        return is_sound

    def was_uncompressed(self, url: str, host: str) -> bool:
        """Whether another crawler got it without compression. Asked for in any other way, it would differ."""
        if self.baseline and self.baseline.is_uncompressed(host):
            return True
        latest = self._catalog.latest(url) if self._has_imports else None
        stored = self._catalog.original(latest.digest) if latest and latest.digest != _EMPTY else None
        return bool(stored and is_imported(stored.warc) and self._is_unencoded(stored))

    def _is_unencoded(self, stored: Visit) -> bool:
        if not _COMPRESSIBLE.search(stored.content_type):  # and a film would take long to read
            return False
        with suppress(OSError), self._collection.read_warc(stored.warc) as file:
            record = record_at(file, stored.offset)
            return bool(record and not stored_head(record.block).get("content-encoding"))
        return False

    def condition(self, url: str) -> Condition | None:
        """How to ask conditionally, if a validator has proved true and the original is here.

        After a 304 the original's head is read for links, and replayed. So it must be this page's own.
        """
        condition = proven_condition(self._catalog.recent(url, REMEMBERED), time.time())
        if not condition or (visit := condition.version).digest == _EMPTY:
            return None
        stored = self._catalog.original(visit.digest)
        is_own = stored and (stored.url, stored.status, stored.content_type) == (url, 200, visit.content_type)
        return condition if is_own else None

    async def recall(self, visit: Visit, answer: Head, always: bool) -> Unchanged | None:
        """None if the original of `visit`, which the 304 in `answer` confirms, is no longer whole."""
        async with self._checking:
            return await asyncio.to_thread(self._recall, visit, answer, always)

    def _recall(self, visit: Visit, answer: Head, always: bool) -> Unchanged | None:
        stored = self._catalog.original(visit.digest)
        if not (stored and self._check(stored) and (read := self._catalog.read(stored, always=always))):
            return None
        head, body = read
        news = {name: answer.fields[name] for name in _WITH_LINKS if name in answer.fields}
        original = Original(stored.url, stored.micros, stored.digest, f"{stored.warc} {stored.offset}")
        return Unchanged(original, replace(head, fields=head.fields | news), body, visit)

    def close(self) -> None:
        if self.baseline:
            self.baseline.close()
