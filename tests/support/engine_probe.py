"""Tries our Controls on a stock Scrapy engine, and prints what happens.

It is a program because a reactor runs only once. Its requests are answered by a middleware and never sent.
"""

import asyncio
import json

import scrapy
from scrapy import signals
from scrapy.core import downloader
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.defer import maybe_deferred_to_future

from archiver.runtime.engine.controls import Controls
from archiver.runtime.failures import Guard

queue, events, asked, may_answer = [], [], asyncio.Event(), asyncio.Event()


class Scheduler(BaseScheduler):
    def has_pending_requests(self):
        return True

    def enqueue_request(self, request):
        queue.append(request)
        return True

    def next_request(self):
        return queue.pop() if queue else None


class Downloader(downloader.Downloader):
    async def download(self, request):
        return await maybe_deferred_to_future(self.fetch(request))


class Answer:
    async def process_request(self, request):
        if request.url == "data:,refused":
            raise LookupError
        if request.url == "data:,moved":
            return request.replace(url="data:,there")
        if request.url == "data:,slow":
            asked.set()
            await may_answer.wait()
        return scrapy.http.Response(request.url)


class Probe(scrapy.Spider):
    name = "probe"

    async def start(self):
        self.crawler.signals.connect(self.scraped, signals.item_scraped)
        self.crawler.signals.connect(self.failed, signals.spider_error)
        self.crawler.signals.connect(self.received, signals.response_received)
        self.task = asyncio.ensure_future(probe(self.crawler.engine, self))
        return
        yield

    def parse(self, response):
        pass

    def a_list(self, response):
        return [{"n": 1}, None, {"n": 2}, scrapy.Request("data:,", self.a_generator)]

    def a_generator(self, response):
        yield {"n": 3}
        yield scrapy.Request("data:,refused", errback=self.an_errback)

    def an_errback(self, failure):
        yield {"n": failure.type.__name__}
        yield scrapy.Request("data:,moved", self.a_faulty_one)

    async def a_faulty_one(self, response):
        yield {"n": 4}
        raise KeyError

    def scraped(self, item):
        events.append(str(item["n"]))

    def received(self, response):
        events.append(response.request.url)

    def failed(self, failure):
        events.append(failure.type.__name__)


async def output_of(engine, spider):
    events.clear()
    engine.crawl(scrapy.Request("data:,", spider.a_list))
    while not {"4", "KeyError"} <= set(events):
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.2)  # for the engine to fall asleep
    return sorted(events)


async def probe(engine, spider):
    seen = {}
    try:
        async with asyncio.timeout(20):
            seen["stock output"] = await output_of(engine, spider)
            controls = Controls(engine, Guard(lambda error: seen.update(error=repr(error))))
            seen["our output"] = await output_of(engine, spider)
            queue.append(scrapy.Request("data:,slow"))
            await asyncio.sleep(0.1)
            seen["asked while asleep"] = asked.is_set()
            controls.wake()
            await asked.wait()
            seen["asked when woken"] = True
        seen["closing while it runs"] = controls.is_closing
        closing = asyncio.ensure_future(engine.close_spider_async())
        await asyncio.sleep(0.05)
        seen["closing while it waits"] = controls.is_closing and not closing.done()
    except Exception as error:
        seen["error"] = repr(error)
    print(json.dumps(seen))
    may_answer.set()
    await engine.close_spider_async()


if __name__ == "__main__":
    ExecutionEngine._SLOT_HEARTBEAT_INTERVAL = 3600  # so that only `wake` makes the engine ask again
    settings = {"SCHEDULER": Scheduler, "DOWNLOADER": Downloader}
    settings |= {"DOWNLOADER_MIDDLEWARES": {Answer: 1}, "EXTENSIONS_BASE": {}}
    process = AsyncCrawlerProcess({**settings, "CONCURRENT_ITEMS": 1, "LOG_LEVEL": "CRITICAL"})
    process.crawl(Probe)
    process.start()
