"""A focused crawl ends when its queue is empty, and no worker's scouts have anything to add."""

import time

from archiver.frontier.store import Batch
from archiver.modes.focused.order import ADMITTED
from archiver.runtime.setup.mode import WorkerView

_SPENT = "focus/spent/"  # for each worker: how many URLs had ever been queued when its scouts gave up


class Ending:
    def __init__(self, worker: WorkerView, idle_time: float) -> None:
        self._worker, self._idle_time = worker, idle_time
        self._admitted: float | None = None
        self._since = 0.0
        self._told: dict[str, str] = {}

    def has_news(self) -> bool:
        """Whether any worker has queued a URL since this was last asked."""
        admitted = self._worker.frontier().counters.get(ADMITTED)
        if admitted == self._admitted:
            return False
        self._admitted, self._since = admitted, time.monotonic()
        return True

    async def is_agreed(self) -> bool:
        """Tell the others that this worker has nothing to add. True if all have said so."""
        store, count = self._worker.frontier().store, f"{self._admitted:.0f}"
        if (told := {_SPENT + self._worker.id(): count}) != self._told:
            await store.commit(Batch(values=told))
            self._told = told
        counts = {await store.value(_SPENT + worker) for worker in await store.live_workers()}
        return counts <= {count} and time.monotonic() - self._since >= self._idle_time
