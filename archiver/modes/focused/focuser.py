"""A focused crawl from start to end: examples, study, the scouts' queries, and the saved model."""

import asyncio
import hashlib
import heapq
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import remove_abandoned_drafts
from archiver.focus.focus import Focus
from archiver.focus.judgements import JudgementWriter, read_judgements
from archiver.focus.saving import restore, save
from archiver.focus.strategies import DEFAULT, load_strategy
from archiver.focus.topic import Topic
from archiver.frontier.messages import Message
from archiver.modes.focused.evaluator import PageEvaluator, leads_to
from archiver.modes.focused.gathering import POLL_INTERVAL, gather
from archiver.modes.focused.order import BestFirst
from archiver.modes.focused.providers import HttpProvider, backlinks_address, search_address
from archiver.modes.focused.rules import FocusRules
from archiver.policies.limits import CrawlRules
from archiver.policies.policy import Policy
from archiver.runtime.context import CrawlContext
from archiver.runtime.failures import RecoverableError
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.setup.stores import totals_in
from archiver.web.urls import normalize

MODEL, EXAMPLES = "model.zip", "examples.zip"
SEEDS_AS_EXAMPLES = 500  # of a longer list, the rest are only seeds
EARLIER_SEEDS = 50
SAVE_INTERVAL = 5.0
SAVING_SHARE = 0.02  # of the crawl's time at most, so a large model is saved less often


@dataclass(frozen=True)
class Brief:
    """What the spider was asked."""

    topic: Topic
    file: Path | None
    keywords: str | None
    strategy: str | None
    drops: bool
    patience: float


class TopicFocuser:
    _harvest: CrawlContext
    _folder: Path

    def __init__(self, brief: Brief, setup: CrawlSetup) -> None:
        self._brief, self._setup, topic = brief, setup, brief.topic
        self._providers: list[HttpProvider] = []
        if topic.search_url:
            topic.search = self._provider(partial(search_address, topic.search_url))
        if topic.backlinks_url:
            topic.backlinks = self._provider(partial(backlinks_address, topic.backlinks_url))
        if topic.is_empty:
            topic.positive = list(islice(setup.scope.index.seeds, SEEDS_AS_EXAMPLES))
            if not topic.positive:
                raise ArchiverError("the topic is empty: give seeds, keywords= or examples in a topic file")
        said = (brief.keywords, brief.file and brief.file.read_bytes(), list(map(str, topic.positive)))
        self._digest = hashlib.sha256(repr(said).encode()).hexdigest()[:16]
        self._strategy = brief.strategy or DEFAULT
        self.evaluator = self._new_evaluator()
        self._order = BestFirst(lambda: self.evaluator.focus.scorer.revises, self._forget)
        self.policy: Policy = self._order
        self.rules: Callable[..., CrawlRules] = lambda *arguments: FocusRules(self.evaluator, *arguments)
        self._saved_visits, self._next_save = 0, 0.0

    def attach(self, harvest: CrawlContext) -> None:
        self._harvest, crawl, brief = harvest, self._setup.crawl, self._brief
        self._folder, before = crawl.folder, crawl.state.get("focus", {})
        advice = "continue it that way, or start another with crawl=NAME"
        if (strategy := before.get("strategy", self._strategy)) != self._strategy:
            if brief.strategy:
                raise ArchiverError(f"the crawl {crawl.name} was started with strategy={strategy}: {advice}")
            self._strategy = strategy
            self.evaluator = self._new_evaluator()
        if before.get("has_topic") and not (brief.file or brief.keywords):
            raise ArchiverError(f"the crawl {crawl.name} was started with topic= or keywords=: {advice}")
        if before.get("topic", self._digest) != self._digest:
            harvest.coordinator.say("The topic differs from the last run's, so the model starts anew.")
        has_topic = bool(brief.file or brief.keywords)
        crawl.update(focus={"strategy": self._strategy, "topic": self._digest, "has_topic": has_topic})
        if brief.file:
            crawl.keep_copy(brief.file, "topic")
        remove_abandoned_drafts(self._folder)
        self.evaluator.judgements = JudgementWriter(self._folder)

    async def run(self) -> None:
        await self._begin()
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            await self._ask_queries()
            if self.evaluator.visits > self._saved_visits and time.monotonic() > self._next_save:
                self._save()
            if not (self._harvest.worker.has_work() or self.evaluator.queries):
                admitted = self._order.admitted
                await self._send(self.evaluator.advice(is_idle=True))
                await self._ask_queries()
                if self._order.admitted == admitted:
                    break
        if not (
            self._setup.seeds
            or self.evaluator.visits
            or self._harvest.worker.frontier().counters.get("pages")
        ):
            raise RecoverableError("the topic led to no page: give a seed list with -a seeds=FILE")

    def close(self, is_sound: bool) -> None:
        for provider in self._providers:
            provider.close()
        self.evaluator.judgements.close()
        if is_sound and self.evaluator.is_open:
            self._save()
        elif is_sound and self.evaluator.examples.pages and not self.evaluator.has_studied:
            save(self.evaluator.examples, self._folder / EXAMPLES, self._digest)

    async def _begin(self) -> None:
        evaluator, examples, focus = self.evaluator, self.evaluator.examples, self.evaluator.focus
        # This count is committed with the scores of the examples' links: without it they are scored again.
        begun = f"focus/{self._digest}"
        has_begun = (await totals_in(self._setup.store)).get(begun)
        if not (restore(examples, self._folder / EXAMPLES, self._digest) and has_begun):
            # Also after a stop: a part learns in `wants` what each page is wanted for.
            examples.wanted = list(filter(None, map(normalize, await asyncio.to_thread(focus.wants))))
            await gather(examples, self._harvest, self._brief.patience)
            save(examples, self._folder / EXAMPLES, self._digest)
        try:
            focus.study(examples.gathered())
        except ArchiverError as error:
            raise RecoverableError(str(error)) from error
        evaluator.has_studied, messages = True, []
        if not (has_begun and restore(evaluator, self._folder / MODEL, self._digest)):
            messages = evaluator.advice() + evaluator.visit_examples() + evaluator.advice()
            if not (self._setup.seeds or messages or evaluator.queries):
                messages += self._own_seeds()
            self._save()
            self._harvest.worker.frontier().counters.add(begun)
        examples.pages.clear()
        await self._send(messages)
        evaluator.is_open = True

    def _own_seeds(self) -> Iterable[Message]:
        """For a strategy without scouts: what the keywords find, and an earlier crawl's best pages."""
        topic = self._brief.topic
        if topic.search and topic.keywords:
            self.evaluator.queries.append(" ".join(topic.keywords))
        earlier = (one for one in read_judgements(topic.earlier) if one.is_relevant) if topic.earlier else ()
        return leads_to(one.url for one in heapq.nlargest(EARLIER_SEEDS, earlier, lambda one: one.relevance))

    async def _ask_queries(self) -> None:
        queries, search = self.evaluator.queries, self._brief.topic.search
        for _ in range(len(queries)):
            assert search
            await self._send(leads_to(await asyncio.to_thread(search, queries.popleft())))

    async def _send(self, messages: Iterable[Message]) -> None:
        self._harvest.worker.frontier().router.send_all(messages)
        await self._harvest.worker.settled().wait()

    def _save(self) -> None:
        started = time.monotonic()
        save(self.evaluator, self._folder / MODEL, self._digest)
        now, self._saved_visits = time.monotonic(), self.evaluator.visits
        self._next_save = now + max(SAVE_INTERVAL, (now - started) / SAVING_SHARE)

    def _forget(self, url: str) -> None:
        self.evaluator.forget(url)

    def _say(self, text: str) -> None:
        self._harvest.coordinator.say(text)

    def _new_evaluator(self) -> PageEvaluator:
        return PageEvaluator(Focus(load_strategy(self._strategy), self._brief.topic), self._brief.drops)

    def _provider(self, address: Callable[[str], str]) -> HttpProvider:
        options = self._setup.options
        self._providers.append(HttpProvider(address, options.headers["User-Agent"], options.delay, self._say))
        return self._providers[-1]
