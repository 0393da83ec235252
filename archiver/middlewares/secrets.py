"""Downloader middleware: a session that a site gives for a key or password of ours is as secret as they are.

This is for the operator's headers and a spider's own login. A site of `-a logins` has its own middleware.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.logins.echoes import may_let_in, without_echoes
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import BODY_NOTES, ENTRY, EXCHANGE, JAR, SESSION, own_cookies
from archiver.runtime.worker.current import Current
from archiver.web.http.content import Body
from archiver.web.http.credentials import blank_request, cookies_in, is_secret
from archiver.web.http.exchange import Exchange
from archiver.web.pages.choices import is_session

_LEADING = {"location", "refresh"}  # which are followed as the site has sent them, like the links in a page


class SecretsMiddleware:
    def __init__(self, headers: Mapping[str, str], frontier: Current[Frontier]) -> None:
        self._headers, self._frontier = headers, frontier
        self._has_secrets = any(map(is_secret, headers))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.options.headers, context.worker.frontier)

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        entry, exchange, jar = meta[ENTRY], meta.get(EXCHANGE), meta.pop(JAR, ())
        if not (exchange and SESSION not in meta and self._has_sent_secret(entry, exchange)):
            return response
        sent = [pair for pair in cookies_in(exchange.request) if may_let_in(*pair)]
        entry.set(keys.OWN_COOKIES, [*entry.get(keys.OWN_COOKIES, ()), *(name for name, _ in sent)])
        for cookie in jar:
            if "is_ours" not in cookie and _holds_session(cookie["name"], cookie["value"]):
                cookie["is_ours"] = True
                self._frontier().cookies_changed(self._frontier().host(entry).domain)
        cookies = [*sent, *((cookie["name"], cookie["value"]) for cookie in jar)]
        blank = partial(without_echoes, exchange, Body(response.body, meta[BODY_NOTES]), cookies)
        kept, _ = await off_loop(blank) if exchange.size > LARGE_BODY else blank()
        fields = kept.head.fields | {
            name: exchange.head.fields[name] for name in _LEADING & kept.head.fields.keys()
        }
        meta[EXCHANGE] = replace(kept, head=replace(kept.head, fields=fields))
        return response

    def _has_sent_secret(self, entry: Entry, exchange: Exchange) -> bool:
        if not (self._has_secrets or entry.has(keys.REQUEST) or entry.has(keys.OWN_COOKIES)):
            return False
        ours, request = own_cookies(entry, self._headers), exchange.request
        if any(name in ours and _holds_session(name, value) for name, value in cookies_in(request)):
            return True
        if scripted := entry.get(keys.SCRIPTED):  # whose body and fields are the site's own
            return bool(blank_request(request.partition(b"\r\n\r\n")[0], (), scripted["headers"])[1])
        return bool(blank_request(request, ())[1])


def _holds_session(name: str, value: str) -> bool:
    """Consent is often given in a header too, and opens nothing private."""
    return may_let_in(name, value) and is_session(name, value)
