"""What one render asked for and got, without the bodies."""

import re
from functools import cached_property
from typing import NamedTuple

from archiver.frontier import labels
from archiver.web import link as kinds
from archiver.web.extract import Extraction, extract_links
from archiver.web.http.head import Head
from archiver.web.rendering import PageRequest, PageResponse, Rendering
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

MOST_READ = 100_000  # bytes of a response whose words are kept
MOST_WORDS = 200_000  # of all responses
MOST_IN_SHELL = 40  # characters that a page may add and still show nothing, as "Could not load"

_WORD = re.compile(r"[^\W_]+")
_SHOWN = (kinds.IMAGE, kinds.MEDIA, kinds.OBJECT, kinds.FRAME)


class Answered(NamedTuple):
    request: PageRequest
    digest: int
    size: int
    words: frozenset[str]  # of data and frames


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


class Trace:
    def __init__(self, url: str, head: Head, body: bytes) -> None:
        self.url, self._head, self._body = url.partition("#")[0], head, body
        self.answered: list[Answered] = []
        self._lacks_data, self._room = False, MOST_WORDS

    def add(self, request: PageRequest, response: PageResponse | None) -> None:
        if not response or response.status >= 400:
            is_needed = request.kind in (kinds.SCRIPT, kinds.RESOURCE) and self.is_own(request.url)
            self._lacks_data |= is_needed and not (response and response.status in (404, 410))
        elif response.status < 300:
            body, is_read = response.body, request.kind in (kinds.RESOURCE, kinds.FRAME) and self._room > 0
            words = words_of(
                body[:MOST_READ].decode(errors="ignore") if is_read and b"\0" not in body else ""
            )
            self._room -= len(words)
            self.answered.append(Answered(request._replace(headers={}), hash(body), len(body), words))

    def is_own(self, url: str) -> bool:
        return domain_of(host_of(url)) == domain_of(host_of(self.url))

    @cached_property
    def plain(self) -> Extraction:
        """What the page gives without a browser."""
        return extract_links(self.url, self._head, self._body, guess=True)

    @cached_property
    def markup_words(self) -> frozenset[str]:
        return words_of(f"{self.url} {self._body.decode(errors='ignore')}")

    def faults(self, rendering: Rendering, is_shell: bool) -> list[str]:
        """Annotations for a shell that still shows nothing."""
        if not is_shell:
            return []
        before = {link.url for link in self.plain.links}
        links = [link for link in rendering.links if link.url not in before]
        added = sum(map(len, words_of(rendering.text) - words_of(self.plain.text or "")))
        if self._lacks_data and not any(one.words for one in self.answered):
            is_empty = added <= 4 * MOST_IN_SHELL and not any(link.kind in _SHOWN for link in links)
            return [labels.STARVED] * is_empty
        return [] if added or links or rendering.routes else [labels.STAYED_EMPTY]
