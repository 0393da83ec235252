"""Downloader middleware: tells the frontier how a fetch went. The frontier does the waiting."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from traceback import clear_frames
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.fetch.errors import FetchError
from archiver.frontier import keys, reasons
from archiver.frontier.entry import ROBOTS, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.pauses import RETRIES
from archiver.frontier.prerequisites import is_probe
from archiver.policies import scripted
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import ASK_AGAIN, BODY_NOTES, ENTRY, EXCHANGE, IS_CONTROL, Returned
from archiver.runtime.worker.current import Current
from archiver.web.http.exchange import Exchange
from archiver.web.http.head import Head
from archiver.web.http.ranges import next_range
from archiver.web.pages.placeholders import CHALLENGE, placeholder_of

BUSY = frozenset({429, 503})
PASSING = BUSY | {408, 500, 502, 504, 520, 521, 522, 523, 524}
UNPROCESSED = BUSY | {408}  # so even a POST can be sent again
REFUSING = frozenset({401, 403, 406, 418})
LARGEST_CHALLENGE = 8 << 10  # with status 200; searching every page would slow the crawl
LARGEST_CONTROL = 1 << 20
RETRIES_WHEN_CUT_SHORT = 2  # some servers always send less than they promise
PARTIALS_KEPT = 50
_STARTED = "archiver_started"


class PolitenessMiddleware:
    def __init__(self, frontier: Current[Frontier], wake: Callable[[], None]) -> None:
        self._frontier, self._wake = frontier, wake
        self._partial: dict[str, tuple[dict[str, Any], Response]] = {}  # in case no retry brings more

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.worker.frontier, context.runner.wake)

    async def process_request(self, request: Request) -> None:
        request.meta[_STARTED] = now = time.time()
        self._frontier().started(request.meta[ENTRY], now)
        self._wake()

    async def process_response(self, request: Request, response: Response) -> Response:
        """Only the last attempt at a URL is archived, so that a passing error is never replayed."""
        exchange: Exchange | None = request.meta.get(EXCHANGE)
        if exchange is None:
            return response
        entry: Entry = request.meta[ENTRY]
        self._partial.pop(entry.url, None)
        frontier, head, now = self._frontier(), exchange.head, time.time()
        wait = _retry_after(head, now) if head.status >= 400 else None
        is_stream = exchange.truncated == "time" and scripted.is_stream(entry, exchange)
        duration = 0 if is_stream else exchange.duration  # which says nothing of the server's load
        frontier.answered(entry, duration, now, head.status in BUSY or wait is not None, wait)
        if is_probe(entry):
            frontier.skip(entry, "", now)
        elif IS_CONTROL in request.meta:
            frontier.controlled(entry, _is_refusal(head, response.body), now)
        elif "unwanted-type" in exchange.notes:
            frontier.skip(entry, f"{reasons.DROPPED}:type={head.mime}", now)
        elif ASK_AGAIN in request.meta:
            frontier.requeue(entry, now, now)
        elif is_stream:
            entry.path = entry.path[:-1] + "X"  # it has no end, so as with a guess nothing is lost
            return response
        elif not scripted.is_safe(entry) and head.status not in UNPROCESSED:
            return response
        elif _widen_range(entry, head) or _lengthen(entry, exchange):
            frontier.requeue(entry, now, now)
        elif self._is_refused_for_now(entry, exchange, response.body, now):
            pass
        elif entry.role == ROBOTS or not frontier.retry(entry, "", now, _retries(exchange)):
            return response
        elif head.status < 400 and len(self._partial) < PARTIALS_KEPT:
            self._partial[entry.url] = {key: request.meta[key] for key in (EXCHANGE, BODY_NOTES)}, response
            raise Returned
        exchange.response.close()
        raise Returned

    def _is_refused_for_now(self, entry: Entry, exchange: Exchange, body: bytes, now: float) -> bool:
        """If so, the frontier has taken the entry back."""
        if entry.role == ROBOTS or entry.has(keys.REQUEST):
            return False
        if _is_refusal(exchange.head, body):
            # Many servers refuse what they do not have.
            # A script's request is often refused for what it is, such as a question for a member's name.
            return not (
                entry.is_guess or entry.get(keys.SCRIPTED, {}).get("is_data")
            ) and self._frontier().refused(entry, now)
        if exchange.head.status < 400:
            refusals = self._frontier().host(entry).refusals
            refusals.served(bool(entry.get(keys.REFUSED)))
            if _can_be_control(entry, exchange):
                refusals.control = entry.url
        return False

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        if isinstance(exception, FetchError):
            clear_frames(exception.__traceback__)  # or a reference cycle would keep what had been received
            entry: Entry = request.meta[ENTRY]
            if entry.attempts >= RETRIES and entry.url in self._partial:
                meta, response = self._partial[entry.url]
                request.meta.update(meta)
                return response.replace(request=request)
            now, cause = time.time(), exception.cause
            duration = now - request.meta[_STARTED]
            self._frontier().fail(request.meta[ENTRY], cause, str(exception), exception.local, duration, now)
            raise Returned(str(exception))
        return None


def _is_refusal(head: Head, body: bytes) -> bool:
    """Whether a firewall may have given this answer. A request for a password is the site's own."""
    if head.status in REFUSING:
        return "www-authenticate" not in head.fields
    start = body if head.status != 200 or (len(body) < LARGEST_CHALLENGE and b"<script" in body) else b""
    return head.status not in BUSY and placeholder_of(head, start, None, ()).startswith(CHALLENGE)


def _can_be_control(entry: Entry, exchange: Exchange) -> bool:
    """It must be cheap, and be served again: a file with a query may be signed, and expire."""
    head = exchange.head
    is_lasting = ("?" not in entry.url or "html" in head.mime) and entry.get(keys.CHOICES) is None
    is_cheap = exchange.size < LARGEST_CONTROL and not entry.has(keys.SCRIPTED)
    return head.status in (200, 304) and is_cheap and is_lasting


def _widen_range(entry: Entry, head: Head) -> bool:
    """True if another request may get the whole of a file that came in part."""
    if entry.has(keys.REQUEST) or (wider := next_range(head, entry.get(keys.RANGE))) is None:
        return False
    entry.set(keys.RANGE, wider)
    return True


def _lengthen(entry: Entry, exchange: Exchange) -> bool:
    """True if a script's request was given too little time for a file."""
    if (
        exchange.truncated != "time"
        or entry.get(keys.IS_LONG)
        or not entry.get(keys.SCRIPTED, {}).get("is_data")
    ):
        return False
    entry.set(keys.IS_LONG, True)
    return True


def _retries(exchange: Exchange) -> int:
    if exchange.head.status in PASSING:
        return RETRIES
    return RETRIES_WHEN_CUT_SHORT if exchange.truncated == "disconnect" else 0


def _retry_after(head: Head, now: float) -> float | None:
    """Seconds, from either form of the header. A date is read against the server's own clock."""
    value = head.get("retry-after")
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    until = _date(value)
    return None if until is None else max(0.0, until - (_date(head.get("date")) or now))


def _date(text: str) -> float | None:
    try:
        return float(mktime_tz(parsed)) if (parsed := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
