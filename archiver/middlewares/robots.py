"""Downloader middleware: reads robots.txt responses, and vetoes what they forbid (RFC 9309)."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.frontier import reasons
from archiver.frontier.entry import ROBOTS, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.reports import RobotsResult
from archiver.policies.rules import CrawlRules
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import (
    BODY_NOTES,
    ENTRY,
    EXCHANGE,
    IS_CONTROL,
    IS_FORBIDDEN,
    ROBOTS_FOUND,
    Returned,
)
from archiver.runtime.worker.current import Current
from archiver.web.extract import extract_links
from archiver.web.http.exchange import Exchange
from archiver.web.link import REDIRECT
from archiver.web.robots import is_allowed, parse_robots
from archiver.web.urls import origin_of


class RobotsMiddleware:
    def __init__(self, frontier: Current[Frontier], rules: Current[CrawlRules]) -> None:
        self._frontier, self._rules = frontier, rules

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.worker.frontier, context.worker.rules)

    async def process_request(self, request: Request) -> None:
        entry: Entry = request.meta[ENTRY]
        if entry.role == ROBOTS or IS_CONTROL in request.meta:
            return
        frontier = self._frontier()
        rules = frontier.host(entry).robots[origin_of(entry.url)].rules
        if rules and not is_allowed(rules, request.url) and self._rules().obeys_robots(entry):
            frontier.skip(entry, reasons.DISALLOWED, time.time())
            request.meta[IS_FORBIDDEN] = True
            raise Returned

    async def process_response(self, request: Request, response: Response) -> Response:
        entry: Entry = request.meta[ENTRY]
        if entry.role == ROBOTS and EXCHANGE in request.meta:
            result, _ = request.meta[ROBOTS_FOUND] = _interpret(
                request.meta[EXCHANGE], response.body, request.meta[BODY_NOTES]
            )
            if result.error and self._frontier().retry(entry, result.error, time.time()):
                raise Returned
        return response


def _interpret(exchange: Exchange, body: bytes, notes: tuple[str, ...]) -> tuple[RobotsResult, list[str]]:
    """What the response means for the origin, and the sitemaps that it names."""
    status = exchange.head.status
    is_cut_short = status < 300 and (
        exchange.truncated in ("time", "disconnect") or ("coding-damaged" in notes and not exchange.truncated)
    )
    if status >= 500 or status in (408, 429) or is_cut_short:
        return RobotsResult(
            error=f"{reasons.ROBOTS_UNREACHABLE}:{'incomplete' if is_cut_short else status}"
        ), []
    if status >= 400:
        return RobotsResult(), []
    if status >= 300:
        links = extract_links(exchange.url, exchange.head, b"").links
        return RobotsResult(redirect=next((link.url for link in links if link.kind == REDIRECT), "")), []
    robots = parse_robots(body, exchange.url)
    return RobotsResult(robots.rules, robots.delay or 0.0), robots.sitemaps
