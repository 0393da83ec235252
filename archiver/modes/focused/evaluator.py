"""Page by page: has the strategy judge a response, and turns its verdict into work for the frontier."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archiver.collection.statuses import shows_page
from archiver.focus.focus import Focus, PageVerdict
from archiver.focus.judgements import Judgement, JudgementWriter
from archiver.focus.page import Page
from archiver.focus.reading import read_page
from archiver.focus.topic import Topic
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.frontier.messages import Message, Rescore
from archiver.modes.focused import order
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.order import advised_lead, bounded, follow, hold, linked_as, trail_of
from archiver.web.extract import Extraction
from archiver.web.http.exchange import Exchange
from archiver.web.urls import host_of, normalize

REST = 0.001  # seconds for the fetches under way, between two pages that are judged
TERMS_NOTED = 10
TEXT_FOR_TERMS = 4_000  # characters
LONGEST_TITLE = 300
QUERIES_WAITING = 100  # with more, the provider cannot keep up, and the oldest go


class Evaluation(NamedTuple):
    messages: Sequence[Message] = ()
    left_out: str = ""


class PageEvaluator:
    saved = ("focus", "queries")
    focus: Focus  # once the topic is known in full
    judgements: JudgementWriter

    def __init__(self, topic: Topic, drops: bool) -> None:
        self.examples = ExamplePages(topic)
        self.queries: deque[str] = deque(maxlen=QUERIES_WAITING)
        self.has_studied = False
        self.is_open = False  # whether ordinary pages may be fetched
        self.visits = 0
        self._topic, self._drops = topic, drops
        self._turn = asyncio.Lock()

    async def wait_turn(self) -> None:
        """Judging many pages in a row would stall the fetches, whose hosts then seem slow, and the lease."""
        async with self._turn:
            await asyncio.sleep(REST)

    def revises(self) -> bool:
        return self.has_studied and self.focus.scorer.revises

    def forget(self, url: str) -> None:
        if self.has_studied:
            self.focus.forget(url)

    def see(
        self, entry: Entry, exchange: Exchange, found: Extraction, leads: list[Entry], finished: list[Entry]
    ) -> Evaluation:
        """Score or hold the `leads` of the response to a page's URL. The `finished` ones are done already."""
        return self._see(entry, exchange.head.status, exchange.duration, found, leads, finished)

    def await_render(self, entry: Entry, leads: list[Entry]) -> None:
        """The page will be judged by what it shows in a browser. If that fails, its links go last."""
        links = [lead for lead in leads if lead.role == PAGE and not lead.reason]
        self._pass_over(entry, links, "")

    def see_rendered(
        self, entry: Entry, found: Extraction, leads: list[Entry], finished: list[Entry]
    ) -> Sequence[Message]:
        entry.set(keys.PROVISIONAL, True)
        return self._see(entry, 200, 0.0, found, leads, finished).messages

    def _see(
        self,
        entry: Entry,
        status: int,
        duration: float,
        found: Extraction,
        leads: list[Entry],
        finished: list[Entry],
    ) -> Evaluation:
        if not self.has_studied:
            self.examples.fetched(entry.url)
        links = []
        for lead in leads:
            if lead.role == PAGE and not lead.reason:
                self._redirect(entry, lead) if lead.path[-1] == "R" else links.append(lead)
        is_whole = shows_page(status)
        if not is_whole or found.text is None:
            self._pass_over(entry, links, "" if is_whole else f"status {status}")
            return Evaluation()
        targets = {lead.url for lead in (*links, *finished) if lead.role == PAGE}
        page = read_page(entry.url, found, self._topic.analyzer, duration, targets)
        if not self.has_studied:
            self.examples.keep(page)
        if self.examples.is_passive(entry, linked_as(entry)):
            for lead in links:
                hold(lead, f"{reasons.SCOPE}:link-of-example")
        elif self.has_studied:
            return self._visit(entry, page, leads, links)
        else:
            self.examples.unvisited[entry.url] = entry.encode()
            for lead in links:  # they are queued, and held at their turn unless the model has chosen them
                lead.score = order.UNSCORED
                lead.set(keys.UNFOLLOWED, order.NOT_FOLLOWED)
        return Evaluation()

    async def visit_examples(self, urls: Iterable[str]) -> list[Message]:
        """Judge the pages that came before there was a model, and score their links."""
        messages: list[Message] = []
        for url in urls:
            await self.wait_turn()
            entry = Entry.decode(self.examples.unvisited[url])
            verdict = self._judge(entry, self.examples.page(url))
            path, depth = entry.path_after("L"), entry.depth + 1
            for target, score in verdict.scores.items():
                lead = Entry(target, host_of(target), PAGE, path, url, entry.seed, depth)
                messages.append(follow(lead, bounded(score), verdict.trail))
            messages += self._review()
        return messages

    def advice(self, is_idle: bool = False) -> list[Message]:
        """The scouts' seeds and revisits. Their queries are left in `queries`."""
        advice = self.focus.advise(is_idle)
        if self._topic.search:
            self.queries += advice.queries
        return [*leads_to(advice.seeds), *leads_to(advice.revisits, is_revisit=True)]

    def _visit(self, entry: Entry, page: Page, leads: list[Entry], links: list[Entry]) -> Evaluation:
        verdict, scored = self._judge(entry, page), {link.url for link in page.links}
        for lead in links:
            if (score := verdict.scores.get(lead.url)) is not None:
                follow(lead, bounded(score), verdict.trail)
            elif verdict.is_expanded and lead.url not in scored:
                follow(lead, order.UNSCORED, verdict.trail)
            else:
                hold(lead, order.NOT_FOLLOWED)
        left_out = "" if self._is_stored(entry, verdict) else reasons.OFF_TOPIC
        for lead in leads if left_out else ():
            if lead.role == EMBED and not lead.reason:
                hold(lead, f"{reasons.SCOPE}:embed-of-off-topic-page")
        return Evaluation([*self._review(), *self.advice()], left_out)

    def _judge(self, entry: Entry, page: Page) -> PageVerdict:
        is_repeat = bool(entry.get(keys.REVISIT))
        verdict = self.focus.visit(page, linked_as(entry), trail_of(entry), entry.depth, is_repeat)
        entry.set(keys.ANSWERED, True)
        self.visits += 1
        if not is_repeat:
            words = Counter(self._topic.analyzer.words(page.text[:TEXT_FOR_TERMS]))
            self.judgements.write(
                Judgement(
                    round(time.time(), 3),
                    page.url,
                    page.title[:LONGEST_TITLE],
                    float(verdict.visit.relevance),
                    bool(verdict.visit.is_relevant),
                    [word for word, _ in words.most_common(TERMS_NOTED)],
                    self._is_stored(entry, verdict),
                )
            )
        return verdict

    def _is_stored(self, entry: Entry, verdict: PageVerdict) -> bool:
        """A page that is judged by its render has been stored before that."""
        return (
            not self._drops
            or entry.has(keys.PROVISIONAL)
            or not entry.depth
            or bool(verdict.visit.is_relevant)
        )

    def _review(self) -> list[Rescore]:
        return [Rescore(host_of(url), url, bounded(score)) for url, score in self.focus.review().items()]

    def _redirect(self, entry: Entry, lead: Entry) -> None:
        follow(lead, entry.score, trail_of(entry))
        lead.set(keys.LINKED_AS, linked_as(entry))
        if first := entry.get(keys.FIRST):
            lead.set(keys.FIRST, first)
        if entry.get(keys.REVISIT):
            lead.set(keys.REVISIT, True)
        entry.set(keys.ANSWERED, True)
        if not self.has_studied:
            self.examples.move(entry.url, lead.url)

    def _pass_over(self, entry: Entry, links: list[Entry], error: str) -> None:
        """There is no page to judge. What a feed lists is followed last, and an error page's links not."""
        if not self.has_studied:
            self.examples.problems[entry.url] = error or "not an HTML page"
        for lead in links:
            if error or self.examples.is_passive(entry, linked_as(entry)):
                hold(lead, order.NOT_FOLLOWED)
            else:
                follow(lead, order.UNSCORED, trail_of(entry))


def leads_to(urls: Iterable[str], is_revisit: bool = False) -> list[Entry]:
    return [advised_lead(url, is_revisit) for url in map(normalize, urls) if url]
