"""Lets a policy that needs the whole graph score the queue anew, off the event loop."""

import asyncio
import itertools
from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter

from archiver.collection.indexes.link_files import link_rows
from archiver.crawls.folder import Crawl
from archiver.frontier.entry import Entry
from archiver.frontier.messages import Rescore
from archiver.frontier.router import MessageRouter
from archiver.policies.policy import Policy
from archiver.policies.scope import Scope
from archiver.web.link import EMBEDS
from archiver.web.urls import host_of

SCORES_AT_ONCE = 2_000


class Reviews:
    def __init__(
        self, policy: Policy, router: MessageRouter, scope: Scope, notify: Callable[[], None]
    ) -> None:
        self._policy, self._router, self._scope, self._notify = policy, router, scope, notify
        self._job: asyncio.Task[Mapping[str, float]] | None = None
        self._scores: Iterator[tuple[str, float]] = iter(())

    def advance(self) -> None:
        """Hand some new scores to the frontier, or start the next review when there are none left."""
        if self._job and self._job.done():
            self._scores, self._job = iter(self._job.result().items()), None
        if scores := list(itertools.islice(self._scores, SCORES_AT_ONCE)):
            news = (Rescore(host_of(url), url, score) for url, score in scores)
            self._router.send_all(new for new in news if self._scope.cover(Entry(new.url, new.host)))
            self._notify()
        elif not self._job and (compute := self._policy.review()):
            self._job = asyncio.ensure_future(asyncio.to_thread(compute))
            self._job.add_done_callback(lambda _: self._notify())


def recall_graph(crawl: Crawl, policy: Policy) -> None:
    """Show the policy the pages of earlier runs, from their link records."""
    for warc in crawl.collection.sealed_warcs(crawl.name):
        for page, rows in itertools.groupby(link_rows(crawl.collection, warc), itemgetter(0)):
            targets = {target for _, target, _, kind, _, _ in rows if kind not in EMBEDS}
            policy.recall(page, targets - {page})
