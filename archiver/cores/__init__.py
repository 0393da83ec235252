"""Calls functions on all cores. A call may be cut short at any moment, so it must be safe to repeat."""

import os
import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from archiver.cores.worker import Worker
from archiver.cores.worker import WorkerDied as WorkerDied

Result = TypeVar("Result")

BYTES_PER_WORKER = 16 << 20  # of WARCs; less is read sooner than a worker starts


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cores:
    """With one, `start` and `map` stay in this process. Otherwise the workers agree on `hash`."""

    def __init__(self, count: int = 1) -> None:
        self._threads, hash_seed = ThreadPoolExecutor(count), secrets.randbits(32)
        self._workers = [Worker(hash_seed) for _ in range(count)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    @classmethod
    def for_files(cls, paths: Iterable[Path]) -> Self:
        size = sum(path.stat().st_size for path in paths if os.path.exists(path))  # noqa: PTH110
        return cls(max(1, min(available_cores(), size // BYTES_PER_WORKER)))

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Always in a worker. If that dies, only this call fails."""
        return self._threads.submit(self._call, pickle.dumps((function, arguments)))

    def start(self, function: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
        """Returns what waits for the result."""
        if len(self._workers) == 1:
            return partial(function, *arguments)
        return self.submit(function, *arguments).result

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """In order, and only a few calls ahead of the reader."""
        started: deque[Callable[[], Result]] = deque()
        for arguments in calls:
            started.append(self.start(function, *arguments))
            if len(started) > 2 * len(self._workers):
                yield started.popleft()()
        while started:
            yield started.popleft()()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def _call(self, call: bytes) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(call)
        finally:
            self._idle.put(worker)
