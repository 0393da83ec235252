"""Writes a capture's records."""

import asyncio
from typing import Any

from archiver.collection.captures import VALIDATORS
from archiver.collection.records import Provenance, Revisit
from archiver.component import Component
from archiver.items import Capture
from archiver.policies.leads import STYLESHEET

LARGE = 1_000_000  # compressing more than this would hold up the event loop


class WarcPipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.left_out:
            item.exchange.response.close()
        elif isinstance(item, Capture):
            entry, exchange, worker = item.entry, item.exchange, self.harvest.worker
            provenance = Provenance(
                entry.via, entry.path, entry.seed, entry.role, entry.get(STYLESHEET, False)
            )
            async with worker.writing:
                with self.harvest.guard(), exchange.response:
                    revisit = item.revisit = self._revisit(item)
                    if exchange.size > LARGE and not revisit:
                        item.position = await asyncio.to_thread(
                            worker.files.archive.write, exchange, provenance
                        )
                    else:
                        item.position = worker.files.archive.write(exchange, provenance, revisit)
        return item

    def _revisit(self, capture: Capture) -> Revisit | None:
        if unchanged := capture.unchanged:
            last = unchanged.last_version
            inherited = dict(zip(VALIDATORS, (last.content_type, last.etag, last.last_modified), strict=True))
            return Revisit(unchanged.original, capture.links, inherited)
        if self.harvest.options.deduplicates and (
            original := self.harvest.worker.files.originals.find(capture.exchange)
        ):
            return Revisit(original, capture.links)
        return None
