"""Middlewares for sites with a login: one keeps the crawler logged in, and one keeps it from acting.

The login's own requests borrow the turn of one of the site's URLs, so they keep its pauses. They pass no
other middleware and are not archived, so the password is in no request that anything else sees.
"""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NoReturn, Self

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.fetch.client import SECRETS_NOT_SENT
from archiver.fetch.headers import ACCEPT_PAGE
from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import keys, labels
from archiver.frontier.entry import PAGE, ROBOTS, Entry
from archiver.frontier.frontier import Frontier
from archiver.items import Rendered
from archiver.logins.echoes import without_echoes
from archiver.logins.links import harm_in, harm_of
from archiver.logins.page import Page
from archiver.logins.session import Outcome, Session, Step
from archiver.logins.sessions import Sessions
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import (
    ASK_AGAIN,
    BODY_NOTES,
    ENTRY,
    EXCHANGE,
    IS_CONTROL,
    IS_FORBIDDEN,
    SESSION,
    Returned,
)
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current
from archiver.web.cookies import cookie_header, remember_cookies
from archiver.web.http.content import Body
from archiver.web.http.exchange import Exchange
from archiver.web.urls import origin_of

_STEP = "archiver_login_step"  # the exchange of a step that was made in the request's place
_UNVERIFIED = "the site's certificate is not valid. If you trust it, name its file in SSL_CERT_FILE"


class LoginsMiddleware:
    def __init__(
        self, sessions: Sessions, frontier: Current[Frontier], send: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._sessions, self._frontier, self._send = sessions, frontier, send
        self._held: set[str] = set()  # until their next turn, so that the pause after the fetch is kept

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.setup.sessions:
            raise NotConfigured

        async def send(request: Request) -> Response:  # the engine does not exist yet
            return await crawler.engine.downloader.handlers.download_request_async(request)

        return cls(context.setup.sessions, context.worker.frontier, send)

    async def process_request(self, request: Request) -> Response | None:
        entry: Entry = request.meta[ENTRY]
        if not (session := self._sessions.of(request.url)):
            return None
        if IS_CONTROL not in request.meta:
            if harm := session.harmful.get(entry.url) or harm_of(request.url, is_page=entry.role == PAGE):
                self._hold(request, harm)
            if entry.role != ROBOTS and session.login.covers(request.url):
                step = None if session.has_failed else session.next_step()
                if step:
                    return await self._make(step, session, request)
                if session.has_failed or entry.url in self._held:
                    self._held.discard(entry.url)
                    self._hold(request, session.reason)
        if request.method != "GET" and entry.has(keys.SCRIPTED) and not session.login.is_at_site(entry.via):
            return None  # another site's page must not act in the member's name
        if request.method == "POST" and entry.has(keys.SCRIPTED) and (harm := harm_in(request.body)):
            self._hold(request, harm)
        request.meta[SESSION] = session
        _authorize(request, session)
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        if step := meta.pop(_STEP, None):
            meta[EXCHANGE], meta[ASK_AGAIN] = step, True
        if not (session := meta.pop(SESSION, None)) or not (exchange := meta.get(EXCHANGE)):
            return response
        entry: Entry = meta[ENTRY]
        if not (IS_CONTROL in meta or ASK_AGAIN in meta) and session.login.covers(request.url):
            outcome = _judge(session, entry, exchange, response)
            if outcome is Outcome.UNCONFIRMED:
                exchange.notes += (labels.LOGGED_OUT,)
            elif outcome is not Outcome.KEEP:
                meta[ASK_AGAIN] = True
                self._held |= {entry.url} if outcome is Outcome.HOLD else set()

        cookies = [(cookie["name"], cookie["value"]) for cookie in (*session.jar, *session.login.cookies)]

        def blank() -> tuple[Exchange, bytes]:
            return without_echoes(exchange, Body(response.body, meta[BODY_NOTES]), cookies, session.login)

        meta[EXCHANGE], body = await off_loop(blank) if exchange.size > LARGE_BODY else blank()
        return response if body is response.body else response.replace(body=body)

    async def _make(self, step: Step, session: Session, turn: Request) -> Response:
        headers = {"Accept": ACCEPT_PAGE, "Referer": step.referer or step.url}
        if step.body is not None:
            headers |= {
                "Content-Type": "application/x-www-form-urlencoded",
                "Origin": origin_of(step.referer),
            }
        if cookies := cookie_header(session.jar, step.url, time.time()):
            headers["Cookie"] = cookies
        entry = replace(turn.meta[ENTRY], url=step.url, role=PAGE, extra=None)
        request = Request(
            step.url,
            method="GET" if step.body is None else "POST",
            headers={name: value.encode("latin-1") for name, value in headers.items()},
            body=step.body,
            meta={ENTRY: entry, SESSION: session, "verbatim_url": True},
        )
        _authorize(request, session)
        response = await self._send(request)
        exchange: Exchange = request.meta[EXCHANGE]
        remember_cookies(session.jar, step.url, exchange.head.get_all("set-cookie"), time.time())
        if SECRETS_NOT_SENT in exchange.notes:
            session.fail(_UNVERIFIED)
        else:
            session.stepped(Page(step.url, exchange.head, response.body))
        turn.meta[_STEP] = replace(exchange, notes=())
        return Response(turn.url, request=turn)

    def _hold(self, request: Request, reason: str) -> NoReturn:
        self._frontier().skip(request.meta[ENTRY], reason, time.time())
        request.meta[IS_FORBIDDEN] = True
        raise Returned


def _authorize(request: Request, session: Session) -> None:
    url = request.url
    if session.login.covers(url) and (value := session.authorization(url, request.method, request.body)):
        request.headers["Authorization"] = value.encode("latin-1")


def _judge(session: Session, entry: Entry, exchange: Exchange, response: Response) -> Outcome:
    if SECRETS_NOT_SENT in exchange.notes:
        session.fail(_UNVERIFIED)
        return Outcome.KEEP if entry.role == ROBOTS else Outcome.AGAIN
    return session.judge(entry, Page(exchange.url, exchange.head, response.body))


class ActionsMiddleware(SchedulingMiddleware):
    """Holds the leads that would log out or change something, also where only a link's text shows that."""

    def __init__(self, guard: Guard, sessions: Sessions) -> None:
        super().__init__(guard)
        self._sessions = sessions

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.setup.sessions:
            raise NotConfigured
        return cls(context.guard, context.setup.sessions)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        self._sessions.hold_harmful(capture["leads"], capture["links"])

    def process_rendering(self, rendered: Rendered) -> None:
        self._sessions.hold_harmful(rendered.leads, rendered.links)
