"""A page before and after its scripts ran, with what they asked for and got."""

import re
from collections.abc import Sequence
from functools import cached_property

from archiver.frontier import render_notes
from archiver.web import link as kinds
from archiver.web.extract import Extraction, extract_links
from archiver.web.http.head import Head
from archiver.web.rendering import PageRequest, PageResponse, Rendering
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

MOST_IN_NOTICE = 60  # letters of a text such as "The list could not be loaded"
MOST_IN_MENU = 160  # letters that an application shows without its data
FEW_PICTURES = 2  # such as a logo and a spinner

_WORD = re.compile(r"[^\W_]+")
_NOTICE = re.compile(
    r"\b(?:load|laden|geladen|lädt|charg|wait|geduld|error|fout|fehler|erreur|fail|mislukt|wrong|unavail)"
)
_SHOWN = (kinds.IMAGE, kinds.MEDIA, kinds.OBJECT, kinds.FRAME)
_FONTS = (".woff", ".woff2", ".ttf", ".otf")
GONE = (404, 410)  # a visitor does not get it either


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


class Trace:
    def __init__(
        self,
        url: str,
        page: PageResponse,
        rendering: Rendering,
        answers: Sequence[tuple[PageRequest, PageResponse | None]],
    ) -> None:
        self.url, self.page, self.rendering, self.answers = url, page, rendering, answers

    def is_own(self, url: str) -> bool:
        return domain_of(host_of(url)) == domain_of(host_of(self.url))

    @cached_property
    def plain(self) -> Extraction:
        """What the page gives without a browser."""
        types = [value for name, value in self.page.headers if name.lower() == "content-type"]
        return extract_links(self.url, Head(200, {"content-type": types or [""]}), self.page.body, guess=True)

    @cached_property
    def added_words(self) -> set[str]:
        return words_of(self.rendering.text) - words_of(self.plain.text or "")

    def emptiness(self) -> str:
        """Of a shell: an annotation if it still shows nothing, or else ""."""
        before = {link.url for link in self.plain.links}
        links = [link for link in self.rendering.links if link.url not in before]
        pictures = sum(link.kind in _SHOWN for link in links)
        letters = sum(map(len, self.added_words))
        is_notice = letters <= MOST_IN_NOTICE and _NOTICE.search(" ".join(self.added_words))
        has_way_on = self.rendering.routes or any(link.kind not in kinds.EMBEDS for link in links)
        is_blank = (is_notice or not letters) and not (pictures or has_way_on or self._draws())
        is_thin = letters <= MOST_IN_MENU and pictures <= FEW_PICTURES
        for request, response in self.answers:
            is_refused = not response or (response.status >= 400 and response.status not in GONE)
            is_needed = request.kind in (kinds.SCRIPT, kinds.RESOURCE)
            if is_refused and is_needed and (is_blank or (is_thin and self._is_data(request))):
                return render_notes.NO_DATA
        return render_notes.EMPTY if is_blank else ""

    def _draws(self) -> bool:
        """A map or a viewer may show its pictures on a canvas."""
        shown = (one for request, one in self.answers if request.kind in _SHOWN and one and one.status < 300)
        return sum(1 for _ in shown) > FEW_PICTURES

    def _is_data(self, request: PageRequest) -> bool:
        return self.is_own(request.url) and not request.url.partition("?")[0].endswith(_FONTS)
