"""Where the extractors put what they find. Resolving references and bounding the result happen here."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from archiver.web.link import EMBEDS, IMAGE, REDIRECTS, RELATED, RESOURCE, Link
from archiver.web.markup.text import PageText
from archiver.web.markup.tree import Element
from archiver.web.urls import join, origin_of, resolve, resolve_all, resolve_one
from archiver.web.urls.suffixes import EMBEDDED, suffix_of

MAX_REFERENCES = 200_000
MAX_REFERENCE_CHARS = 48 * 1024 * 1024  # of all references together, each with its base
MAX_SITEMAP_REFERENCES = 1_000_000  # more than fit in the largest sitemap, if its URLs are of a usual length
MAX_SITEMAP_CHARS = 160 * 1024 * 1024
MAX_GUESSES = 20_000
MAX_BATCH_CHARS = 1024 * 1024
MAX_URL_CHARS = 64 * 1024
MAX_TEXT_CHARS = 500
MAX_TOKENS = 1_000_000  # that the scanners of one response hand to Python
CACHED_REFERENCES = 32_768
MAX_CACHED_CHARS = 400

LINKS_CAPPED = "links-capped"
GUESSES_CAPPED = "guesses-capped"
URL_TOO_LONG = "link-too-long"

_T = TypeVar("_T")
_WEB = ("http://", "https://")
_has_other_scheme = re.compile(r"[\0- ]*+(?!https?:)[a-z][a-z0-9+.-]*+:", re.ASCII | re.IGNORECASE).match
_resolve_cached: Callable[..., str | None] = lru_cache(CACHED_REFERENCES)(resolve_one)


class LimitReachedError(Exception):
    """Ends the search; what was found so far stands."""


class Collector:
    """The links and notes of one response."""

    def __init__(self, *, context: bool = False, guess: bool = False) -> None:
        self.links: list[Link] = []
        self.wants_guesses = guess
        self.guesses: dict[str, Link] = {}  # by URL
        self.guesses_left = MAX_GUESSES
        self.framed = ""
        self.files: set[str] = set()
        self.notes: list[str] = []
        self.page_text: PageText | None = None
        self.wants_context = context
        self.anchors: list[tuple[str, Element]] = []  # with their URLs; only kept for their context
        self.title = ""
        self.contexts: dict[str, str] = {}
        self.nofollow = False  # for the whole response
        self.invalid = self.not_http = 0  # references that gave no link
        self.seen: dict[Link, int] = {}  # and where each is in `links`
        self.references_left = MAX_REFERENCES
        self.chars_left = MAX_REFERENCE_CHARS
        self._tokens_left = MAX_TOKENS

    def allow_sitemap(self) -> None:
        """A site may list all its pages in one."""
        self.references_left, self.chars_left = MAX_SITEMAP_REFERENCES, MAX_SITEMAP_CHARS
        self._tokens_left = 3 * MAX_SITEMAP_REFERENCES

    def note(self, *notes: str) -> None:
        self.notes += [note for note in notes if note not in self.notes]

    def refuse(self, reference: str) -> None:
        """Count a reference that did not resolve."""
        if _has_other_scheme(reference):
            self.not_http += 1
        else:
            self.invalid += 1

    def stop(self) -> LimitReachedError:
        self.note(LINKS_CAPPED)
        return LimitReachedError()

    def count_token(self) -> None:
        self._tokens_left -= 1
        if self._tokens_left < 0:
            raise self.stop()

    def metered(self, tokens: Iterable[_T]) -> Iterator[_T]:
        for token in tokens:
            self.count_token()
            yield token

    def finish(self) -> list[Link]:
        if not self.nofollow:
            return self.links
        needed = EMBEDS | REDIRECTS  # to show the page, which "nofollow" does not forbid
        return [link if link.kind in needed else link._replace(nofollow=True) for link in self.links]


class LinkSource:
    """A document, or a part of one, whose references share a base URL and an encoding."""

    def __init__(self, found: Collector, base: str, encoding: str | None = None) -> None:
        self.found, self.base, self.encoding = found, base, encoding
        self._root = origin_of(base) + "/" if base.startswith(_WEB) else base

    def rebased(self, reference: str) -> "LinkSource":
        """The same with another base, as <base href> and xml:base give. A useless one is ignored."""
        self.found.chars_left -= len(self.base)
        base = self.resolve(reference) or join(reference, self.base)
        if not base or base.startswith(("data:", "javascript:")) or len(base) > MAX_URL_CHARS:
            return self
        return LinkSource(self.found, base, self.encoding)

    def add(self, reference: str | None, kind: str, text: str = "", nofollow: bool = False) -> None:
        """Record a link, once. An empty reference or a bare fragment loads nothing."""
        if reference and reference.lstrip()[:1] not in ("", "#") and (url := self.target(reference)):
            link = Link(url, kind, text, nofollow)
            links, key = self.found.links, Link(url, kind, "", nofollow) if kind == IMAGE else link
            if (number := self.found.seen.setdefault(key, len(links))) == len(links):
                links.append(link)
            elif text and not links[number].text:  # an image has one row, with the first alt text
                links[number] = link

    def guess(self, reference: str, kind: str = "") -> None:
        """Record what may be a link. Guesses have a limit of their own, so that they crowd out no link."""
        found = self.found
        if not found.wants_guesses:
            return
        found.guesses_left -= 1
        if found.guesses_left < 0:
            found.note(GUESSES_CAPPED)
        elif (url := self.resolve(reference)) and url not in found.guesses:
            found.guesses[url] = Link(url, kind or (RESOURCE if suffix_of(url) in EMBEDDED else RELATED))

    def target(self, reference: str) -> str | None:
        """`resolve` for the reference of a link, which is counted if it leads nowhere."""
        if not (url := self.resolve(reference)):
            self.found.refuse(reference)
        return url

    def resolve(self, reference: str) -> str | None:
        found, base = self.found, self.base
        size = len(reference) + len(base)
        found.references_left -= 1
        found.chars_left -= size
        if found.references_left < 0 or found.chars_left < 0:
            raise found.stop()
        if size <= MAX_CACHED_CHARS:
            # A site's menu means the same on each of its pages, so the page's path stays out of the key.
            if reference.startswith(("/", "http://", "https://")):
                base = self._root
            return _resolve_cached(reference, base, self.encoding)
        url = resolve(reference, base, self.encoding)
        if url and len(url) > MAX_URL_CHARS:
            found.note(URL_TOO_LONG)
            return None
        return url

    def resolve_all(self, references: list[str | None]) -> list[str | None]:
        """`resolve` for each. The list is shorter if a limit was reached."""
        found = self.found
        size = sum(map(len, filter(None, references))) + len(references) * len(self.base)
        if len(references) <= found.references_left and size <= min(found.chars_left, MAX_BATCH_CHARS):
            urls = resolve_all(references, self.base, self.encoding)
            if max(map(len, filter(None, urls)), default=0) <= MAX_URL_CHARS:
                found.references_left -= len(references)
                found.chars_left -= size
                return urls
        urls = []
        with suppress(LimitReachedError):
            for reference in references:
                urls.append(None if reference is None else self.resolve(reference))
        return urls


def collapse_all(texts: list[str]) -> list[str]:
    """`collapse` for each, of which most need nothing."""
    joined = " ".join(texts)
    is_tidy = joined.isprintable() and "  " not in f" {joined} "
    if max(map(len, texts), default=0) > MAX_TEXT_CHARS:
        return list(map(collapse, texts))
    return texts if is_tidy else list(map(" ".join, map(str.split, texts)))


def collapse(text: str) -> str:
    """`text` on one line and of bounded length."""
    if len(text) > MAX_TEXT_CHARS:
        return " ".join(text.split(maxsplit=MAX_TEXT_CHARS)[:MAX_TEXT_CHARS])[:MAX_TEXT_CHARS].rstrip()
    return " ".join(text.split())
