"""A focused crawl from start to end. Each worker has a model of its own, and judges the pages it fetches."""

import asyncio
import json
import random
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile
from archiver.errors import ArchiverError, RecoverableError
from archiver.files import remove_abandoned_drafts
from archiver.focus.focus import Focus
from archiver.focus.judgements import JudgementWriter
from archiver.focus.strategies import DEFAULT
from archiver.focus.topic import Topic
from archiver.frontier import keys
from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.messages import Message
from archiver.frontier.store import Batch, Store
from archiver.items import Capture, Rendered
from archiver.modes.focused.ending import Ending
from archiver.modes.focused.evaluator import PageEvaluator, leads_to
from archiver.modes.focused.model_file import ModelFile
from archiver.modes.focused.order import BestFirst
from archiver.modes.focused.providers import HttpProvider, backlinks_address, search_address
from archiver.modes.focused.quota import Claims
from archiver.modes.focused.rules import FocusRules
from archiver.modes.focused.start import POLL_INTERVAL, SharedStart
from archiver.modes.focused.study import SEEDS_AS_EXAMPLES, Study
from archiver.modes.focused.terms import (
    STORED_TERMS,
    Arguments,
    Terms,
    checked_strategy,
    next_terms,
    refuse_other_topic,
    topic_digest,
)
from archiver.modes.focused.upgrade import move_examples
from archiver.modes.focused.vectors import open_vectors
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.runtime.setup.mode import Mode, WorkerView
from archiver.runtime.setup.options import Options
from archiver.web.extract import Extraction
from archiver.web.markup.text import PageText


class FocusedMode(Mode):
    def __init__(
        self, arguments: Arguments, topic: Topic, options: Options, scope: Scope, seeds: SeedFile | None
    ) -> None:
        super().__init__(options, scope, seeds)
        self._arguments, self._topic = arguments, topic
        self._is_divided = arguments.is_on_redis or options.processes > 1
        self._providers: list[HttpProvider] = []
        if topic.search_url:
            topic.search = self._provider(partial(search_address, topic.search_url))
        if topic.backlinks_url:
            topic.backlinks = self._provider(partial(backlinks_address, topic.backlinks_url))
        strategy = checked_strategy(arguments.strategy or DEFAULT, self._is_divided)
        if not (topic.is_empty and arguments.is_on_redis):  # there the seeds may be another machine's
            if topic.is_empty:
                topic.positive = list(islice(scope.index.seeds, SEEDS_AS_EXAMPLES))
            if topic.is_empty:
                raise ArchiverError("the topic is empty: give seeds, keywords= or examples in a topic file")
            Focus(strategy, topic)  # refuses a topic that lacks what the strategy needs
        self._digest = topic_digest(arguments, topic)
        self._evaluator = PageEvaluator(topic, arguments.drops)
        self.policy = BestFirst(self._evaluator.revises, self._evaluator.forget)

    # In the coordinator

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        self._crawl, self._store, self._output = crawl, store, say
        if not self._arguments.is_on_redis:
            self._settle(crawl.state.get("focus", {}))
        remove_abandoned_drafts(crawl.folder)

    async def prepare(self) -> None:
        await move_examples(self._crawl.folder, self._store, self._topic, self._digest)
        before = None
        # Fetching word vectors takes long, and another machine may set the terms meanwhile.
        while self._arguments.is_on_redis and (stored := await _terms_in(self._store)) != before:
            if await self._store.live_workers():
                refuse_other_topic(stored, self._digest, self._crawl.name)
            self._settle(stored)
            before = stored
        await self._store.commit(Batch(values={STORED_TERMS: json.dumps(self._crawl.state["focus"])}))

    def _settle(self, before: Terms) -> None:
        terms = next_terms(before, self._arguments, self._digest, self._crawl.name, self._say)
        checked_strategy(terms["strategy"], self._is_divided)
        self._crawl.update(focus=terms)
        if self._arguments.topic_file:
            self._crawl.keep_copy(self._arguments.topic_file, "topic")

    # In each worker

    def make_rules(self, counters: Counters, traps: Traps | None) -> CrawlRules:
        rules = FocusRules(self._evaluator, self.scope, self.options.limits, counters, traps)
        self._claims = rules.claims = Claims(counters) if self._is_divided else None
        return rules

    def enter(self, crawl: Crawl, number: int, say: Callable[[str], None]) -> None:
        self._crawl, self._output = crawl, say
        self._evaluator.judgements = JudgementWriter(crawl.folder)
        self._model = ModelFile(self._evaluator, crawl.folder, number, self._digest)

    def attach(self, worker: WorkerView) -> None:
        super().attach(worker)
        self._start = SharedStart(worker, self._evaluator.examples, self._digest)

    async def pace(self, entry: Entry) -> None:
        if entry.role == PAGE:
            await self._evaluator.wait_turn()

    def process_capture(self, capture: Capture) -> None:
        if capture.found and capture.render and capture.render.is_provisional and self._evaluator.has_studied:
            self._evaluator.await_render(capture.entry, capture.leads)
        elif capture.found:
            capture.messages, capture.left_out = self._evaluator.see(
                capture.entry, capture.exchange, capture.found, capture.leads, capture.finished
            )
            self._start.send_notes()

    def process_rendering(self, rendered: Rendered) -> None:
        page, shown = rendered.entry, rendered.rendering
        if not (rendered.is_final and rendered.is_news):
            rendered.leads = [lead for lead in rendered.leads if lead.role != PAGE]
            return
        if self._evaluator.has_studied and not rendered.render.has(keys.PROVISIONAL):  # it has been judged
            page.set(keys.REVISIT, True)
        found = Extraction(rendered.links, (), PageText(shown.text), 0, 0, (), "", (), False, shown.title, {})
        rendered.messages += self._evaluator.see_rendered(page, found, rendered.leads, rendered.finished)
        self._start.send_notes()

    async def work(self) -> None:
        tasks = [asyncio.ensure_future(job()) for job in (self._crawl_topic, self._keep_claiming)]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()

    async def _keep_claiming(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL * random.uniform(1, 2))  # or two might always ask at once
            if self._claims:
                await self._claims.renew(self.worker.frontier(), self.worker.id())

    async def _crawl_topic(self) -> None:
        await self._begin()
        ending = Ending(self.worker, self.options.idle_time)
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            await self._ask_queries()
            self._model.save_if_due()
            if self.worker.has_work() or self._evaluator.queries:
                continue
            if ending.has_news():
                await self._send(self._evaluator.advice(is_idle=True))
            elif await ending.is_agreed():
                break
        if not (
            self.scope.index.seeds or self._evaluator.visits or self.worker.frontier().counters.get("pages")
        ):
            raise RecoverableError("the topic led to no page: give a seed list with -a seeds=FILE")

    def close(self, is_sound: bool) -> None:
        for provider in self._providers:
            provider.close()
        self._evaluator.judgements.close()
        if is_sound and self._evaluator.is_open:
            self._model.save()

    async def _begin(self) -> None:
        terms = await _terms_in(self.worker.frontier().store)
        refuse_other_topic(terms, self._digest, self._crawl.name)
        self._topic.vectors = open_vectors(terms, lambda _: None)[1]  # the coordinator has said which
        strategy = checked_strategy(terms["strategy"], self._is_divided)
        study = Study(
            self._topic,
            self._digest,
            strategy,
            self._evaluator,
            self._model,
            self._start,
            self.worker,
            self._say,
        )
        await study.run(self.scope.index.seeds, self._arguments.example_wait)

    async def _ask_queries(self) -> None:
        queries, search = self._evaluator.queries, self._topic.search
        for _ in range(len(queries)):
            assert search
            if self._is_divided:  # the provider's pause holds for all workers together
                [wait] = await self.worker.frontier().store.reserve({"search": self.options.delay})
                await asyncio.sleep(wait)
            await self._send(leads_to(await asyncio.to_thread(search, queries.popleft())))

    async def _send(self, messages: Iterable[Message]) -> None:
        self.worker.frontier().router.send_all(messages)
        await self.worker.settled().wait()

    def _say(self, text: str) -> None:
        self._output(text)

    def _provider(self, address: Callable[[str], str]) -> HttpProvider:
        agent, pause = self.options.headers["User-Agent"], self.options.delay
        self._providers.append(HttpProvider(address, agent, pause, self._say, self.options.proxy))
        return self._providers[-1]


async def _terms_in(store: Store) -> Terms:
    terms: Terms = json.loads(await store.value(STORED_TERMS) or "{}")
    return terms
