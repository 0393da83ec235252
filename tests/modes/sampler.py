"""A kind of crawl as a newcomer would add one: every other seed, with its embeds."""

import asyncio

from archiver.crawls.seeding import send_messages
from archiver.frontier.entry import EMBED
from archiver.frontier.store import Batch
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider


class SampleMode(Mode):
    def open(self, crawl, store, say):
        self.store, self.say = store, say

    async def prepare(self):
        await send_messages(self.store, list(self.seeds.leads())[::2])

    async def feed(self):
        while (await self.store.commit(Batch())).has_work:
            await asyncio.sleep(0.05)

    async def conclude(self, is_finished):
        self.say(f"The sample is whole: {is_finished}")

    def select_leads(self, capture):
        capture.leads = [lead for lead in capture.leads if lead.role == EMBED]


class SampleSpider(ArchiveSpider):
    name = "sample"

    def plan(self):
        return CrawlPlan(mode=SampleMode, picks_urls=True)
