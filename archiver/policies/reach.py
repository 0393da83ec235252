"""What is in scope for the way that it was reached, though no seed covers its address.

A page hands this on to its leads in their `extra`, so that it holds in every worker and after a resume.
"""

import re
from collections.abc import Callable, Sequence

from archiver.frontier import keys
from archiver.frontier.entry import EMBED, PAGE, SITEMAP, Entry
from archiver.policies.seed_index import SeedIndex, spelling_of
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.suffixes import is_linked_file

KEYS = (keys.OPENS, keys.SITE, keys.LISTED, keys.AWAY)

_FRAMED_PATH = re.compile(r"R*E")
_LISTED_PATH = re.compile(r"R*M[MR]*")


class Reach:
    def __init__(self, index: SeedIndex, takes_files: bool) -> None:
        self._index, self._takes_files = index, takes_files
        self.recall: Callable[[Entry], None] | None = None  # restores what an earlier crawl handed on

    def own_rule(self, entry: Entry) -> str | None:
        """The rule under which a page counts as one of its seed's own."""
        if self.recall:
            self.recall(entry)
        if entry.get(keys.LISTED):
            return "listed"
        if (site := entry.get(keys.SITE)) and spelling_of(entry.url).startswith(site):
            return "framed"
        if entry.get(keys.KNOWN) and self._is_open(entry):  # a revisit, which has only its hops left
            if _LISTED_PATH.fullmatch(entry.path):
                return "listed"
            return "framed" if _FRAMED_PATH.match(entry.path) else None
        return None

    def outside_rule(self, entry: Entry) -> str | None:
        """The rule under which a page or file of another site is taken."""
        if not (seed := self._index.seeds.get(entry.seed)):
            return None
        is_file = (
            self._takes_files and self._is_open(entry) and (entry.get(keys.FILE) or is_linked_file(entry.url))
        )
        hops = 0 if entry.is_guess else seed.extra_hops or 0
        if not (is_file or hops) or not (away := self._hops_away(entry)):
            return None
        if is_file and away == 1:
            return "file"
        return "extra-hops" if away <= hops else None

    def hand_on(self, page: Entry, leads: Sequence[Entry], framed: str, is_document: bool) -> None:
        """`framed` is the URL in the frame, if the page is nothing else."""
        if page.seed not in self._index.seeds:
            return
        if self.recall:
            self.recall(page)
        opens = (page.is_seed or page.get(keys.OPENS)) and self._is_open(page)
        if opens and not is_document and page.role in (PAGE, SITEMAP):
            _list(page, leads)
        is_covered = self._index.find(page.url, page.host)
        if opens and page.role == EMBED and is_document and not is_covered:
            page.set(keys.SITE, _prefix_of(page.url))
        if (
            opens
            and framed
            and not (page.get(keys.SITE) and spelling_of(framed).startswith(page.get(keys.SITE, "")))
        ):
            for lead in leads:
                if lead.url == framed:
                    lead.set(keys.OPENS, True)
        if is_covered:
            return
        away = self._away_of_links(page)
        site = page.get(keys.SITE) if away == 1 else None
        for lead in leads if away else ():
            if site and spelling_of(lead.url).startswith(site):
                lead.set(keys.SITE, site)
            elif lead.role == PAGE and not lead.path.endswith("R"):
                lead.set(keys.AWAY, away)

    def _away_of_links(self, page: Entry) -> int:
        """How far from the scope the links of a page outside it lead; 0 if they are not followed."""
        if self.own_rule(page):
            return 1
        seed = self._index.seeds.get(page.seed)
        if not (seed and seed.extra_hops and page.role == PAGE):
            return 0
        away = self._hops_away(page) or page.is_seed
        return away + 1 if 0 < away < seed.extra_hops else 0

    def _hops_away(self, entry: Entry) -> int:
        """0 if no chain of links leads to it from the scope."""
        if away := entry.get(keys.AWAY):
            return int(away)
        if not entry.via:
            return int(bool(entry.get(keys.KNOWN)))
        linker = entry.get(keys.REFERER) or entry.via  # the same along a chain of redirects
        return int(bool(self._index.find(linker, host_of(linker))))

    def _is_open(self, entry: Entry) -> bool:
        """A curator who asks for one page gets no more than that."""
        return self._index.extents.get(entry.seed, "page") != "page"


def _list(sitemap: Entry, leads: Sequence[Entry]) -> None:
    """A sitemap speaks for one site: that on its own domain, or else the first that it names."""
    entries = [lead for lead in leads if lead.path.endswith("M")]
    domains = [domain_of(lead.host) for lead in entries]
    own = {domain_of(sitemap.host), domain_of(host_of(sitemap.seed))}.intersection(domains) or domains[:1]
    for lead, domain in zip(entries, domains, strict=True):
        if lead.role == SITEMAP:
            lead.set(keys.OPENS, True)
        elif domain in own:
            lead.set(keys.LISTED, True)


def _prefix_of(url: str) -> str:
    """As a seed's, but "/~name" and "/site.php?id=3" do not stand for all of a provider's host."""
    path, _, query = spelling_of(url).partition("?")
    folder, _, name = path.rpartition("/")
    if "/" in folder or not (name or query):
        return folder + "/"
    if query:
        return f"{path}?{query.partition('&')[0]}" if name else folder + "/"
    return folder + "/" if "." in name else path + "/"
