"""Answers the requests of one round: from the collection, after the frontier has fetched what that lacks."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from archiver.collection.renderings.records import content_type_in
from archiver.frontier import keys, reasons
from archiver.frontier.entry import Entry
from archiver.frontier.messages import Await, Ended, Message
from archiver.frontier.renders import page_of
from archiver.policies import scripted
from archiver.policies.leads import embed_of, leads_of
from archiver.runtime.rendering.captures import STALE_AFTER, Captures, Found, head_of
from archiver.runtime.rendering.relay import Relays
from archiver.runtime.rendering.stand_ins import StandIns, adapted
from archiver.web import link as kinds
from archiver.web.http.methods import request_id
from archiver.web.http.variants import sent_fields, variant_id
from archiver.web.link import Link
from archiver.web.rendering import NAVIGATION, PageRequest

METHODS = ("GET", "HEAD", "OPTIONS", "POST")
MAX_REQUEST_BODY = 1_000_000
TRIES = 3  # as it is; again, if it was held as a page or lies on a disk out of reach; with its own headers
_OF_PAGES = (reasons.QUOTA, reasons.DEPTH, reasons.TRAP, reasons.SCOPE)  # which do not keep out an embed


class Sources(NamedTuple):
    captures: Captures
    relays: Relays
    send: Callable[[Message], None]
    is_own: Callable[[str], bool]  # whether this worker fetches from a host


@dataclass(slots=True)
class Progress:
    """What a render's rounds so far have left. It is stored with the render."""

    rounds: int = 0
    started: float = field(default_factory=time.time)
    crashes: int = 0  # and hangs, of the page's own process in the browser
    has_reloaded: bool = False
    outcome: str = ""  # a digest of the last Rendering
    repeats: int = 0  # of that outcome
    ordered: list[Any] = field(default_factory=list)  # for StandIns


class Answers:
    def __init__(self, render: Entry, progress: Progress, sources: Sources) -> None:
        self._render, self._progress, self._sources = render, progress, sources
        self.page, self.page_time = page_of(render), 0.0
        self.stand_ins = StandIns(progress.ordered)
        self.delayed: set[str] = set()
        self._orders: dict[str, asyncio.Future[Ended]] = {}

    async def get(self, request: PageRequest, cookies: str, on_wait: Callable[[], None]) -> Found:
        """`on_wait` is called if the collection does not have it yet."""
        self.stand_ins.see(request)
        found = await self._look(request)
        if found.fits or request.method not in METHODS or len(request.body) > MAX_REQUEST_BODY:
            return found
        if not found.is_held and (like := self.stand_ins.find(request)):
            if not (found := await self._look(like)).fits:
                found = await self._fetch(like, found, cookies, on_wait)
            return found._replace(response=found.response and adapted(found.response, like, request))
        self.stand_ins.add(request)
        return await self._fetch(request, found, cookies, on_wait)

    async def reload(self, request: PageRequest, cookies: str) -> Found:
        """A cookie wall's script has set its cookie, so the page is fetched once more."""
        self._progress.has_reloaded = True
        lead = page_of(self._render)
        lead.path, lead.via = self.page.path_after("R"), self.page.url
        lead.extra = {**(lead.extra or {}), keys.AGAIN: True, keys.UNCONDITIONAL: True}
        lead.set(
            keys.SCRIPTED, scripted.lead_for(self.page, request, lead.url, cookies).get(keys.SCRIPTED, {})
        )
        await self._order(lead)
        return await self._look(request)

    def ended(self, news: Ended) -> None:
        if news.is_delayed:
            self.delayed.add(news.request)
        if future := self._orders.pop(news.request, None):
            future.set_result(news)

    async def _fetch(
        self, request: PageRequest, found: Found, cookies: str, on_wait: Callable[[], None]
    ) -> Found:
        is_again, sources = found.is_stale, self._sources
        tried: set[tuple[str, bool]] = set()
        for attempt in range(TRIES):
            lead = self._lead(request, found, cookies, is_again)
            if (lead.url, is_again) in tried:
                break
            if request.kind == kinds.MEDIA:
                sources.send(lead)  # it may take long, and no page needs it to show itself
                break
            on_wait()
            news = await self._order(lead)
            if not attempt and reasons.cause_of(news.reason) in _OF_PAGES:
                continue
            if news.reason or news.is_delayed:
                return Found()
            tried.add((lead.url, is_again))
            found = await self._look(request)
            if not (found.fits or sources.is_own(lead.host)):
                found = await sources.relays.find(request, _identity(request), self.page, self.page_time)
            if found.fits:
                break
            is_again = not found.is_held and request.method != "POST"
        return found

    async def _look(self, request: PageRequest) -> Found:
        captures, relays, *_ = self._sources
        found = await captures.find(request, self.page, self.page_time)
        is_lasting = not (request.kind == kinds.RESOURCE and self.page.get(keys.KNOWN))
        kept = None if found.fits else relays.kept(request, _identity(request))
        return kept if kept and (is_lasting or kept.time > self.page_time - STALE_AFTER) else found

    def _lead(self, request: PageRequest, found: Found, cookies: str, is_again: bool) -> Entry:
        if request.kind != NAVIGATION:
            identity = _identity(request)
            if found.response:
                identity = variant_id(request.url, sent_fields(request), head_of(found.response))
            lead = scripted.lead_for(self.page, request, identity, cookies)
        elif request.url != self.page.url:
            lead = leads_of(self.page, [Link(request.url, kinds.REDIRECT)])[0]
        elif is_again:  # the page has been counted, so its copy is not
            lead = embed_of(self.page, request.url, kinds.FRAME)
        else:
            lead = page_of(self._render)
        if is_again:
            lead.set(keys.AGAIN, True)
        return lead

    async def _order(self, lead: Entry) -> Ended:
        render = self._render
        if lead.url not in self._orders:
            self._orders[lead.url] = asyncio.get_running_loop().create_future()
            if lead.url not in (awaited := render.get(keys.AWAITED, ())):
                render.set(keys.AWAITED, [*awaited, lead.url])
            self._sources.send(Await(lead.host, lead.url, render.url, lead.encode()))
        return await asyncio.shield(self._orders[lead.url])


def _identity(request: PageRequest) -> str:
    return request_id(request.url, request.method, content_type_in(request.headers.items()), request.body)
