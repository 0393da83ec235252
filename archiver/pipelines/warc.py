"""Writes a capture's records."""

import asyncio
from collections.abc import Collection
from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.collection.indexes.captures import VALIDATORS
from archiver.collection.indexes.originals import Originals
from archiver.collection.warc.records import Provenance, Revisit
from archiver.frontier import keys
from archiver.frontier.entry import RENDER, Entry
from archiver.items import Capture
from archiver.logins.sessions import Sessions
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import own_cookies
from archiver.runtime.failures import Guard
from archiver.runtime.setup.options import Options
from archiver.runtime.worker.current import Current
from archiver.runtime.worker.files import WorkerFiles

LARGE = 1_000_000  # compressing more than this would hold up the event loop


class WarcPipeline:
    def __init__(
        self, files: Current[WorkerFiles], guard: Guard, options: Options, sessions: Sessions
    ) -> None:
        self._sessions = sessions
        self._files, self._guard = files, guard
        self._headers, self._deduplicates = options.headers, options.deduplicates
        self._renders = options.render != "never"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.worker.files, context.guard, context.options, context.setup.sessions)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.left_out:
            item.discard()
        elif isinstance(item, Capture):
            entry, exchange, files = item.entry, item.exchange, self._files()
            is_stylesheet, cookies = entry.get(keys.STYLESHEET, False), own_cookies(entry, self._headers)
            assert entry.role != RENDER
            provenance = Provenance(
                entry.via,
                entry.path,
                entry.seed,
                entry.role,
                is_stylesheet,
                cookies,
                self._sites_fields(entry),
            )
            with self._guard, exchange.response:
                revisit = item.revisit = await self._revisit(item, files.originals)
                if revisit and revisit.original.is_elsewhere and (self._renders or entry.get(keys.AGAIN)):
                    files.held.spares.add(exchange)
                async with files.writing:
                    if exchange.size > LARGE and not revisit:
                        item.position = await asyncio.to_thread(files.archive.write, exchange, provenance)
                    else:
                        item.position = files.archive.write(exchange, provenance, revisit)
        return item

    def _sites_fields(self, entry: Entry) -> Collection[str]:
        """What a script sends is no secret of ours, unless it has it from a member's page."""
        if not (scripted := entry.get(keys.SCRIPTED)):
            return ()
        is_members = any(map(self._sessions.of, filter(None, (entry.url, entry.via))))
        return () if is_members else scripted["headers"]

    async def _revisit(self, capture: Capture, originals: Originals) -> Revisit | None:
        if unchanged := capture.unchanged:
            last = unchanged.last_version
            inherited = dict(zip(VALIDATORS, (last.content_type, last.etag, last.last_modified), strict=True))
            return Revisit(unchanged.original, capture.links, inherited)
        if self._deduplicates and (original := await originals.find(capture.exchange)):
            return Revisit(original, capture.links)
        return None
