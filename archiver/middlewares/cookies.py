"""Downloader middleware: cookies, kept with their domain in the frontier so that they outlast a resume.

A crawler follows every link, also those that choose a language, a view or a currency. So a choice goes
no further than the redirects of the link that made it, unless a page turns us away without it. A site
may also keep the choice in the session, so a link that looks like a switch gets a session of its own.
The cookies of a site with a login are secrets, and stay in its Session.
"""

import time
from collections.abc import Callable
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.frontier import keys
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.host import Domain, Host
from archiver.logins.session import Session
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import ASK_AGAIN, ENTRY, EXCHANGE, IS_CONTROL, JAR, OWN, SESSION
from archiver.runtime.worker.current import Current
from archiver.web.cookies import ChoiceSource, Cookie, cookie_header, release_choices, remember_cookies
from archiver.web.http.head import Head
from archiver.web.pages.choices import is_session, is_switch
from archiver.web.urls import resolve


class CookiesMiddleware:
    def __init__(self, frontier: Current[Frontier]) -> None:
        self._frontier = frontier
        self._named_jars: dict[tuple[str, str], list[Cookie]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(CrawlContext.of(crawler).worker.frontier)

    async def process_request(self, request: Request) -> None:
        entry: Entry = request.meta[ENTRY]
        frontier = self._frontier()
        domain = frontier.host(entry).domain
        jar, has_login = self._jar_of(request, domain), SESSION in request.meta
        given = _given_cookies(request) if OWN in request.meta else []
        if given and remember_cookies(jar, request.url, given, time.time(), is_ours=True):
            frontier.cookies_changed(domain)
        if has_login:  # what the site's scripts have set, such as consent, is kept with the domain
            taken = {cookie["name"] for cookie in jar}
            jar = jar + [cookie for cookie in domain.cookies if cookie["name"] not in taken]
        if not jar:
            return
        if (
            not (has_login or IS_CONTROL in request.meta)
            and _is_switch(entry)
            and entry.get(keys.CHOICES) is None
        ):
            jar = [each for each in jar if "source" in each or not is_session(each["name"], each["value"])]
        # Redirects that come back to where they began are a gate, whose cookies the whole site needs.
        elif entry.get(keys.ROUNDS) and entry.depth and release_choices(jar, entry.get(keys.CHAIN, ())):
            frontier.cookies_changed(domain)
        if header := cookie_header(jar, request.url, time.time(), _applies_to(entry)):
            request.headers.setdefault("Cookie", header.encode("latin-1"))
            if ours := [cookie["name"] for cookie in jar if has_login or "is_ours" in cookie]:
                entry.set(keys.OWN_COOKIES, ours)  # which the WARC leaves blank

    async def process_response(self, request: Request, response: Response) -> Response:
        exchange = request.meta.get(EXCHANGE)
        if not exchange or IS_CONTROL in request.meta:
            return response
        entry, frontier, head = request.meta[ENTRY], self._frontier(), exchange.head
        host = frontier.host(entry)
        domain = host.domain
        jar = request.meta[JAR] = self._jar_of(request, domain)
        if (values := head.get_all("set-cookie")) and remember_cookies(
            jar, request.url, values, time.time(), _source(entry, domain)
        ):
            frontier.cookies_changed(domain)
        if entry.get(keys.CHOICES):
            entry.set(keys.CHOICES, [])  # should they not have helped, a later try goes without
        elif head.status > (300 if request.method == "GET" else 400) and (
            pages := _wanted_by(head, entry, host)
        ):
            entry.set(keys.CHOICES, pages)
            request.meta[ASK_AGAIN] = True
        return response

    def _jar_of(self, request: Request, domain: Domain) -> list[Cookie]:
        if request.meta.get("dont_merge_cookies"):
            return []
        if (name := request.meta.get("cookiejar")) is None:
            session: Session | None = request.meta.get(SESSION)
            return session.jar if session else domain.cookies
        return self._named_jars.setdefault((repr(name), domain.name), [])


def _given_cookies(request: Request) -> list[str]:
    """Those of `Request(cookies=…)`, as if a server had set them."""
    given: Any = request.cookies
    return [
        "; ".join(
            [f"{cookie['name']}={cookie['value']}"]
            + [f"{key}={cookie[key]}" for key in ("domain", "path", "secure") if cookie.get(key)]
        )
        .encode()
        .decode("latin-1")
        for cookie in given
        if "name" in cookie and "value" in cookie
    ]


def _source(entry: Entry, domain: Domain) -> ChoiceSource | None:
    """None where no link can have made a choice: on first coming to a domain, and for a spider's request."""
    is_seed = entry.is_seed and not entry.depth
    if entry.has(keys.REQUEST) or not (is_seed or domain.counts.get("pages")):
        return None
    referer, seed = entry.get(keys.REFERER, entry.via), entry.seed if is_seed else ""
    return ChoiceSource(page=entry.url, referer=referer, seed=seed, is_switch=_names_choice(entry))


def _names_choice(entry: Entry, referer: str = "") -> bool:
    """Whether its link's address does, and that of `referer` does not."""
    if entry.role != PAGE or not entry.depth or entry.has(keys.REQUEST):
        return False
    return is_switch(entry.get(keys.CHAIN, [entry.url])[0], referer)


def _is_switch(entry: Entry) -> bool:
    return _names_choice(entry, entry.get(keys.REFERER, entry.via))


def _applies_to(entry: Entry) -> Callable[[ChoiceSource], bool]:
    pages = (*entry.get(keys.CHAIN, ()), *entry.get(keys.CHOICES, ()))

    def applies(source: ChoiceSource) -> bool:
        if source["page"] in pages or (entry.seed and source["seed"] == entry.seed):
            return True
        # From /a?lang=en to /b?lang=en, the switch's session goes on.
        return source["is_switch"] and _names_choice(entry) and not _is_switch(entry)

    return applies


def _wanted_by(head: Head, entry: Entry, host: Host) -> list[str]:
    """The pages whose choices this answer may be missing: it refuses, or leads back to where one was made."""
    if entry.get(keys.CHOICES) is not None or host.refusals.is_banned:
        return []
    is_sent, jar = _applies_to(entry), host.domain.cookies
    unsent = [source for cookie in jar if (source := cookie.get("source")) and not is_sent(source)]
    if head.status in (401, 403):
        if _is_switch(entry):
            return [entry.url]  # the next try has the session
        # If this is a ban and it ends just now, the page would be archived with the choice.
        may_be_ban = host.refusals.in_a_row and not entry.get(keys.REFUSED)
        return [] if may_be_ban else [source["page"] for source in unsent]
    if not (unsent and head.status < 400 and (target := resolve(head.get("location"), entry.url))):
        return []
    return [
        source["page"]
        for source in unsent
        if source["page"] != entry.url
        and _without_query(target) in (_without_query(source["page"]), _without_query(source["referer"]))
    ]


def _without_query(url: str) -> str:
    return url.partition("?")[0]
