"""What a site says of its own pages."""

from enum import Enum

from archiver.web.http.head import Head
from archiver.web.markup.text import PageText
from archiver.web.robots import forbids_indexing
from archiver.web.urls import resolve, target_of


class Mark(Enum):
    NONE = 0
    ORIGINAL = 1  # it is its own canonical URL
    NO_CONTENT = 2  # noindex, or another page is the canonical one


def mark_of(url: str, head: Head, page_text: PageText | None) -> Mark:
    if any(map(forbids_indexing, head.get_all("x-robots-tag"))) or (page_text and page_text.is_noindex):
        return Mark.NO_CONTENT
    if not (page_text and page_text.canonical and (canonical := resolve(page_text.canonical, url))):
        return Mark.NONE
    own, other = (target_of(one).rstrip("/") for one in (url, canonical))
    if own == other:
        return Mark.ORIGINAL
    # Many templates name the home page on every page, by mistake.
    return Mark.NO_CONTENT if other else Mark.NONE
