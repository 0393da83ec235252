"""Scrapy's download handler for http and https: the wire's bytes ride along in the request's meta."""

import asyncio
import logging
from functools import lru_cache, partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from archiver.fetch.client import SECRETS_NOT_SENT, Client, FetchLimits
from archiver.fetch.garbage import CycleCollector
from archiver.fetch.headers import RequestHeaders
from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import keys
from archiver.frontier.entry import ROBOTS, SITEMAP, Entry
from archiver.frontier.frontier import Frontier
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import (
    BODY_NOTES,
    ENTRY,
    EXCHANGE,
    HTML_TYPES,
    OWN,
    SESSION,
    response_class,
)
from archiver.runtime.worker.current import Current
from archiver.web.http.codings import CUT
from archiver.web.http.content import Body, may_hold_links, read_body
from archiver.web.http.credentials import is_secret
from archiver.web.http.exchange import Exchange
from archiver.web.http.head import Head
from archiver.web.urls import host_of

ROBOTS_MAX_SIZE = 2_000_000
ROBOTS_TIMEOUT = 60.0
SCRIPTED_TIMEOUTS = (10.0, 60.0)  # at first, and for a retry


class WireHandler:
    lazy = False

    def __init__(
        self,
        client: Client,
        headers: RequestHeaders,
        limits: FetchLimits,
        frontier: Current[Frontier],
        *,
        only_html: bool,
        is_tryout: bool,
    ) -> None:
        self._client, self._headers, self._limits, self._frontier = client, headers, limits, frontier
        self._only_html, self._is_tryout = only_html, is_tryout
        self._cycles = CycleCollector()
        # Decoding takes turns with the search for links, so that decoded bodies do not pile up before it.
        self._decoding = asyncio.Lock()
        self._robots_limits = self._limits._replace(
            max_size=ROBOTS_MAX_SIZE,
            total_time=min(self._limits.total_time or ROBOTS_TIMEOUT, ROBOTS_TIMEOUT),
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        setup, options, index = context.setup, context.options, context.scope.index
        return cls(
            Client(setup.resolver, setup.crawl.folder),
            RequestHeaders(options.headers, index.seeds),
            options.fetch_limits,
            context.worker.frontier,
            only_html=context.plan.only_html,
            is_tryout=context.is_tryout,
        )

    async def download_request(self, request: Request) -> Response:
        entry: Entry = request.meta[ENTRY]
        own = {
            name.decode("latin-1"): b", ".join(values).decode("latin-1")
            for name, values in request.headers.items()
        }
        sent, public = self._headers.of(entry, request.url, own)
        addresses, is_private = self._frontier().host(entry).addresses, SESSION in request.meta
        # No public authority signs for a private network, so a login there needs no valid certificate.
        if is_private and not self._client.is_on_own_network(entry.host, addresses):
            public = [field for field in sent if not is_secret(field[0])]
        if self._is_tryout:  # for `scrapy fetch --headers`
            request.headers.update(sent)
        exchange = await self._client.fetch(
            request.url,
            addresses,
            sent,
            self._limits_of(entry),
            method=request.method,
            body=request.body,
            wanted=_is_html_or_advice
            if self._only_html and entry.role != ROBOTS and not entry.has(keys.SCRIPTED)
            else None,
            public_headers=public,
            is_body_secret=is_private,
        )
        if SECRETS_NOT_SENT in exchange.notes and not is_private:
            _warn_unverified(host_of(request.url))
        head = exchange.head
        is_read = entry.role in (ROBOTS, SITEMAP) or bool(entry.get(keys.REQUEST))
        body = await self._body_of(exchange, is_read) if is_read or may_hold_links(head) else Body(b"")
        request.meta[EXCHANGE], request.meta[BODY_NOTES] = exchange, body.notes
        headers = [
            (name, [value.encode("latin-1") for value in values]) for name, values in head.fields.items()
        ]
        kind = response_class(head)
        if kind is Response and OWN in request.meta:  # a feed is often served as mere bytes
            kind = responsetypes.from_args(url=request.url, body=body.data)
        response = kind(request.url, head.status, headers, body.data, request=request)
        self._cycles.watch(response, len(body.data) + head.size)
        return response

    async def close(self) -> None:
        self._client.close()

    def _limits_of(self, entry: Entry) -> FetchLimits:
        """A script may ask for a stream or a long poll, which would keep the host from its other URLs."""
        if entry.role == ROBOTS:
            return self._robots_limits
        if not entry.get(keys.SCRIPTED, {}).get("is_data") or entry.get(keys.IS_LONG):
            return self._limits
        seconds = SCRIPTED_TIMEOUTS[bool(entry.attempts)]
        return self._limits._replace(total_time=min(self._limits.total_time or seconds, seconds))

    async def _body_of(self, exchange: Exchange, always: bool) -> Body:
        read = partial(read_body, exchange.head, exchange.response, always=always)
        if exchange.size <= LARGE_BODY and CUT not in (body := read(limit=LARGE_BODY)).notes:
            return body
        try:
            async with self._decoding:
                return await off_loop(read)
        except asyncio.CancelledError:
            exchange.response.close()
            raise


@lru_cache(1000)  # so that it is said once
def _warn_unverified(host: str) -> None:
    logging.getLogger(__name__).warning(
        "The certificate of %s is not valid, so it is crawled without your secret headers. "
        "If you trust that certificate, name its file in SSL_CERT_FILE.",
        host,
    )


def _is_html_or_advice(head: Head) -> bool:
    """Redirects and errors count whatever their type."""
    return head.mime in HTML_TYPES or head.status >= 300
