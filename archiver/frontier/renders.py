"""Pending renders: entries in a queue beside their host's, so that they never take its turn.

A render's URL is its page's with a fragment, which is empty unless it is a route. While the page's requests
are fetched the render is WAITING, and each request's entry lists it among its WAITERS.
"""

from collections.abc import Iterable
from typing import Any

from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, RENDER, Entry
from archiver.frontier.messages import RenderAfterAll
from archiver.web.urls import host_of
from archiver.web.urls.domains import RENDER_MARK, domain_of

__all__ = ["RenderAfterAll", "page_of", "queue_of", "render_of", "route_of"]

MAX_EMBEDS_AWAITED = 200
STALLED = (
    "#stalled"  # in a queue's `patterns`: the renders that show nothing until their requests are fetched
)
MAX_STALLED = 2  # more would only make each other wait at the same hosts
_OF_PAGE: tuple[keys.Key[Any], ...] = (
    *(keys.OPENS, keys.SITE, keys.LISTED, keys.AWAY),
    *(keys.DOUBTFUL, keys.MARKED, keys.REPEAT, keys.TRAIL, keys.LEAF, keys.KNOWN, keys.PAID, keys.ADMITTED),
)  # what a page hands on to its links


def queue_of(host: str) -> str:
    """The name under which a host's renders are kept. It has the host's domain, and so its shard."""
    return RENDER_MARK + host


def render_of(page: Entry, leads: Iterable[Entry], signature: str = "", pass_over: bool = False) -> Entry:
    """It begins when the embeds among the page's `leads` are done, as far as they are of its own domain."""
    render = _copy(page, page.url.partition("#")[0] + "#", queue_of(page.host))
    render.role, domain = RENDER, domain_of(page.host)
    if signature:
        render.set(keys.SIGNATURE, signature)
    if page.get(keys.AGAIN):
        render.set(keys.AGAIN, True)
    if pass_over:
        render.reason = reasons.PASSED_OVER
    elif embeds := [
        lead.url
        for lead in leads
        if lead.role == EMBED and not (lead.reason or lead.is_guess) and domain_of(lead.host) == domain
    ]:
        render.set(keys.AWAITED, embeds[:MAX_EMBEDS_AWAITED])
    return render


def page_of(render: Entry) -> Entry:
    url = render.url.partition("#")[0]
    return _copy(render, url, host_of(url))


def route_of(render: Entry, lead: Entry) -> Entry:
    """The render of a lead to a "#/" address."""
    route = _copy(lead, lead.url, queue_of(lead.host))
    route.role = RENDER
    if signature := render.get(keys.SIGNATURE):
        route.set(keys.SIGNATURE, signature)
    return route


def _copy(entry: Entry, url: str, host: str) -> Entry:
    extra = {key: entry.get(key) for key in _OF_PAGE if entry.has(key)}
    return Entry(url, host, PAGE, entry.path, entry.via, entry.seed, entry.depth, extra=extra or None)
