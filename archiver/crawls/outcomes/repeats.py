"""What only shows between responses: redirects that loop or all lead to one page, and repeated pages."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote

from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.labels import BLANK, DETOUR, FUNNEL, LOOP, SAME
from archiver.web.link import FRAME, IMAGE, MEDIA, OBJECT, REDIRECT, Link
from archiver.web.markup.text import PageText
from archiver.web.urls import target_of

REMEMBERED = 50_000
SHORT_TEXT = 1_500  # characters
_FROM_NUMBER = re.compile(r"\d.*")
_ERROR = re.compile(
    r"\b404\b|not (?:be )?found|not exist|niet (?:worden )?gevonden|bestaat niet|nicht gefunden|introuvable",
    re.I,
)
_SHOWN = frozenset({FRAME, IMAGE, MEDIA, OBJECT})


class Repeats:
    def __init__(self) -> None:
        self._first: dict[int, int] = {}  # the address that first gave each answer, both hashed

    def of_redirect(self, entry: Entry, links: Sequence[Link], leads: Sequence[Entry]) -> str:
        target = next((link.url for link in links if link.kind == REDIRECT), entry.url)
        if target == entry.url or target in entry.get(keys.CHAIN, ()):
            return "" if any(lead.get(keys.AGAIN) for lead in leads) else LOOP
        place, _, query = target.partition("?")
        wanted = (entry.url, target_of(entry.url))
        if place == _without_query(entry.url):
            return ""
        if any(value in wanted for _, value in parse_qsl(query)):
            return DETOUR
        return FUNNEL if self._is_repeat(entry, target_of(entry.url), (place,)) else ""

    def of_page(
        self, entry: Entry, digest: str, page_text: PageText | None, links: Sequence[Link], is_form: bool
    ) -> str:
        """A small page is known by what it shows, since a wall's markup often has a new token each time."""
        if page_text and page_text.joined.strip():
            answer = (
                _without_echo(page_text.joined, entry.url),
                *[link.url for link in links if link.kind in _SHOWN],
            )
            if len(page_text.joined) < SHORT_TEXT:
                answer += _neighbours(entry.url, links)
        elif entry.is_seed and not links:
            return BLANK
        else:
            answer = (digest,)
        # A real page may well come again under another query, such as a sort order.
        address = target_of(entry.url) if is_form else _without_query(target_of(entry.url))
        return SAME if self._is_repeat(entry, address.rstrip("/"), answer) else ""

    def _is_repeat(self, entry: Entry, address: str, answer: tuple[str, ...]) -> bool:
        if len(self._first) >= REMEMBERED:
            self._first.clear()
        return self._first.setdefault(hash((entry.host, answer)), hash(address)) != hash(address)


def _without_echo(text: str, url: str) -> str:
    """An error page that is served as a success often repeats the address that was asked for."""
    if len(text) < SHORT_TEXT and _ERROR.search(text):
        for form in (url, target_of(url)[1:], _without_query(target_of(url))[1:]):
            text = text.replace(form, "").replace(unquote(form), "")
    return text


def _neighbours(url: str, links: Sequence[Link]) -> tuple[str, ...]:
    """Its links to others of a numbered series. The empty months of a calendar differ only in those."""
    target = target_of(url)
    if not (number := _FROM_NUMBER.search(target)):
        return ()
    start = url.removesuffix(number[0])
    return tuple(
        link.url for link in links if link.url.startswith(start) and link.url[len(start) :][:1].isdigit()
    )


def _without_query(url: str) -> str:
    return url.partition("?")[0]
