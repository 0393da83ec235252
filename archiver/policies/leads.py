"""Turning a page's links into leads for the frontier: one for each URL, with its hop and depth."""

from collections.abc import Iterable
from typing import Any

from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, Entry, Role
from archiver.policies import reach
from archiver.web import link as kinds
from archiver.web.link import Link
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.suffixes import suffix_of

MAX_GATE_ROUNDS = 2

# Notes on a lead
FRAME = "frame"
STYLESHEET = "stylesheet"  # where its URL does not say so
_CARRIED = (
    "nested",
    "rounds",
    "cookie",
    "part",
    FRAME,
    STYLESHEET,
    *reach.NOTES,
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
            leads[url] = _embed(page, url, kind, is_document) if is_embed else _mapped(page, url, kind)
        elif (
            kind == kinds.STYLESHEET and url in leads and suffix_of(url) != "css"
        ):  # first named as a preload
            leads[url].note(STYLESHEET, True)
    return list(leads.values())


_SPECIAL = kinds.EMBEDS | kinds.REDIRECTS | kinds.SITEMAPS


def _embed(page: Entry, url: str, kind: str, is_document: bool) -> Entry:
    lead = Entry(url, host_of(url), EMBED, page.path_after("E"), page.url, page.seed, page.depth)
    if nested := page.get("nested", 0) + (is_document and page.role == EMBED):
        lead.extra = {"nested": nested}
    if kind == kinds.FRAME:
        lead.note(FRAME, True)
    elif kind == kinds.STYLESHEET and suffix_of(url) != "css":
        lead.note(STYLESHEET, True)
    return lead


def _mapped(page: Entry, url: str, kind: str) -> Entry:
    """A sitemap is one hop from the seed, however it is nested, and its pages are two."""
    role: Role = PAGE if kind == kinds.SITEMAP_ENTRY else SITEMAP
    depth = 1 if page.role == ROBOTS else page.depth + (role == PAGE)
    lead = Entry(url, host_of(url), role, page.path_after("M"), page.url, page.seed, depth)
    if kind == kinds.LISTING:  # its pages follow each other, and do not nest
        lead.path = page.path if page.path.endswith("M") else lead.path
        lead.note("part", page.get("part", 1) + 1)
    return lead


def _redirect(page: Entry, url: str, sets_cookie: bool) -> Entry:
    """A chain of redirects that sets a cookie and comes back is a gate: its start is fetched again."""
    chain = [*page.get("chain", ()), page.url]
    extra: dict[str, Any] = {"chain": chain, "referer": page.get("referer", page.via)}
    extra |= {key: page.get(key) for key in _CARRIED if page.get(key)}
    if sets_cookie:
        extra["cookie"] = True
    if url in chain and extra.get("cookie") and extra.get("rounds", 0) < MAX_GATE_ROUNDS:
        extra |= {"again": True, "rounds": extra.get("rounds", 0) + 1, "cookie": False}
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
