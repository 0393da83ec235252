"""A focused crawl from start to end: examples, study, the scouts' queries, and the saved model."""

import asyncio
import hashlib
import heapq
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile
from archiver.errors import ArchiverError, RecoverableError
from archiver.files import remove_abandoned_drafts
from archiver.focus.focus import Focus
from archiver.focus.judgements import JudgementWriter, read_judgements
from archiver.focus.saving import restore, save
from archiver.focus.strategies import DEFAULT, load_strategy
from archiver.focus.topic import Topic
from archiver.frontier import keys
from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE
from archiver.frontier.messages import Message
from archiver.frontier.store import Store
from archiver.items import Capture, Rendered
from archiver.modes.focused.evaluator import PageEvaluator, leads_to
from archiver.modes.focused.gathering import POLL_INTERVAL, gather
from archiver.modes.focused.order import BestFirst
from archiver.modes.focused.providers import HttpProvider, backlinks_address, search_address
from archiver.modes.focused.rules import FocusRules
from archiver.modes.focused.vectors import open_vectors
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.options import Options
from archiver.runtime.setup.stores import totals_in
from archiver.web.extract import Extraction
from archiver.web.markup.text import PageText
from archiver.web.urls import normalize

MODEL, EXAMPLES = "model.zip", "examples.zip"
SEEDS_AS_EXAMPLES = 500  # of a longer list, the rest are only seeds
EARLIER_SEEDS = 50
SAVE_INTERVAL = 5.0
SAVING_SHARE = 0.02  # of the crawl's time at most, so a large model is saved less often


class Arguments(NamedTuple):
    topic_file: Path | None
    keywords: str | None
    strategy: str | None
    drops: bool  # pages that are off the topic
    example_wait: float


class FocusedMode(Mode):
    """The coordinator's steps and the worker's share one model, so they need to be in one process."""

    def __init__(
        self, arguments: Arguments, topic: Topic, options: Options, scope: Scope, seeds: SeedFile | None
    ) -> None:
        super().__init__(options, scope, seeds)
        self._arguments, self._topic, file = arguments, topic, arguments.topic_file
        self._providers: list[HttpProvider] = []
        if topic.search_url:
            topic.search = self._provider(partial(search_address, topic.search_url))
        if topic.backlinks_url:
            topic.backlinks = self._provider(partial(backlinks_address, topic.backlinks_url))
        if topic.is_empty:
            topic.positive = list(islice(scope.index.seeds, SEEDS_AS_EXAMPLES))
            if not topic.positive:
                raise ArchiverError("the topic is empty: give seeds, keywords= or examples in a topic file")
        said = (arguments.keywords, file and file.read_bytes(), list(map(str, topic.positive)))
        self._digest = hashlib.sha256(repr(said).encode()).hexdigest()[:16]
        self._strategy = arguments.strategy or DEFAULT
        self._evaluator = self._new_evaluator()
        self.policy = self._order = BestFirst(lambda: self._evaluator.focus.scorer.revises, self._forget)
        self._saved_visits, self._next_save = 0, 0.0

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        self._folder, self._store, self._output = crawl.folder, store, say
        arguments, before = self._arguments, crawl.state.get("focus", {})
        has_topic = bool(arguments.topic_file or arguments.keywords)
        advice = "continue it that way, or start another with crawl=NAME"
        if (strategy := before.get("strategy", self._strategy)) != self._strategy:
            if arguments.strategy:
                raise ArchiverError(f"the crawl {crawl.name} was started with strategy={strategy}: {advice}")
            self._strategy = strategy
            self._evaluator = self._new_evaluator()
        if before.get("has_topic") and not has_topic:
            raise ArchiverError(f"the crawl {crawl.name} was started with topic= or keywords=: {advice}")
        if before.get("topic", self._digest) != self._digest:
            say("The topic differs from the last run's, so the model starts anew.")
        now: dict[str, object] = {"strategy": self._strategy, "topic": self._digest, "has_topic": has_topic}
        if self._strategy == DEFAULT:
            source, self._topic.vectors = open_vectors(before, say)
            if source:
                now["vectors"], self._evaluator = source._asdict(), self._new_evaluator()
        crawl.update(focus=now)
        if arguments.topic_file:
            crawl.keep_copy(arguments.topic_file, "topic")
        remove_abandoned_drafts(self._folder)
        self._evaluator.judgements = JudgementWriter(self._folder)

    def make_rules(self, counters: Counters, traps: Traps | None) -> CrawlRules:
        return FocusRules(self._evaluator, self.scope, self.options.limits, counters, traps)

    def process_capture(self, capture: Capture) -> None:
        if capture.found and capture.render and capture.render.is_provisional and self._evaluator.has_studied:
            self._evaluator.await_render(capture.entry, capture.leads)
        elif capture.found:
            capture.messages, capture.left_out = self._evaluator.see(
                capture.entry, capture.exchange, capture.found, capture.leads, capture.finished
            )

    def process_rendering(self, rendered: Rendered) -> None:
        page, shown = rendered.entry, rendered.rendering
        if not (rendered.is_final and rendered.is_news):
            rendered.leads = [lead for lead in rendered.leads if lead.role != PAGE]
            return
        if self._evaluator.has_studied and not rendered.render.has(keys.PROVISIONAL):  # it has been judged
            page.set(keys.REVISIT, True)
        found = Extraction(rendered.links, (), PageText(shown.text), 0, 0, (), "", (), False, shown.title, {})
        rendered.messages += self._evaluator.see_rendered(page, found, rendered.leads, rendered.finished)

    async def work(self) -> None:
        await self._begin()
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            await self._ask_queries()
            if self._evaluator.visits > self._saved_visits and time.monotonic() > self._next_save:
                self._save()
            if not (self.worker.has_work() or self._evaluator.queries):
                admitted = self._order.admitted
                await self._send(self._evaluator.advice(is_idle=True))
                await self._ask_queries()
                if self._order.admitted == admitted:
                    break
        if not (self.seeds or self._evaluator.visits or self.worker.frontier().counters.get("pages")):
            raise RecoverableError("the topic led to no page: give a seed list with -a seeds=FILE")

    def close(self, is_sound: bool) -> None:
        for provider in self._providers:
            provider.close()
        self._evaluator.judgements.close()
        if is_sound and self._evaluator.is_open:
            self._save()
        elif is_sound and self._evaluator.examples.pages and not self._evaluator.has_studied:
            save(self._evaluator.examples, self._folder / EXAMPLES, self._digest)

    async def _begin(self) -> None:
        evaluator, examples, focus = self._evaluator, self._evaluator.examples, self._evaluator.focus
        # This count is committed with the scores of the examples' links: without it they are scored again.
        begun = f"focus/{self._digest}"
        has_begun = (await totals_in(self._store)).get(begun)
        if not (restore(examples, self._folder / EXAMPLES, self._digest) and has_begun):
            # Also after a stop: a part learns in `wants` what each page is wanted for.
            examples.wanted = list(filter(None, map(normalize, await asyncio.to_thread(focus.wants))))
            await gather(examples, self.worker, self._arguments.example_wait)
            if warning := examples.warning():
                self._say(warning)
            save(examples, self._folder / EXAMPLES, self._digest)
        try:
            focus.study(examples.gathered())
        except ArchiverError as error:
            raise RecoverableError(str(error)) from error
        evaluator.has_studied, messages = True, []
        if not (has_begun and restore(evaluator, self._folder / MODEL, self._digest)):
            messages = evaluator.advice() + evaluator.visit_examples() + evaluator.advice()
            if not (self.seeds or messages or evaluator.queries):
                messages += self._own_seeds()
            self._save()
            self.worker.frontier().counters.add(begun)
        examples.pages.clear()
        await self._send(messages)
        evaluator.is_open = True

    def _own_seeds(self) -> Iterable[Message]:
        """For a strategy without scouts: what the keywords find, and an earlier crawl's best pages."""
        topic = self._topic
        if topic.search and topic.keywords:
            self._evaluator.queries.append(" ".join(topic.keywords))
        earlier = (one for one in read_judgements(topic.earlier) if one.is_relevant) if topic.earlier else ()
        return leads_to(one.url for one in heapq.nlargest(EARLIER_SEEDS, earlier, lambda one: one.relevance))

    async def _ask_queries(self) -> None:
        queries, search = self._evaluator.queries, self._topic.search
        for _ in range(len(queries)):
            assert search
            await self._send(leads_to(await asyncio.to_thread(search, queries.popleft())))

    async def _send(self, messages: Iterable[Message]) -> None:
        self.worker.frontier().router.send_all(messages)
        await self.worker.settled().wait()

    def _save(self) -> None:
        started = time.monotonic()
        save(self._evaluator, self._folder / MODEL, self._digest)
        now, self._saved_visits = time.monotonic(), self._evaluator.visits
        self._next_save = now + max(SAVE_INTERVAL, (now - started) / SAVING_SHARE)

    def _forget(self, url: str) -> None:
        self._evaluator.forget(url)

    def _say(self, text: str) -> None:
        self._output(text)

    def _new_evaluator(self) -> PageEvaluator:
        return PageEvaluator(Focus(load_strategy(self._strategy), self._topic), self._arguments.drops)

    def _provider(self, address: Callable[[str], str]) -> HttpProvider:
        agent, pause = self.options.headers["User-Agent"], self.options.delay
        self._providers.append(HttpProvider(address, agent, pause, self._say, self.options.proxy))
        return self._providers[-1]
