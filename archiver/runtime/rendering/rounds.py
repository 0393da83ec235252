"""One round of a render: the page runs in a browser until it is done, or has waited too long for its hosts.

With a pause between requests, a page's requests take minutes. So a round that runs out of patience frees its
browser, the frontier finishes the fetches, and the next round finds them in the collection.
"""

import asyncio
import math
import re
import time
from dataclasses import asdict
from typing import TYPE_CHECKING

from archiver.collection.renderings.records import Asked
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.runtime.rendering.answers import Answers, Progress, Sources
from archiver.runtime.rendering.captures import Found
from archiver.web import link as kinds
from archiver.web.cookies import Cookie
from archiver.web.http.digests import digest_of
from archiver.web.rendering import CRASHED, NAVIGATION, TIME_LIMIT, PageRequest, PageResponse, Rendering

if TYPE_CHECKING:
    from archiver.browser import Browser

MIN_ROUNDS = 12
REQUESTS_PER_ROUND = 50  # of a page's limit: a higher one allows more rounds
FIRST_PATIENCE, MOST_PATIENCE = 3.0, 30.0  # seconds of waiting in a round; it doubles with each
SLOW = 0.5  # after waiting that long in all, a page may have given up by itself
TICK = 0.1
KEPT_BODY = 100_000  # of each answer, to judge what the scripts added

_FRAME = re.compile(rb"<(?:i?frame|object|embed)", re.IGNORECASE)


class Round:
    def __init__(self, render: Entry, sources: Sources, jar: list[Cookie]) -> None:
        self.render, self.progress = render, Progress(**render.get(keys.PROGRESS, {}))
        render.pop(keys.AWAITED)
        self.answers = Answers(render, self.progress, sources)
        self.page = page = self.answers.page
        self.rendering: Rendering | None = None
        self.document: PageResponse | None = None
        self.answered: list[tuple[PageRequest, PageResponse | None]] = []
        self.asked: list[Asked] = []
        self.patience = min(FIRST_PATIENCE * 2**self.progress.rounds, MOST_PATIENCE)
        self.is_final = self.lacks_answers = False
        self._jar = [
            _as_set(cookie)
            for cookie in jar
            if "is_ours" not in cookie
            and (cookie["expires"] or math.inf) > time.time()
            and (
                "source" not in cookie
                or page.seed == cookie["source"]["seed"]
                or page.url == cookie["source"]["page"]
            )
        ]
        self._servers_cookies = {f"{cookie['name']}={cookie['value']}" for cookie in jar}
        self._waits: dict[asyncio.Future[Found], PageRequest] = {}
        self._navigations, self._held_up = 0, 0.0

    async def run(self, browser: "Browser", most_requests: int) -> None:
        is_last = self.progress.rounds + 1 >= max(MIN_ROUNDS, most_requests // REQUESTS_PER_ROUND)
        task, waited = asyncio.ensure_future(self._open(browser)), 0.0
        try:
            while not (await asyncio.wait([task], timeout=TICK))[0]:
                waited += TICK * bool(self._waits)
                is_held_up = any(request.kind != kinds.IMAGE for request in self._waits.values())
                self._held_up += TICK * (is_held_up and self.document is not None)
                if waited < self.patience:
                    continue
                self.lacks_answers |= bool(self._waits)
                # A page that is denied its data would report errors, or go elsewhere.
                if is_held_up and not is_last:
                    break
                for wait in self._waits:
                    wait.cancel()
            else:
                self.rendering = task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
        self._conclude(is_last)

    def save(self) -> None:
        self.progress.ordered = self.answers.stand_ins.stored
        self.render.set(keys.PROGRESS, asdict(self.progress))

    def _conclude(self, is_last: bool) -> None:
        progress, render, rendering = self.progress, self.render, self.rendering
        progress.rounds += 1
        is_mistaken = self.answers.stand_ins.correct()
        if rendering:
            # A chain of requests may get further in each round, and show nothing until its end.
            reach = 0 if self.answers.delayed else len(set(rendering.requested))
            texts = (str(reach), rendering.text, *sorted(link.url for link in rendering.links))
            outcome = digest_of(text.encode(errors="replace") for text in texts)
            progress.repeats = progress.repeats + 1 if outcome == progress.outcome else 0
            progress.outcome = outcome
        elif self.lacks_answers and not render.has(keys.HAS_SHOWN):
            render.set(
                keys.AWAITED, [url for url in render.get(keys.AWAITED, ()) if url not in self.answers.delayed]
            )
        self.lacks_answers |= render.has(keys.AWAITED) or bool(self.answers.delayed)
        if rendering and progress.crashes < _retries_after(rendering):
            progress.crashes += 1
            self.is_final = is_last
        elif self.lacks_answers or is_mistaken:
            self.is_final = is_last or bool(rendering and progress.repeats > 1)
        else:
            self.is_final = is_last or not (rendering and self._held_up > SLOW and not progress.repeats)

    async def _open(self, browser: "Browser") -> Rendering | None:
        found = await self._get(PageRequest(self.page.url, NAVIGATION), "")
        self.document, self.answers.page_time = found.response, found.time
        if not self.document:
            return None
        # A page without scripts or frames only has its picture taken.
        behave = self.render.has(keys.SIGNATURE) or bool(_FRAME.search(self.document.body))
        return await browser.render(
            self.render.url.removesuffix("#"), self._answer, self._jar, seed=int(found.time), behave=behave
        )

    async def _answer(self, request: PageRequest) -> PageResponse | None:
        cookies = self._scripts_cookies(request)
        if request.kind == NAVIGATION and request.url == self.page.url:
            self._navigations += 1
            if self._navigations > 1 and cookies and not self.progress.has_reloaded:
                self.document = (await self._get(request, cookies, is_reload=True)).response or self.document
            response = self.document
        else:
            response = (await self._get(request, cookies)).response
            self.answered.append((request, response and response._replace(body=response.body[:KEPT_BODY])))
        self.asked.append(Asked.of(request, response))
        for name, value in response.headers if response else ():
            if name.lower() == "set-cookie":
                self._servers_cookies.add(value.partition(";")[0].strip())
        return response

    async def _get(self, request: PageRequest, cookies: str, is_reload: bool = False) -> Found:
        """It gives nothing if `run` breaks off the wait."""

        def on_wait() -> None:
            self._waits[task] = request

        answers = self.answers
        task = asyncio.ensure_future(
            answers.reload(request, cookies) if is_reload else answers.get(request, cookies, on_wait)
        )
        if is_reload:
            on_wait()
        try:
            await asyncio.wait([task])
            return Found() if task.cancelled() else task.result()
        finally:
            task.cancel()
            self._waits.pop(task, None)

    def _scripts_cookies(self, request: PageRequest) -> str:
        """The crawl's own jar has the others, and in a newer state."""
        header = next((value for name, value in request.headers.items() if name.lower() == "cookie"), "")
        return "; ".join(pair for pair in header.split("; ") if pair not in self._servers_cookies)


def _retries_after(rendering: Rendering) -> int:
    """Then what the page had shown is kept. A frozen process looks like a script that never ends."""
    if CRASHED in rendering.notes:
        return 2
    return int(TIME_LIMIT in rendering.notes and not (rendering.text and rendering.screenshot))


def _as_set(cookie: Cookie) -> tuple[str, str]:
    """A URL, and the Set-Cookie field with which it would give this cookie."""
    attributes = [f"{cookie['name']}={cookie['value']}", f"Path={cookie['path']}"]
    attributes += [f"Domain={cookie['domain']}"] * (not cookie["host_only"]) + ["Secure"] * cookie["secure"]
    return f"http{'s' * cookie['secure']}://{cookie['domain']}/", "; ".join(attributes)
