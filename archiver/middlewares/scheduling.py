"""The base of the scheduler middlewares: spider middlewares that act on a Capture's leads in one batch."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy.http import Response

from archiver.items import Capture
from archiver.runtime.failures import Guard

MANY_LINKS = 5_000
_ADAPTER = "archiver_adapter"  # the middlewares share one


class SchedulingMiddleware:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Capture):
                if len(output.links) > MANY_LINKS:
                    await asyncio.sleep(0)  # the middlewares together would stall the loop
                with self._guard:
                    if (adapter := response.meta.get(_ADAPTER)) is None or adapter.item is not output:
                        adapter = response.meta[_ADAPTER] = ItemAdapter(output)
                    self.process_capture(adapter, response)
            yield output

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        raise NotImplementedError
