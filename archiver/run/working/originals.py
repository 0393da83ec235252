"""Deduplication: what the collection already holds, and so need not be stored or even sent again."""

from dataclasses import replace
from typing import NamedTuple

from archiver.collection.baseline import Baseline
from archiver.collection.catalog import Catalog, Visit
from archiver.collection.records import Original
from archiver.web.digests import digest_of
from archiver.web.exchange import Exchange
from archiver.web.head import Head

_EMPTY = digest_of([])
_WITH_LINKS = ("link", "refresh", "x-robots-tag")


class Unchanged(NamedTuple):
    """What a 304 stands for."""

    original: Original
    head: Head
    body: bytes
    last_version: Visit


class Originals:
    """The catalog has only committed captures, so a revisit cannot lose its original in a crash."""

    def __init__(self, catalog: Catalog, baseline: Baseline | None) -> None:
        self._catalog, self._baseline = catalog, baseline
        # Without captures, only a URL that is asked for again has a last version.
        self.had_captures = not catalog.is_empty()

    def find(self, exchange: Exchange) -> Original | None:
        digest = exchange.payload_digest
        if exchange.truncated or not exchange.has_plain_framing or digest == _EMPTY:
            return None
        stored = self._catalog.original(digest)
        # Replay puts the new head on the old bytes, so chunks must not come under a head that has none.
        if stored and (exchange.head.is_chunked or not stored.is_chunked):
            return Original(stored.url, stored.micros, digest)
        return self._baseline.original(digest) if self._baseline and not stored else None

    def last_version(self, url: str) -> Visit | None:
        """The capture to ask about conditionally: it has a validator, and its original is here.

        After a 304 the original's head is read for links, and replayed. So it must be this page's own.
        """
        visit = self._catalog.latest(url)
        if (
            not visit
            or not visit.is_whole
            or not (visit.etag or visit.last_modified)
            or visit.digest == _EMPTY
        ):
            return None
        if visit.status != 200 and not (visit.status == 304 and visit.is_revisit):
            return None
        stored = self._catalog.original(visit.digest)
        is_own = stored and (stored.url, stored.status, stored.content_type) == (url, 200, visit.content_type)
        return visit if is_own else None

    def recall(self, visit: Visit, answer: Head, always: bool) -> Unchanged | None:
        """None if the 304 in `answer` is about another version, or the original cannot be read."""
        stored, etag = self._catalog.original(visit.digest), answer.get("etag")
        if not stored or (etag and visit.etag and _version(etag) != _version(visit.etag)):
            return None
        if not (read := self._catalog.read(stored, always=always)):
            self._catalog.discredit(stored)
            return None
        head, body = read
        news = {name: answer.fields[name] for name in _WITH_LINKS if name in answer.fields}
        original = Original(stored.url, stored.micros, stored.digest, f"{stored.warc} {stored.offset}")
        return Unchanged(original, replace(head, fields=head.fields | news), body, visit)

    def close(self) -> None:
        if self._baseline:
            self._baseline.close()


def _version(etag: str) -> str:
    """Servers mark the ETag of what they compress."""
    return etag.removeprefix("W/").strip('"').removesuffix("-gzip").removesuffix("-br")
