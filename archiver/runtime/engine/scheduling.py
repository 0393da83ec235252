"""The base of the scheduler middlewares: spider middlewares that act on a Capture's leads in one batch."""

import asyncio
from collections.abc import AsyncIterator, Callable, MutableSequence, Sequence
from typing import Any, cast

from itemadapter import ItemAdapter
from scrapy.http import Response

from archiver.items import Capture
from archiver.runtime.failures import Guard

MANY_LINKS = 5_000


class SchedulingMiddleware:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.chain = [self]  # itself, and those that `join` has it run

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Capture):
                with self._guard:
                    adapter = ItemAdapter(output)
                    for middleware in self.chain:
                        if len(output.links) > MANY_LINKS:
                            await asyncio.sleep(0)  # the middlewares together would stall the loop
                        middleware.process_capture(adapter, response)
            yield output

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        raise NotImplementedError


def join(methods: MutableSequence[Callable[..., Any] | None], error_handlers: Sequence[object]) -> None:
    """Of those with no other middleware between them, the first runs all. That saves two generators each."""
    first: SchedulingMiddleware | None = None
    for number, method in enumerate(list(methods)):
        if getattr(method, "__func__", None) is not SchedulingMiddleware.process_spider_output:
            first = None if method else first  # which may be a subclass's own
        elif first:
            first.chain.append(cast(Any, method).__self__)
            methods[number] = None
        else:
            first = cast(Any, method).__self__
        if error_handlers[number]:  # what it gives goes only to those after it
            first = None
