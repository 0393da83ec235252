"""A crawl without a network: one fetch at a time, with a policy driven as the frontier's intake does."""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from archiver.analysis.graphs.graph import Graph
from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.queue import rank_of
from archiver.policies.policy import Policy
from archiver.web.urls import host_of


class Replay:
    """Links to pages that were never crawled are appraised and not followed, like links that leave a scope.

    With `revisits`, a fetched page joins the queue again without any evidence, and the crawl has no end.
    `ranks` are those of an earlier crawl: their pages are queued at the start, with that much cash.
    """

    def __init__(
        self,
        graph: Graph,
        policy: Policy,
        starts: Sequence[int],
        revisits: bool = False,
        ranks: Mapping[int, float] | None = None,
    ) -> None:
        self._graph, self._policy, self._revisits = graph, policy, revisits
        self._urls = [str(label) for label in graph.labels.to_pylist()]
        has_hosts = graph.naming == "urls"
        self._hosts = [host_of(url) if has_hosts and "://" in url else "" for url in self._urls]
        self._is_new = graph.crawled.tolist()
        self._queued: dict[str, tuple[int, Entry]] = {}
        self._heap: list[tuple[int, int, str]] = []  # holds stale places too
        self._serials = itertools.count()
        policy.bind(Counters())
        for node in starts:
            self._admit(node, Entry(self._urls[node], self._hosts[node], seed=self._urls[node]))
        for node, rank in (ranks or {}).items():
            if self._is_new[node]:
                self._admit(node, Entry(self._urls[node], self._hosts[node], path="L", depth=1, cash=rank))
        policy.settle()

    def __iter__(self) -> Iterator[tuple[int, Entry]]:
        """Each page as it is fetched, before its links are taken in."""
        while self._queued:
            rank, serial, url = heapq.heappop(self._heap)
            if (known := self._queued.get(url)) and known[1].rank == rank and known[1].serial == serial:
                node, page = self._queued.pop(url)
                page.move("take")
                yield node, page
                self._finish(node, page)
                self._review()

    def _finish(self, node: int, page: Entry) -> None:
        graph, policy, urls, hosts = self._graph, self._policy, self._urls, self._hosts
        linked = graph.targets[graph.offsets[node] : graph.offsets[node + 1]].tolist()
        targets = [target for target in linked if target != node]
        path, via, seed, depth = page.path_after("L"), page.url, page.seed, page.depth + 1
        leads = [Entry(urls[n], hosts[n], PAGE, path, via, seed, depth, "", 0.0, 1) for n in targets]
        policy.appraise(page, leads)
        policy.retire(page)
        page.move("finish")
        for target, lead in zip(targets, leads, strict=True):
            if known := self._queued.get(lead.url):
                self._meet(known[1], lead)
            elif self._is_new[target]:
                self._admit(target, lead)
        if self._revisits:
            self._admit(node, Entry(via, page.host, PAGE, path, via, seed, depth))
        policy.settle()

    def _admit(self, node: int, entry: Entry) -> None:
        self._is_new[node] = False
        self._queued[entry.url] = node, entry
        entry.serial = next(self._serials)
        self._policy.admit(entry)
        entry.move("admit")
        self._place(entry, self._rank(entry))

    def _meet(self, entry: Entry, lead: Entry) -> None:
        if is_changed := self._policy.weighs_links:
            entry.add_evidence(lead)
            self._policy.credit(entry, lead)
        if lead.depth < entry.depth:
            entry.path, entry.via, entry.seed, entry.depth = lead.path, lead.via, lead.seed, lead.depth
            is_changed = True
        if is_changed:
            self._rerank(entry)

    def _review(self) -> None:
        if compute := self._policy.review():
            for url, score in compute().items():
                if known := self._queued.get(url):
                    known[1].score = score
                    self._rerank(known[1])

    def _rank(self, entry: Entry) -> int:
        priority = self._policy.priority(entry)
        return rank_of(-math.inf if math.isnan(priority) else priority)

    def _rerank(self, entry: Entry) -> None:
        if entry.rank != (rank := self._rank(entry)):
            self._place(entry, rank)

    def _place(self, entry: Entry, rank: int) -> None:
        entry.rank = rank
        heapq.heappush(self._heap, (rank, entry.serial, entry.url))
        if len(self._heap) > 4 * len(self._queued) + 64:
            self._heap = [(entry.rank, entry.serial, url) for url, (_, entry) in self._queued.items()]
            heapq.heapify(self._heap)
