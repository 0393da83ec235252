"""Scheduler middlewares: choose the pages to render before traps and the mode see them, and ask after."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.crawls.outcomes.repeats import Repeats
from archiver.frontier import keys, render_notes
from archiver.frontier.entry import PAGE
from archiver.frontier.frontier import Frontier
from archiver.frontier.renders import RenderAfterAll, queue_of, render_of
from archiver.items import Capture, Rendered
from archiver.policies.rendering import Gains, RenderPolicy, Trace
from archiver.policies.traps.history import HostHistory
from archiver.policies.traps.marks import Mark, mark_of
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current
from archiver.web.markup.text import PageText


class _PolicyMiddleware(SchedulingMiddleware):
    def __init__(self, guard: Guard, policy: RenderPolicy, frontier: Current[Frontier]) -> None:
        super().__init__(guard)
        self._policy, self._frontier = policy, frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Also with render=never, since a seed that is added later may ask for it."""
        context = CrawlContext.of(crawler)
        policy = RenderPolicy(context.options.render, context.scope.index.seeds)
        return cls(context.guard, policy, context.worker.frontier)


class ChooseRendersMiddleware(_PolicyMiddleware):
    def __init__(self, guard: Guard, policy: RenderPolicy, frontier: Current[Frontier]) -> None:
        super().__init__(guard, policy, frontier)
        self._gains, self._repeats = Gains(), Repeats()

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        item: Capture = capture.item
        page = item.entry
        if self._policy.mode_of(page) == "never" or page.has(keys.RECHECK):
            return
        if not page.has(keys.SCRIPTED):
            self._gains.know([link.url for link in item.links])
        is_whole = item.unchanged or item.exchange.head.status == 200
        if page.role == PAGE and is_whole and "#" not in page.url and item.page_text is not None:
            host = self._frontier().host(page)
            mark = mark_of(page.url, item.exchange.head, item.page_text)
            # A site that marks all its pages has said nothing about any.
            is_marked = mark is Mark.NO_CONTENT and HostHistory(host.patterns, 0).sound_pages > 1
            item.render = self._policy.choose(page, response.body, item.notes, host, is_marked)

    def process_rendering(self, rendered: Rendered) -> None:
        if not rendered.is_final:
            return
        page, render, rendering = rendered.entry, rendered.render, rendered.rendering
        trace = Trace(page.url, rendered.page, rendering, rendered.answers)
        gain, notes = self._gains.of(trace), render_notes.of_entry(render)
        why = render_notes.value_of(notes, render_notes.WHY)
        notes.append(gain.note)
        if why in (render_notes.SHELL, render_notes.ROUTE):
            notes.append(trace.emptiness())
        if why == render_notes.SHELL and not notes[-1]:
            notes.append(
                self._repeats.of_page(page, page.url, PageText(rendering.text), rendering.links, False)
            )
        rendered.is_news = any(gain) or render.has(keys.PROVISIONAL) or why == render_notes.ROUTE
        rendered.notes += filter(None, notes)
        if (template := render.get(keys.SIGNATURE)) and self._policy.learn(
            template, any(gain), self._frontier().host(page)
        ):
            rendered.messages.append(RenderAfterAll(queue_of(page.host), template))


class RequestRendersMiddleware(_PolicyMiddleware):
    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        item: Capture = capture.item
        if (choice := item.render) and not item.left_out:
            self._policy.count(choice, self._frontier().host(item.entry))
            render = render_of(item.entry, item.leads, choice.template, pass_over=not choice.why)
            if choice.why:
                render.set(keys.WHY_RENDERED, choice.why)
            if choice.is_provisional:
                render.set(keys.PROVISIONAL, True)
            elif choice.is_marked:
                render.set(keys.NO_CONTENT, True)
            item.messages = [*item.messages, render]
