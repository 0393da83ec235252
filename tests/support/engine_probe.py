"""Tries archiver.runtime.engine.controls's functions on a stock Scrapy engine, and prints what they say.

It is a program because a reactor runs only once. Its one request is answered by a middleware and never sent.
"""

import asyncio
import json

import scrapy
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import AsyncCrawlerProcess

from archiver.runtime.engine.controls import Controls

queue, asked, may_answer = [], asyncio.Event(), asyncio.Event()


class Scheduler(BaseScheduler):
    def has_pending_requests(self):
        return True

    def enqueue_request(self, request):
        return False

    def next_request(self):
        return queue.pop() if queue else None


class SlowAnswer:
    async def process_request(self, request):
        asked.set()
        await may_answer.wait()
        return scrapy.http.Response(request.url)


class Probe(scrapy.Spider):
    name = "probe"

    async def start(self):
        self.task = asyncio.ensure_future(probe(self.crawler.engine))
        return
        yield

    def parse(self, response):
        pass


async def probe(engine):
    seen = {}
    try:
        await asyncio.sleep(0.2)
        queue.append(scrapy.Request("data:,"))
        controls = Controls(engine)
        controls.wake()
        await asyncio.wait_for(asked.wait(), 20)
        seen["running"] = controls.is_closing
        closing = asyncio.ensure_future(engine.close_spider_async())
        await asyncio.sleep(0.05)
        seen["waiting for a download"] = controls.is_closing and not closing.done()
    except Exception as error:
        seen["error"] = repr(error)
    print(json.dumps(seen))
    may_answer.set()
    await engine.close_spider_async()


if __name__ == "__main__":
    assert ExecutionEngine._SLOT_HEARTBEAT_INTERVAL
    ExecutionEngine._SLOT_HEARTBEAT_INTERVAL = 3600  # so that only the waker makes the engine ask again
    settings = {"SCHEDULER": Scheduler, "DOWNLOADER_MIDDLEWARES": {SlowAnswer: 1}, "EXTENSIONS_BASE": {}}
    process = AsyncCrawlerProcess({**settings, "LOG_LEVEL": "ERROR"})
    process.crawl(Probe)
    process.start()
