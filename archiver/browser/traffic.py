"""A page's requests: which go to the crawler, what comes back, and whether more is under way."""

import asyncio
import time
from collections.abc import Callable

from archiver.browser.findings import Findings
from archiver.browser.messages import FROM_SCRIPT, fulfilment, header, request_of
from archiver.browser.polling import Polling
from archiver.browser.protocol import Connection, Json
from archiver.web.link import RESOURCE, SCRIPT, STYLESHEET
from archiver.web.rendering import NAVIGATION, Answer, PageRequest, PageResponse, RenderLimits
from archiver.web.urls import normalize

MAX_RELOADS = 2
DELIVERY_SECONDS = 1.0  # after which a response that the page has not read is taken to be unwanted


class Traffic:
    def __init__(
        self,
        connection: Connection,
        answer: Answer,
        limits: RenderLimits,
        findings: Findings,
        fail: Callable[[BaseException], None],
    ) -> None:
        self.main_frame = ""
        self.count = 0  # of the requests that went to the crawler
        self.polling = Polling(limits.requests_alike)
        self.set_cookies: list[str] = []  # the values of the responses' Set-Cookie fields
        self.is_probing = self.reads_on = False
        self._asked: set[int] = set()
        self._connection, self._answer, self._limits = connection, answer, limits
        self._findings, self._fail = findings, fail
        self._answers: set[asyncio.Task[None]] = set()
        self._loading: set[str] = set()  # what the page has begun, by the Network domain's ids
        self._refused: set[str] = set()
        self._addresses: list[str] = []  # of the page itself, each time it was loaded
        self._waited = self._waiting_since = self._last_answer = 0.0
        self._loads = 0
        self._is_closed = False

    def clock(self) -> float:
        """Seconds that stand still while the page waits for the crawler."""
        return (self._waiting_since if self._answers else time.monotonic()) - self._waited

    def is_quiet(self, since: float) -> bool:
        is_delivering = self._loading and time.monotonic() < max(self._last_answer, since) + DELIVERY_SECONDS
        if not (self._answers or is_delivering):
            self._loading.clear()
        return not (self._answers or is_delivering)

    async def answered(self) -> None:
        while self._answers:
            await asyncio.wait(self._answers)

    async def close(self) -> None:
        self._is_closed = True
        for task in self._answers:
            task.cancel()
        await self.answered()

    def on_event(self, method: str, event: Json) -> None:
        match method:
            case "Fetch.requestPaused" if not self._is_closed:
                self._on_request(event)
            case "Network.requestWillBeSent" if event["request"]["url"].startswith("http"):
                if event["requestId"] not in self._refused:
                    self._loading.add(event["requestId"])
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._loading.discard(event["requestId"])

    def _on_request(self, paused: Json) -> None:
        request, part = request_of(paused, self.main_frame), header(paused["request"], "range")
        if not request or (request.kind == NAVIGATION and not self._may_load(request.url, paused)):
            self._refuse(paused)
        elif self.is_probing and not self._may_probe(request):
            self._hold(paused)
        elif self.count >= self._limits.requests:
            self._findings.note("request-limit")
            self._hold(paused)
        elif not self.polling.allows(request, part, time.monotonic()):
            self._findings.note("polling-ended")
            self._hold(paused)
        else:
            self.count += 1
            self._asked.add(_identity(request))
            if not self._answers:
                self._waiting_since = time.monotonic()
            task = asyncio.create_task(self._serve(paused, request, part))
            self._answers.add(task)
            task.add_done_callback(self._on_served)

    def _may_probe(self, request: PageRequest) -> bool:
        """Nothing new is sent, and only what a router needs is read: the other page gets its own render."""
        if _identity(request) in self._asked:
            return True
        is_needed = request.kind == RESOURCE and (self.reads_on or not self._findings.has_moved)
        return request.method == "GET" and (is_needed or request.kind in (SCRIPT, STYLESHEET))

    def _may_load(self, url: str, paused: Json) -> bool:
        if "redirectedRequestId" in paused:
            self._addresses.append(url)
        elif self._addresses and url not in (
            self._addresses[0],
            self._addresses[-1],
            normalize(self._findings.address),
        ):
            self._findings.went_to(url)
            return False
        elif self._loads > MAX_RELOADS:
            return False
        else:
            self._addresses.append(url)
            self._loads += 1
        return True

    async def _serve(self, paused: Json, request: PageRequest, part: str) -> None:
        response: PageResponse | None = None
        try:
            response = await self._answer(request)
        finally:  # also when the answer was cancelled
            self.polling.answered(request, response, time.monotonic())
            self._findings.requested(request.url, has_failed=not response or response.status >= 400)
            if response and len(response.body) > self._limits.body:
                self._findings.note("body-limit")
                response = None
            if not response:
                self._refuse(paused, "Failed")
        if response:
            self.set_cookies += [value for name, value in response.headers if name.lower() == "set-cookie"]
            given = fulfilment(response, part)
            self._connection.send("Fetch.fulfillRequest", requestId=paused["requestId"], **given)

    def _on_served(self, task: asyncio.Task[None]) -> None:
        self._answers.remove(task)
        self._last_answer = time.monotonic()
        if not self._answers:
            self._waited += self._last_answer - self._waiting_since
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _refuse(self, paused: Json, reason: str = "Aborted") -> None:
        if paused["resourceType"] == "Document":
            reason = "Aborted"  # any other would put an error page in the document's place
        self._connection.send("Fetch.failRequest", requestId=paused["requestId"], errorReason=reason)

    def _hold(self, paused: Json) -> None:
        """A script that gets an error may try again at once, or clear the page. So it gets nothing."""
        self._refused.add(paused.get("networkId", ""))
        self._loading.discard(paused.get("networkId", ""))
        if paused["resourceType"] not in FROM_SCRIPT:
            self._refuse(paused)


def _identity(request: PageRequest) -> int:
    return hash((request.method, request.url, request.body))
