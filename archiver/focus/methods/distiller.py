"""The distiller (Chakrabarti, van den Berg and Dom, 1999): finds a topic's hubs and visits them again."""

import numpy as np

from archiver.focus.hits import hits
from archiver.focus.page import Visit
from archiver.focus.parts import Advice, Scout
from archiver.focus.topic import Topic
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

INTERVAL = 100  # pages between two distillations
WINDOW = 2000  # the latest pages, which make the graph
MAX_LINKS = 200  # of each
TOP_HUBS = 3
MAX_REVISITS = 2  # of one hub
MIN_AUTHORITIES = 2  # that a hub links to
MIN_HUB_WEIGHT = 0.1  # a bare list of links may say nothing of the topic itself


class Distiller(Scout):
    saved = ("links", "sites", "relevance", "relevant", "revisits", "fresh")

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.links: dict[str, list[str]] = {}
        self.sites: dict[str, str] = {}
        self.relevance: dict[str, float] = {}
        self.relevant: set[str] = set()
        self.revisits: dict[str, int] = {}
        self.fresh = 0  # pages since the last distillation

    def observe(self, visit: Visit) -> None:
        url = visit.linked_as
        if visit.is_repeat and url not in self.links:
            return  # it has left the window, and its count of revisits with it
        self.fresh += not visit.is_repeat
        self.links[url] = [link.url for link in visit.page.links[:MAX_LINKS] if link.url != url]
        self.sites[url] = domain_of(host_of(visit.page.url))
        self.relevance[url] = visit.relevance
        (self.relevant.add if visit.is_relevant else self.relevant.discard)(url)
        if len(self.links) > WINDOW:
            oldest = next(iter(self.links))
            del self.links[oldest], self.sites[oldest], self.relevance[oldest]
            self.relevant.discard(oldest)
            self.revisits.pop(oldest, None)

    def advise(self, is_idle: bool) -> Advice:
        if self.fresh < (1 if is_idle else INTERVAL):
            return Advice()
        self.fresh = 0
        due = [url for url in self.hubs() if self.revisits.get(url, 0) < MAX_REVISITS]
        for url in due:
            self.revisits[url] = self.revisits.get(url, 0) + 1
        return Advice(revisits=due)

    def hubs(self) -> list[str]:
        """The best first. Only relevant pages are authorities, and a site's links to itself do not count
        unless it is the only site."""
        urls, sites = list(self.links), self.sites
        numbers = {url: number for number, url in enumerate(urls)}
        is_one_site = len(set(sites.values())) == 1
        arcs = [
            (numbers[url], numbers[target])
            for url, links in self.links.items()
            for target in links
            if target in self.relevant and (is_one_site or sites[url] != sites[target])
        ]
        sources, targets = np.array(arcs, np.intp).reshape(-1, 2).T
        weights = np.array([self.relevance[url] for url in urls])
        scores, _ = hits(
            sources, targets, len(urls), weights[targets], np.maximum(weights[sources], MIN_HUB_WEIGHT)
        )
        scores[np.bincount(sources, minlength=len(urls)) < MIN_AUTHORITIES] = 0
        return [urls[number] for number in np.argsort(-scores, kind="stable")[:TOP_HUBS] if scores[number]]
