"""The process's worker, for those that outlive it.

A worker that has lost its lease is replaced, and its frontier, rules and files with it. So nothing else
keeps one of those. It keeps a method of `CurrentWorker` instead, and calls that each time.
"""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from archiver.collection.indexes.originals import Originals
from archiver.frontier import reasons
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.reports import FetchReport
from archiver.policies.policy import Policy
from archiver.policies.rules import CrawlRules
from archiver.policies.traps import Traps
from archiver.runtime.worker.files import WorkerFiles
from archiver.runtime.worker.worker import Worker

T = TypeVar("T")
Current = Callable[[], T]  # gives a part of the worker that runs now


class CurrentWorker:
    def __init__(self, worker: Worker, wake: Callable[[], None]) -> None:
        self.worker, self._wake = worker, wake

    def frontier(self) -> Frontier:
        return self.worker.frontier

    def rules(self) -> CrawlRules:
        return self.worker.rules

    def policy(self) -> Policy:
        return self.worker.policy

    def traps(self) -> Traps:
        """Only if the crawl looks for traps."""
        assert self.worker.traps
        return self.worker.traps

    def files(self) -> WorkerFiles:
        return self.worker.files

    def originals(self) -> Originals:
        return self.files().originals

    def id(self) -> str:
        return self.worker.id

    def last_commit(self) -> float:
        return self.worker.last_commit

    def has_work(self) -> bool:
        return self.worker.has_work

    def settled(self) -> asyncio.Event:
        return self.worker.settled()

    def add(self, lead: Entry) -> None:
        self.frontier().router.send(lead)
        self.worker.notify()

    def finish(self, report: FetchReport) -> None:
        self.worker.finish(report)

    def drop(self, entry: Entry, by: str) -> None:
        """Give up a taken entry that a user's middleware or pipeline has refused, and free its host."""
        self.frontier().skip(entry, f"{reasons.DROPPED}:{by}", time.time())
        self._wake()
