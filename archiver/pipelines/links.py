"""Writes a capture's link records."""

from typing import Any

from archiver.component import Component
from archiver.items import Capture


class LinksPipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.position:
            with self.harvest.guard():
                self.harvest.worker.files.archive.add_links(item.position, item.exchange, item.links)
        return item
