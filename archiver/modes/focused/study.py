"""Makes a worker ready to judge pages: it leads the study of the examples, or takes over its result."""

import asyncio
import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from archiver.errors import ArchiverError, RecoverableError
from archiver.focus.focus import Focus
from archiver.focus.judgements import read_judgements
from archiver.focus.parts import Strategy
from archiver.focus.saving import dumps, loads
from archiver.focus.topic import Topic
from archiver.frontier.messages import Message
from archiver.modes.focused.evaluator import PageEvaluator, leads_to
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.gathering import gather
from archiver.modes.focused.model_file import ModelFile
from archiver.modes.focused.start import POLL_INTERVAL, SharedStart, Start, exchange_messages
from archiver.runtime.setup.mode import WorkerView
from archiver.web.urls import normalize

SEEDS_AS_EXAMPLES = 500  # of a longer list, the rest are only seeds
EARLIER_SEEDS = 50


@dataclass
class Study:
    topic: Topic
    digest: str
    strategy: Strategy
    evaluator: PageEvaluator
    model: ModelFile
    shared: SharedStart
    worker: WorkerView
    say: Callable[[str], None]

    async def run(self, seeds: Iterable[str], patience: float) -> None:
        """Until the crawl has its start. Ordinary pages may be fetched a little sooner."""
        has_waited = False
        while not (start := await self.shared.published()):
            if await self.shared.claim():
                await self._lead(list(islice(seeds, SEEDS_AS_EXAMPLES)), patience)
                return
            has_waited = True
            await asyncio.sleep(POLL_INTERVAL)
        await self._join(start)
        if has_waited:  # or the examples' links would come to their turn before their scores
            await exchange_messages(self.worker)
        await self._open()

    async def _lead(self, seeds: list[str], patience: float) -> None:
        evaluator, examples = self.evaluator, self.evaluator.examples
        self._make_focus(seeds)
        # Also after a stop: a part learns in `wants` what each page is wanted for.
        wanted = await asyncio.to_thread(evaluator.focus.wants)
        examples.wanted = list(filter(None, map(normalize, wanted)))
        await gather(examples, self.shared, self.worker, patience)
        if warning := examples.warning():
            self.say(warning)
        await self._study(examples)
        messages = evaluator.advice()
        messages += await evaluator.visit_examples(examples.unvisited) + evaluator.advice()
        if not (seeds or messages or evaluator.queries):
            messages += self._own_seeds()
        self.model.save()
        start, frontier = Start(seeds, dumps(examples, self.digest), dumps(evaluator, self.digest)), None
        while not (frontier and await self.shared.is_published()):
            if frontier is not self.worker.frontier():  # a lost lease costs what was not committed
                frontier = self.worker.frontier()
                self.shared.publish(start, messages)
                await self._open()
            await asyncio.sleep(POLL_INTERVAL)

    async def _join(self, start: Start) -> None:
        evaluator, examples = self.evaluator, self.evaluator.examples
        self._make_focus(start.seeds)
        studied = ExamplePages(self.topic)
        await asyncio.to_thread(loads, studied, start.examples, self.digest)
        await self.shared.read_notes(only_own=True)
        await self._study(studied)
        if not self.model.restore():
            loads(evaluator, start.model, self.digest)
            evaluator.queries.clear()  # they were the leader's to ask
        late = [url for url in examples.unvisited if url not in studied.unvisited]
        self.shared.use_notes(await evaluator.visit_examples(late))

    def _make_focus(self, seeds: Iterable[str]) -> None:
        if self.topic.is_empty:
            self.topic.positive = list(seeds)
        self.evaluator.focus = Focus(self.strategy, self.topic)

    async def _study(self, examples: ExamplePages) -> None:
        """In a thread, since it can take many seconds. Nothing else uses the strategy until `has_studied`."""
        try:
            await asyncio.to_thread(lambda: self.evaluator.focus.study(examples.gathered()))
        except ArchiverError as error:
            raise RecoverableError(str(error)) from error
        self.evaluator.has_studied = True

    async def _open(self) -> None:
        self.evaluator.examples.pages.clear()
        await self.worker.settled().wait()
        self.evaluator.is_open = True

    def _own_seeds(self) -> Iterable[Message]:
        """For a strategy without scouts: what the keywords find, and an earlier crawl's best pages."""
        topic = self.topic
        if topic.search and topic.keywords:
            self.evaluator.queries.append(" ".join(topic.keywords))
        earlier = (one for one in read_judgements(topic.earlier) if one.is_relevant) if topic.earlier else ()
        return leads_to(one.url for one in heapq.nlargest(EARLIER_SEEDS, earlier, lambda one: one.relevance))
