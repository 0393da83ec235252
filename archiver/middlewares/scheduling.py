"""The base of the scheduler middlewares: spider middlewares that act on a Capture's leads in one batch."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import fields
from typing import Any

from itemadapter import ItemAdapter
from itemadapter.adapter import DataclassAdapter
from scrapy.http import Response

from archiver.component import Component
from archiver.items import Capture

MANY_LINKS = 5_000
_ADAPTER = "archiver_adapter"  # the middlewares share one


class _CaptureFields(DataclassAdapter):
    _fields_dict = {field.name: field for field in fields(Capture)}

    def __init__(self, item: Capture) -> None:
        """The parent would list the fields anew for each item."""
        self.item = item


class _CaptureAdapter(ItemAdapter):
    ADAPTER_CLASSES = (_CaptureFields,)


class SchedulingMiddleware(Component):
    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Capture):
                if len(output.links) > MANY_LINKS:
                    await asyncio.sleep(0)  # the middlewares together would stall the loop
                with self.harvest.guard():
                    if (adapter := response.meta.get(_ADAPTER)) is None or adapter.item is not output:
                        adapter = response.meta[_ADAPTER] = _CaptureAdapter(output)
                    self.process_capture(adapter, response)
            yield output

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        raise NotImplementedError
