"""A spider's own requests: into the frontier, along their redirects, and back to a callback or errback."""

import logging
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from scrapy import Request, Spider, exceptions
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from archiver.errors import ArchiverError
from archiver.frontier import keys, reasons
from archiver.frontier.entry import Entry
from archiver.items import Capture
from archiver.runtime.engine.requests import ENTRY, FAILURE, IS_START, OWN, PARENT, no_callback
from archiver.runtime.engine.saved_requests import (
    NO_CALL,
    Saved,
    call_of,
    frontier_url,
    message_of,
    own_meta,
    redirected,
    restore,
)
from archiver.runtime.setup.unsupported import IGNORED_META, REFUSED_META
from archiver.runtime.worker.current import CurrentWorker
from archiver.web.urls import host_of, normalize

logger = logging.getLogger("archiver")

REDIRECTS = (301, 302, 303, 307, 308)
OFFSITE = f"{reasons.DROPPED}:allowed_domains"
_ERRORS: dict[str, type[Exception]] = {
    **dict.fromkeys(reasons.FAILURES, exceptions.DownloadFailedError),
    **dict.fromkeys((reasons.NO_SUCH_HOST, reasons.DNS), exceptions.CannotResolveHostError),
    reasons.CONNECT: exceptions.DownloadConnectionRefusedError,
    reasons.TIMEOUT: exceptions.DownloadTimeoutError,
}


class OwnRequests:
    def __init__(
        self, spider: Spider, worker: CurrentWorker, *, follows_links: bool, is_tryout: bool, is_alone: bool
    ) -> None:
        self._spider, self._worker, self._stats = spider, worker, spider.crawler.stats
        self._follows_links, self._is_tryout, self._is_alone = follows_links, is_tryout, is_alone
        self._redirects = spider.settings.getbool("REDIRECT_ENABLED")
        self._filters = "BaseDupeFilter" not in str(spider.settings["DUPEFILTER_CLASS"])
        self._in_memory: dict[str, Request] = {}  # those whose callback or data cannot be stored
        self._starts: Counter[int] = Counter()
        self._failed: list[Request] = []
        self._said: set[str] = set()
        if getattr(spider, "http_user", None):
            self._say_once("http_user has no effect: give each request an Authorization header")

    def add(self, request: Request) -> bool:
        try:
            self._worker.add(self._lead(request))
        except ArchiverError as error:
            logger.error("%s", error)
            self._fail(request, exceptions.NotSupported(str(error)))
            return False
        return True

    def build(self, entry: Entry) -> Request:
        saved = entry.get(keys.REQUEST, {})
        if "errback" not in saved and entry.path.endswith("R"):  # stored in format version 1
            saved = {**saved, "method": "GET", "body": "", "headers": {}}
        request = restore(saved, entry.url, self._spider)
        if original := self._in_memory.get(saved.get("token", "")):
            request = request.replace(
                callback=original.callback,
                errback=original.errback,
                cb_kwargs=original.cb_kwargs,
                meta=own_meta(original),
            )
        elif "token" in saved:
            logger.error("The callback of %s was not stored, so the page is only archived", request)
            request.callback = no_callback
        request.meta.update({ENTRY: entry, OWN: self, "verbatim_url": True, "depth": entry.depth})
        if redirects := saved.get("redirects"):
            urls, statuses = map(list, zip(*redirects, strict=True))
            request.meta.update(redirect_urls=urls, redirect_reasons=statuses, redirect_times=len(urls))
        return request

    # Responses

    def is_followed(self, response: Response) -> bool:
        """Whether it is a redirect that the spider does not want for itself."""
        meta = response.meta
        return (
            response.status in REDIRECTS
            and b"Location" in response.headers
            and self._redirects
            and not (meta.get("dont_redirect") or meta.get("handle_httpstatus_all"))
            and response.status not in meta.get("handle_httpstatus_list", ())
            and response.status not in getattr(self._spider, "handle_httpstatus_list", ())
        )

    def answered(self, capture: Capture, response: Response) -> None:
        """Hand the request on to its redirect, or end it."""
        entry = capture.entry
        saved, source = entry.get(keys.REQUEST, {}), entry.url.partition("#")[0]
        lead = next((lead for lead in capture.leads if lead.get(keys.CHAIN)), None)
        if not self.is_followed(response):
            self._in_memory.pop(saved.get("token", ""), None)
            if lead and not self._follows_links:
                lead.reason = f"{reasons.DROPPED}:dont_redirect"
                capture.leads.remove(lead)
                capture.outside.append(lead)
            return
        if lead:
            saved = redirected(saved, source, lead.url, response.status)
            lead.url = frontier_url(lead.url, saved)
        if not lead or (lead.url in lead.get(keys.CHAIN, ()) and not lead.get(keys.AGAIN)):
            self._ended(entry, "redirect-leads-nowhere")
            return
        lead.set(keys.REQUEST, saved)
        if saved.get("dont_filter") or not self._filters:
            lead.set(keys.AGAIN, True)
        if not (saved.get("dont_filter") or self._is_allowed(lead.host, response.meta)):
            lead.reason = OFFSITE

    # Failures

    @property
    def has_failures(self) -> bool:
        return bool(self._failed or self._worker.frontier().unanswered)

    def next_failure(self) -> Request | None:
        """A request that the downloader only hands to its errback."""
        unanswered = self._worker.frontier().unanswered
        while unanswered:
            self._ended(*unanswered.popleft())
        return self._failed.pop() if self._failed else None

    def _ended(self, entry: Entry, reason: str) -> None:
        """Without a reason it was a duplicate. As in Scrapy, that and an offsite request are no failures."""
        saved = entry.get(keys.REQUEST, {})
        if not reason or reason == OFFSITE:
            self._stats.inc_value("offsite/filtered" if reason else "dupefilter/filtered")
        elif saved.get("errback") or saved.get("token") in self._in_memory:
            request, message = self.build(entry), f"{entry.url.partition('#')[0]} was not fetched: {reason}"
            del request.meta[ENTRY]
            if request.errback:
                request.errback = partial(_call_errback, request.errback, entry)
            if self._is_tryout:
                logger.error("%s", message)
            self._fail(request, _ERRORS.get(reasons.cause_of(reason), exceptions.IgnoreRequest)(message))
        self._in_memory.pop(saved.get("token", ""), None)

    def _fail(self, request: Request, error: Exception) -> None:
        self._stats.inc_value("archiver/unanswered")
        if self._is_tryout:  # it has been said, and the shell would add a traceback
            error = exceptions.IgnoreRequest(str(error))
        elif not request.errback:
            return
        request.meta[FAILURE] = error
        self._failed.append(request)

    def abandon(self) -> None:
        """The shell would wait for ever for a crawl that has failed."""
        for request in self._in_memory.values() if self._is_tryout else ():
            if request.errback:
                request.errback(Failure(exceptions.IgnoreRequest()))  # type: ignore[no-untyped-call]

    # Into the frontier

    def _lead(self, request: Request) -> Entry:
        url, meta = normalize(request.url), request.meta
        if url is None:
            raise ArchiverError(f"{request} is not an http or https URL")
        saved = self._save(request)
        url = frontier_url(url, saved)
        lead = Entry(url, host_of(url), seed=url, score=request.priority, extra={keys.REQUEST: saved})
        if parent := meta.get(PARENT):
            lead.path, lead.via, lead.seed = parent.path_after("L"), parent.url, parent.seed
            lead.depth, lead.backlinks = parent.depth + 1, 1
        is_start, is_repeatable = meta.pop(IS_START, False), request.dont_filter or not self._filters
        if is_repeatable and is_start:  # they come again with every resume, so their repeats are numbered
            self._starts[hash(url)] += 1
            if (number := self._starts[hash(url)]) > 1:
                lead.url += f"#{number}"
        elif is_repeatable:
            lead.set(keys.AGAIN, True)
        if not (is_start or request.dont_filter or self._is_allowed(lead.host, meta)):
            lead.reason = OFFSITE
        for key in filter(meta.get, IGNORED_META):
            self._say_once(f'meta["{key}"] has no effect: the crawl\'s settings hold for every request')
        for key in filter(meta.get, REFUSED_META):
            self._say_once(f'Requests with meta["{key}"] are not sent: {REFUSED_META[key]}')
            lead.reason = f"{reasons.DROPPED}:{key}"
        return lead

    def _save(self, request: Request) -> Saved:
        try:
            saved = message_of(request)
        except (AttributeError, TypeError, ValueError) as error:  # Scrapy takes anything for cookies
            raise ArchiverError(f"{request} cannot be stored in the frontier: {error}") from error
        if not self._is_tryout:  # the shell gives a request its callback only afterwards
            try:
                return saved | call_of(request, self._spider)
            except (TypeError, ValueError) as error:
                if not self._is_alone:
                    raise ArchiverError(f"{request} cannot be sent to another worker: {error}") from error
                self._say_once(
                    "Some requests' callbacks or data cannot be stored, and will not survive a stop"
                )
        self._in_memory[token := secrets.token_hex(8)] = request
        return saved | NO_CALL | {"token": token}

    def _is_allowed(self, host: str, meta: dict[str, Any]) -> bool:
        domains = getattr(self._spider, "allowed_domains", None)
        if not domains or meta.get("allow_offsite"):
            return True
        return f".{host}".endswith(tuple(f".{domain}" for domain in domains))

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            logger.warning("%s", text)


async def _call_errback(errback: Callable[[Failure], Any], entry: Entry, failure: Any) -> AsyncIterator[Any]:
    """No middleware sees what an errback yields, and without a parent its requests would be seeds."""
    failure.request.errback = errback
    if (result := errback(failure)) is not failure:
        async for output in as_async_generator(await ensure_awaitable(iterate_spider_output(result))):
            if isinstance(output, Request):
                output.meta[PARENT] = entry
            yield output
