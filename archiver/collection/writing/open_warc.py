"""One WARC while it is written, with its index and link records so far."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

from archiver.collection.indexes.captures import Visit, resource_head, validators
from archiver.collection.indexes.cdxj import index_line, line_for_304
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection
from archiver.collection.times import to_micros
from archiver.collection.warc.fixity import record_checksum
from archiver.collection.warc.records import Provenance, RecordWriter, RenderingRecords, Revisit
from archiver.collection.warc.text import one_line, one_word
from archiver.collection.warc.urns import RENDERING
from archiver.collection.writing.sealing import cut_and_seal, mark_sealed
from archiver.files import create_locked, sync_folder
from archiver.web.http.digests import digest_of
from archiver.web.http.exchange import Exchange
from archiver.web.link import Link


class OpenWarc:
    def __init__(self, collection: Collection, name: str, info: Mapping[str, str]) -> None:
        self.name = name
        self.length = 0  # up to the end of the last whole capture
        self.committed = 0
        self.full = False
        self.spoiled = False  # a write failed, so only the WARC up to `length` can be trusted
        self._synced = 0
        self._collection = collection
        self._file = create_locked(collection.open_path(name))
        self._records = RecordWriter(self._file)
        self._index, self._index_304 = SortedLines(collection.indexes), SortedLines(collection.indexes)
        try:
            self._records.write_warcinfo(name, info)
            self._links = LinkWriter(collection.links_path(name))
        except BaseException:
            self._file.close()
            raise

    def write(self, exchange: Exchange, provenance: Provenance, revisit: Revisit | None) -> Visit:
        offset, length, call = self._records.write_capture(exchange, provenance, revisit)
        url, micros, head = one_word(exchange.url), to_micros(exchange.started), exchange.head
        digest = revisit.original.digest if revisit else exchange.payload_digest
        place, via = (self.name, offset, length), one_line(provenance.via or "").strip()
        self._index.add(index_line(url, micros, head, digest, *place, bool(revisit), call, via))
        if revisit and revisit.original.place:
            self._index_304.add(line_for_304(url, micros, digest, revisit.original.place))
        self.length = self._records.length
        return Visit(
            *(call.id(url) if call else url, micros, head.status, digest, self.name, offset),
            *(
                bool(revisit),
                not call and (bool(revisit) or (exchange.has_plain_framing and not exchange.truncated)),
                head.is_chunked,
            ),
            *(provenance.role, provenance.seed or "", provenance.hop_path),
            *validators(head, revisit.inherited if revisit else {}),
        )

    def write_rendering(self, rendering: RenderingRecords, provenance: Provenance) -> list[Visit]:
        visits, micros = [], rendering.micros
        for resource in rendering.resources:
            offset, length, _ = self._records.write_resource(resource, micros, provenance)
            name, head, is_revisit = (
                resource.name,
                resource_head(resource.content_type),
                bool(resource.original),
            )
            digest = digest_of([resource.payload])
            self._index.add(index_line(name, micros, head, digest, self.name, offset, length, is_revisit))
            visits.append(
                Visit(
                    *(name, micros, head.status, digest, self.name, offset, is_revisit, False, False),
                    *(RENDERING, provenance.seed or "", provenance.hop_path, *validators(head, {})),
                )
            )
        self._links.add(rendering.page, rendering.page_micros, rendering.links)
        self.length = self._records.length
        return visits

    def add_links(self, exchange: Exchange, links: Sequence[Link]) -> None:
        self._links.add(one_word(exchange.url), to_micros(exchange.started), links)

    def sync(self) -> None:
        length = self.length  # read first: another thread may be writing
        if length > self._synced:
            os.fsync(self._file.fileno())
            if not self._synced:
                sync_folder(self._collection.archive)
            self._synced = length

    def seal(self) -> None:
        """Keep what is committed, and let go of the file, also when that fails."""
        try:
            if self.spoiled or self.committed < self.length:
                self._drop_derived()
                cut_and_seal(self._collection, self.name, self._file, self.committed)
            else:
                self._index.publish(self._collection.index_path(self.name))
                if self._index_304:
                    self._index_304.publish(self._collection.index_304_path(self.name))
                self._links.publish(self.name, self.length)
                record_checksum(self._collection, self.name, self._records.sha256)
                mark_sealed(self._collection, self.name, self._file)
        finally:
            self.release()

    def release(self) -> None:
        self._drop_derived()
        with suppress(OSError):
            self._file.close()

    def _drop_derived(self) -> None:
        self._index.close()
        self._index_304.close()
        self._links.close()
