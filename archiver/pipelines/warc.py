"""Writes a capture's records."""

import asyncio
from typing import Any

from archiver.collection.indexes.captures import VALIDATORS
from archiver.collection.warc.records import Provenance, Revisit
from archiver.component import Component
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.items import Capture
from archiver.web.http.credentials import cookie_names

LARGE = 1_000_000  # compressing more than this would hold up the event loop


class WarcPipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.left_out:
            item.exchange.response.close()
        elif isinstance(item, Capture):
            entry, exchange, worker = item.entry, item.exchange, self.harvest.worker
            is_stylesheet, cookies = entry.get(keys.STYLESHEET, False), self._own_cookies(entry)
            provenance = Provenance(entry.via, entry.path, entry.seed, entry.role, is_stylesheet, cookies)
            with self.harvest.guard(), exchange.response:
                revisit = item.revisit = await self._revisit(item)
                async with worker.writing:
                    if exchange.size > LARGE and not revisit:
                        item.position = await asyncio.to_thread(
                            worker.files.archive.write, exchange, provenance
                        )
                    else:
                        item.position = worker.files.archive.write(exchange, provenance, revisit)
        return item

    def _own_cookies(self, entry: Entry) -> set[str]:
        """The names of those that the operator or the spider has given."""
        given = (self.harvest.options.headers, entry.get(keys.REQUEST, {}).get("headers", {}))
        names = {name for each in given if "Cookie" in each for name in cookie_names(each["Cookie"])}
        return names.union(entry.get(keys.OWN_COOKIES, ()))

    async def _revisit(self, capture: Capture) -> Revisit | None:
        if unchanged := capture.unchanged:
            last = unchanged.last_version
            inherited = dict(zip(VALIDATORS, (last.content_type, last.etag, last.last_modified), strict=True))
            return Revisit(unchanged.original, capture.links, inherited)
        if self.harvest.options.deduplicates and (
            original := await self.harvest.worker.files.originals.find(capture.exchange)
        ):
            return Revisit(original, capture.links)
        return None
