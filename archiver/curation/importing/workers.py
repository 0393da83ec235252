"""Does one step for many files, on all cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TypeVar

from archiver.errors import ArchiverError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    def __init__(self, jobs: int, tell: Callable[[str], None]) -> None:
        self._jobs, self._tell = jobs, tell
        self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:  # every step can be cut short
            for process in multiprocessing.active_children():
                process.kill()
        self._pool.shutdown(cancel_futures=True)

    def map(self, step: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        is_shared = min(self._jobs, len(items)) > 1
        self._tell(f"{step}: 0 of {len(items):,} files")
        try:
            for done, result in enumerate(self._pool.map(work, items) if is_shared else map(work, items), 1):
                self._tell(f"{step}: {done:,} of {len(items):,} files")
                yield result
        except BrokenProcessPool:
            raise ArchiverError(
                "a worker was killed, perhaps for lack of memory: run the command again, with fewer --jobs"
            ) from None


def _follow_parent() -> None:
    """A worker that outlived a killed import would write beside the next one."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
