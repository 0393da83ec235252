"""What a render has found so far, so that there is a result however it ends."""

import re

from archiver.web.extract import html
from archiver.web.extract.collector import Collector, LimitReachedError, LinkSource, collapse
from archiver.web.link import ANCHOR, EMBEDS, REFRESH, Link
from archiver.web.rendering import Rendering
from archiver.web.urls import join, normalize

MAX_LINKS = 50_000
MAX_ROUTES = 2_000
MAX_URL_CHARS = 8_192
MAX_UNUSED_STYLE_FILES = 50  # more are a library's whole set of icons, which would hold up the site's pages

_STYLE = re.compile(r"<style\b[^<>]*>[^<]*+(?:<(?!/?style)[^<]*+)*+</style>")


class Findings:
    def __init__(self, url: str) -> None:
        self.rendering = Rendering(url)
        self.address = url  # in the address bar
        self.has_acted = False  # whether the visitor has scrolled or clicked
        self.has_moved = False  # whether the page has tried to go to an address
        self._first_lines: list[str] = []
        self._links: dict[tuple[str, str], Link] = {}
        self._style_files: dict[str, Link] = {}
        self._routes: dict[str, None] = {}
        self._requests: dict[str, bool] = {}

    @property
    def link_count(self) -> int:
        return len(self._links) + len(self._routes)

    def note(self, *notes: str) -> None:
        self.rendering.notes += [note for note in notes if note not in self.rendering.notes]

    def requested(self, url: str, has_failed: bool) -> None:
        self._requests[url] = has_failed and self._requests.get(url, True)

    def went_to(self, address: str) -> None:
        """The page tried to leave. Unless the visitor caused it, that is as good as a redirect."""
        self.add_address(address, ANCHOR if self.has_acted else REFRESH)

    def add_address(self, address: str, kind: str = ANCHOR) -> None:
        if len(address) > MAX_URL_CHARS or not (url := normalize(address)):
            return
        self.has_moved = True
        if url != normalize(self.rendering.url):
            self._add(Link(url, kind))
        self.add_route(address)

    def add_route(self, address: str) -> None:
        route = (join(address, None) or "").partition("#")[2]
        if route.startswith(("/", "!")) and len(address) <= MAX_URL_CHARS and (url := normalize(address)):
            if len(self._routes) < MAX_ROUTES:
                self._routes[f"{url}#{route}"] = None
            else:
                self.note("links-capped")

    def add_markup(self, base: str, markup: str, with_embeds: bool = True) -> None:
        for link in self._links_in(base, _STYLE.sub("", markup)):
            if with_embeds or link.kind not in EMBEDS:
                self._add(link)
        if with_embeds and len(self._style_files) < MAX_LINKS and (styles := _STYLE.findall(markup)):
            self._style_files |= {link.url: link for link in self._links_in(base, "".join(styles))}

    def show(self, title: str, text: str) -> None:
        if first := self._first_lines:
            known = set(first)
            self.rendering.text = "\n".join(first + [line for line in text.split("\n") if line not in known])
        else:
            self.rendering.title, self.rendering.text = collapse(title), text

    def keep_text(self) -> None:
        """What is shown later is only added to it."""
        self._first_lines = self.rendering.text.split("\n")

    def finish(self) -> Rendering:
        rendering = self.rendering
        files = self._style_files
        if len(files.keys() - self._requests.keys()) > MAX_UNUSED_STYLE_FILES:
            files = {url: link for url, link in files.items() if url in self._requests}
            self.note("unused-style-files")
        rendering.links = list(
            ({(url, link.kind): link for url, link in files.items()} | self._links).values()
        )
        rendering.routes = [route for route in self._routes if route != rendering.url]
        rendering.requested = list(self._requests)
        rendering.failed = [url for url, has_failed in self._requests.items() if has_failed]
        return rendering

    def _links_in(self, base: str, markup: str) -> list[Link]:
        found = Collector()
        try:
            html.find_links(html.parse(markup.encode(), found), LinkSource(found, normalize(base) or base))
        except LimitReachedError:
            self.note("links-capped")
        return found.finish()

    def _add(self, link: Link) -> None:
        if known := self._links.get((link.url, link.kind)):
            link = known._replace(text=known.text or link.text, nofollow=known.nofollow and link.nofollow)
        elif len(self._links) >= MAX_LINKS:
            self.note("links-capped")
            return
        self._links[link.url, link.kind] = link
