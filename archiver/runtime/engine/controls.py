"""What leans on the private parts of Scrapy's engine. tests/runtime/test_engine.py tries each."""

import asyncio
import sys
from typing import Any, cast

from scrapy.core.engine import ExecutionEngine
from scrapy.logformatter import LogFormatter

from archiver.runtime.engine import scheduling
from archiver.runtime.engine.downloader import Downloader
from archiver.runtime.engine.flow import Flow
from archiver.runtime.failures import Guard


class Controls:
    """What Scrapy's engine offers no public way to do."""

    def __init__(self, engine: ExecutionEngine, guard: Guard) -> None:
        assert engine._slot
        self._slot, self._downloader = engine._slot, cast(Downloader, engine.downloader)
        flow = self._flow = Flow(engine, self._downloader, guard)
        engine._start_scheduled_request = flow.start_next  # type: ignore[method-assign]
        if engine.scraper.concurrent_items == 1:
            engine.scraper.handle_spider_output_async = flow.handle_output  # type: ignore[method-assign]
        methods = engine.scraper.spidermw.methods
        scheduling.join(methods["process_spider_output"], methods["process_spider_exception"])
        # The loop would list each of a page's generators, only to close those that a crash leaves.
        sys.set_asyncgen_hooks(firstiter=None)

    def wake(self) -> None:
        """Have the engine ask the scheduler now, instead of in up to five seconds."""
        if not self.is_closing:
            self._flow.wake()

    @property
    def is_closing(self) -> bool:
        """No signal tells that the engine is waiting for its last downloads."""
        return self._slot.closing is not None

    def abort_downloads(self) -> None:
        self._downloader.abort()

    async def clear(self) -> None:
        while self._slot.inprogress:
            self.abort_downloads()
            await asyncio.sleep(0.05)


class QuietLogFormatter(LogFormatter):
    """crawl.log has a line for every URL, so Scrapy need not prepare two more."""

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None
