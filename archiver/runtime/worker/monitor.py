"""How a worker is doing: its heartbeat, and the disk space that it has left."""

import os
import shutil
import socket
from collections import deque
from pathlib import Path

from archiver.crawls.heartbeat import Heartbeat
from archiver.errors import RecoverableError
from archiver.frontier.frontier import Frontier

RECENT = 60.0  # seconds over which rates are measured


class Monitor:
    def __init__(self, root: Path, min_free_bytes: int) -> None:
        self._root, self._min_free_bytes = root, min_free_bytes
        self._samples: deque[tuple[float, float, float]] = deque()

    def heartbeat(self, frontier: Frontier, commands: int, now: float) -> Heartbeat:
        samples, urls, size = self._samples, frontier.counters.get("urls"), frontier.counters.get("bytes")
        if frontier.router.shards:  # before that, the counters lack the totals of earlier runs
            samples.append((now, urls, size))
        while samples and samples[0][0] < now - RECENT:
            samples.popleft()
        then, urls_then, size_then = samples[0] if samples else (now, urls, size)
        seconds, outage = max(now - then, 1), frontier.outage
        return Heartbeat(
            now,
            socket.gethostname(),
            os.getpid(),
            commands,
            len(frontier.dispatch.fetching),
            (urls - urls_then) / seconds,
            (size - size_then) / seconds,
            self._free_bytes(),
            "" if outage.since is None else next(reversed(outage.errors.values()), "no host answers"),
        )

    def check_disk(self) -> RecoverableError | None:
        root, least = self._root, self._min_free_bytes
        if least and (free := self._free_bytes()) < least:
            return RecoverableError(
                f"only {free / 1e6:,.0f} MB of disk space is left for {root}, "
                f"and ARCHIVER_MIN_FREE_BYTES is {least / 1e6:,.0f} MB"
            )
        return None

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self._root).free
