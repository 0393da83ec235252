"""Turning a page's links into leads for the frontier: one for each URL, with its hop and depth."""

from collections.abc import Iterable
from typing import Any

from archiver.frontier import keys
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, Entry, Role
from archiver.policies import reach
from archiver.web import link as kinds
from archiver.web.link import Link
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.suffixes import suffix_of

MAX_GATE_ROUNDS = 2

_CARRIED: tuple[keys.Key[Any], ...] = (
    keys.NESTED,
    keys.ROUNDS,
    keys.COOKIE,
    keys.PART,
    keys.FRAME,
    keys.STYLESHEET,
    *reach.KEYS,
)  # along a redirect


def leads_of(
    page: Entry, links: Iterable[Link], is_document: bool = True, sets_cookie: bool = False
) -> list[Entry]:
    """A URL that is both linked and embedded counts as embedded, which no scope or quota keeps out."""
    via, seed, depth = page.url, page.seed, page.depth
    link_path, host, root = page.path_after("L"), page.host, origin_of(via) + "/"
    leads: dict[str, Entry] = {}
    # A slide show is no chain of redirects.
    special = _SPECIAL - {kinds.REFRESH} if page.path.endswith("RRRR") else _SPECIAL
    for url, kind, _, _ in links:
        if kind not in special:
            if url not in leads and url != via:
                leads[url] = Entry(
                    url,
                    host if url.startswith(root) else host_of(url),
                    PAGE,
                    link_path,
                    via,
                    seed,
                    depth + 1,
                    "",
                    0.0,
                    1,
                )
        elif kind in kinds.REDIRECTS:
            if url != via or sets_cookie:
                leads[url] = _redirect(page, url, sets_cookie and kind == kinds.REDIRECT)
        elif url != via and (url not in leads or leads[url].path == link_path):
            is_embed = kind in kinds.EMBEDS
            leads[url] = embed_of(page, url, kind, is_document) if is_embed else _mapped(page, url, kind)
        elif (
            kind == kinds.STYLESHEET and url in leads and suffix_of(url) != "css"
        ):  # first named as a preload
            leads[url].set(keys.STYLESHEET, True)
    return list(leads.values())


_SPECIAL = kinds.EMBEDS | kinds.REDIRECTS | kinds.SITEMAPS


def embed_of(page: Entry, url: str, kind: str, is_document: bool = True) -> Entry:
    lead = Entry(url, host_of(url), EMBED, page.path_after("E"), page.url, page.seed, page.depth)
    if nested := page.get(keys.NESTED, 0) + (is_document and page.role == EMBED):
        lead.extra = {keys.NESTED: nested}
    if kind == kinds.FRAME:
        lead.set(keys.FRAME, True)
    elif kind == kinds.STYLESHEET and suffix_of(url) != "css":
        lead.set(keys.STYLESHEET, True)
    return lead


def _mapped(page: Entry, url: str, kind: str) -> Entry:
    """A sitemap is one hop from the seed, however it is nested, and its pages are two."""
    role: Role = PAGE if kind == kinds.SITEMAP_ENTRY else SITEMAP
    depth = 1 if page.role == ROBOTS else page.depth + (role == PAGE)
    lead = Entry(url, host_of(url), role, page.path_after("M"), page.url, page.seed, depth)
    if kind == kinds.LISTING:  # its pages follow each other, and do not nest
        lead.path = page.path if page.path.endswith("M") else lead.path
        lead.set(keys.PART, page.get(keys.PART, 1) + 1)
    return lead


def _redirect(page: Entry, url: str, sets_cookie: bool) -> Entry:
    """A chain of redirects that sets a cookie and comes back is a gate: its start is fetched again."""
    chain = [*page.get(keys.CHAIN, ()), page.url]
    extra: dict[keys.Key[Any], Any] = {keys.CHAIN: chain, keys.REFERER: page.get(keys.REFERER, page.via)}
    extra |= {key: page.get(key) for key in _CARRIED if page.get(key)}
    if sets_cookie:
        extra[keys.COOKIE] = True
    if url in chain and extra.get(keys.COOKIE) and extra.get(keys.ROUNDS, 0) < MAX_GATE_ROUNDS:
        extra |= {keys.AGAIN: True, keys.ROUNDS: extra.get(keys.ROUNDS, 0) + 1, keys.COOKIE: False}
    path = page.path_after("R")
    return Entry(
        url, host_of(url), page.role, path, page.url, page.seed, page.depth, backlinks=1, extra=extra
    )


def depth_of(path: str, role: str) -> int:
    """A sitemap is one hop from the seed, and its pages are two."""
    dropped, _, shown = path.rpartition("+")
    if "M" in shown:
        return 1 if role == SITEMAP else 2 + shown.rpartition("M")[2].count("L")
    return int(dropped or 0) + shown.count("L")
