"""What a page tells trap detection about its leads."""

from collections.abc import Sequence
from typing import NamedTuple

from archiver.frontier import keys
from archiver.frontier.entry import EMBED, Entry
from archiver.policies.traps.content import is_counter_or_picture
from archiver.policies.traps.history import course_of
from archiver.policies.traps.shapes import Shape, without_session
from archiver.web import link as kinds
from archiver.web.http.exchange import Exchange
from archiver.web.link import Link
from archiver.web.markup.text import PageText

MAX_TRAIL = 3
_UNSEEN = (kinds.RELATED, kinds.FEED)  # links in a page's head, which no visitor follows


class Observation(NamedTuple):
    entry: Entry
    exchange: Exchange
    page_text: PageText | None  # of an HTML page
    links: Sequence[Link]
    leads: Sequence[Entry]
    is_provisional: bool = False  # its render will show what it holds

    @property
    def onward(self) -> list[Entry]:
        """The leads that continue from a page, or from a frame into further frames."""
        return _onward(self.entry, self.leads)


def _onward(page: Entry, leads: Sequence[Entry]) -> list[Entry]:
    return [lead for lead in leads if lead.host == page.host and lead.role == page.role]


def mark_links(page: Entry, links: Sequence[Link], leads: Sequence[Entry]) -> None:
    """What the links themselves show, whatever the page holds."""
    if marked := {url for url, kind, _, nofollow in links if nofollow or kind in _UNSEEN}:
        marked -= {url for url, kind, _, nofollow in links if not (nofollow or kind in _UNSEEN)}
        for lead in _onward(page, leads):
            if lead.url in marked:
                lead.set(keys.MARKED, True)
    for lead in leads:
        url = lead.url
        if ("=" in url or "(" in url) and lead.path[-1] != "R" and (alias := without_session(url)):
            lead.set(keys.ALIAS, f"~{alias}")


def pass_doubt(page: Entry, leads: Sequence[Entry], shape: Shape, is_marked: bool = False) -> None:
    earlier = page.get(keys.DOUBTFUL, ())
    step = course_of(page, shape) if earlier else shape.name
    trail = [*(other for other in earlier if other != step), step][-MAX_TRAIL:]
    for lead in _onward(page, leads):
        lead.set(keys.DOUBTFUL, trail)
        if is_marked or page.get(keys.MARKED):
            lead.set(keys.MARKED, True)
    for lead in leads:
        if lead.role == EMBED and (lead.is_guess or is_counter_or_picture(lead.url, page.url)):
            lead.set(keys.SHOWS, trail)
