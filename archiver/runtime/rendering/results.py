"""What a render's turn and a round's end mean for the frontier, the middlewares and the WARC."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from archiver.collection.warc.records import Provenance, RenderingRecords
from archiver.collection.writing.writer import ArchiveWriter
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.recorder import Fetch
from archiver.frontier.renders import page_of, route_of
from archiver.frontier.reports import FetchReport
from archiver.frontier.rules import Rules
from archiver.items import Rendered
from archiver.policies.rendering import RenderPolicy
from archiver.runtime.rendering.rounds import Round
from archiver.web.cookies import ChoiceSource, remember_cookies
from archiver.web.link import Link
from archiver.web.rendering import PageResponse
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

MAX_FAILURES = 4
MAX_ROUTES = 10_000  # at a host: no quota of pages counts them
_ROUTES = "#routes"


class Result(NamedTuple):
    round: Round
    failure: str = ""  # of the browser
    new_links: Sequence[Link] = ()
    records: RenderingRecords | None = None  # of a final round
    is_broken_off: bool = False  # by a pause, or since the domain goes to another worker
    is_needless: bool = False  # the page can run no code


class Results:
    """The page's host must be in the frontier's cache."""

    def __init__(
        self, frontier: Frontier, rules: Rules, archive: ArchiveWriter, middlewares: Sequence[object]
    ) -> None:
        self._frontier, self._rules, self._archive, self._middlewares = frontier, rules, archive, middlewares

    def refusal(self, render: Entry) -> str:
        """The reason not to begin this render, or "". A route is judged like a page."""
        if render.url.endswith("#"):
            return ""
        page, queue = self._page_of(render), self._frontier.host(render)
        page.url, host = render.url, self._frontier.host(page)
        queue.patterns[_ROUTES] = routes = queue.patterns.get(_ROUTES, 0) + 1
        reason = self._rules.judge(page, host) or self._rules.doubt(page, host).reason
        reason = reason or (f"{reasons.QUOTA}:routes" if routes > MAX_ROUTES else "")
        return reason and f"{reasons.UNRENDERED}:{reason}"

    def take_in(self, result: Result, now: float) -> None:
        round_, frontier = result.round, self._frontier
        render = round_.render
        if result.is_needless:
            host = frontier.host(self._page_of(render))
            RenderPolicy.learn(render.get(keys.SIGNATURE, ""), has_gain=False, host=host)
            frontier.skip(render, reasons.PASSED_OVER, now)
            return
        round_.save()
        if result.failure or result.is_broken_off:
            render.pop(keys.AWAITED)
            render.attempts += result.failure in ("hung", "crashed")
            if render.attempts >= MAX_FAILURES:
                self._fail(render, result.failure, now)
            else:
                frontier.requeue(render, now, now)
        elif result.records:
            self._finish(round_, self._rendered(result), result.records, now)
        elif round_.is_final:
            self._fail(render, "no-page", now)
        else:
            if round_.rendering and round_.lacks_answers and not render.has(keys.HAS_SHOWN):
                render.set(keys.HAS_SHOWN, True)
                rendered = self._rendered(result)
                frontier.router.send_all([*rendered.leads, *rendered.messages])
            elif not round_.document and round_.answers.delayed:
                render.set(keys.HAS_SHOWN, True)
            frontier.requeue(render, now, now)

    def _rendered(self, result: Result) -> Rendered:
        round_, rendering = result.round, result.round.rendering
        assert rendering and round_.document
        page = self._page_of(round_.render)
        # What a cookie wall gave way to is there thanks to its script.
        document = round_.document._replace(body=b"") if round_.progress.has_reloaded else round_.document
        rendered = Rendered(
            page,
            round_.render,
            rendering,
            document,
            round_.is_final,
            rendering.links,
            result.new_links,
            answers=round_.answered,
        )
        self._keep_cookies(page, rendering.cookies)
        for middleware in self._middlewares:
            if process := getattr(middleware, "process_rendering", None):
                process(rendered)
        # What the page asked for has been dealt with, perhaps by a stand-in or as a tracker.
        asked = {request.url for request, _ in round_.answered if request.method == "GET"}
        # <link rel=prefetch> reads as a link to a page, whatever it turned out to be.
        code = {request.url for request, response in round_.answered if response and _is_code(response)}
        leads = [
            lead
            for lead in rendered.leads
            if not ("#" in lead.url or lead.url in code or (lead.role == EMBED and lead.url in asked))
        ]
        routes = (lead for lead in rendered.leads if "#" in lead.url and not lead.reason)
        rendered.leads = [*leads, *(route_of(round_.render, lead) for lead in routes)]
        return rendered

    def _finish(self, round_: Round, rendered: Rendered, records: RenderingRecords, now: float) -> None:
        page, rendering, progress = rendered.entry, rendered.rendering, round_.progress
        position = self._archive.write_rendering(records, Provenance(page.via, page.path, page.seed, PAGE))
        notes = (
            "rendered",
            f"rounds:{progress.rounds}",
            f"requests:{len(rendering.requested)}",
            f"failed:{len(rendering.failed)}",
            f"new-links:{len(rendered.new_links)}",
            "render-limit:rounds" if round_.lacks_answers and progress.repeats < 2 else "",
            *rendered.notes,
            *rendering.notes,
        )
        duration = now - progress.started
        fetch = Fetch(
            reasons.RENDERED, records.size, "", records.digest, progress.started, duration, notes, *position
        )
        self._frontier.finish(
            FetchReport(round_.render, fetch, rendered.leads, rendered.outside, None, rendered.messages)
        )

    def _fail(self, render: Entry, why: str, now: float) -> None:
        render.pop(keys.PROGRESS)
        self._frontier.skip(render, f"{reasons.RENDER_FAILED}:{why}", now)

    def _keep_cookies(self, page: Entry, cookies: Sequence[tuple[str, str]]) -> None:
        """As with a link's, a choice such as a language goes no further than its page."""
        domain = self._frontier.host(page).domain
        source = ChoiceSource(page=page.url, referer=page.via, seed="", is_switch=False)
        for url, value in cookies:
            if domain_of(host_of(url)) == domain.name:
                remember_cookies(domain.cookies, url, [value], time.time(), source)
                self._frontier.cookies_changed(domain)

    def _page_of(self, render: Entry) -> Entry:
        page = page_of(render)
        self._frontier.cache.changed_hosts.add(self._frontier.host(page))
        return page


def _is_code(response: PageResponse) -> bool:
    types = (value.partition(";")[0] for name, value in response.headers if name.lower() == "content-type")
    return any(kind.strip().endswith(("javascript", "/css")) for kind in types)
