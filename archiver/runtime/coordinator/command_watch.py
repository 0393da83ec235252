"""Watches for a curator's commands: announces them, keeps them as provenance, and stops when told to."""

import json
import shlex
import time
from collections.abc import Callable

from archiver.crawls.control import Steering, save_commands
from archiver.crawls.heartbeat import PAUSES_NOTE
from archiver.frontier.store import Batch
from archiver.runtime.setup.crawl_setup import CrawlSetup


class CommandWatch:
    def __init__(self, setup: CrawlSetup, say: Callable[[str], None], stop: Callable[[str], None]) -> None:
        self._setup, self._say, self._stop = setup, say, stop
        self._seen: Steering | None = None
        self._ticked = time.monotonic()

    async def open(self) -> None:
        options = self._setup.options
        pauses = {
            "delay": options.delay,
            "address_delay": options.address_delay,
            "network_delays": {str(network): delay for network, delay in options.network_delays.items()},
            "seed_delays": self._setup.scope.index.delays,
            "min_free_bytes": options.min_free_bytes,
        }
        await self._setup.store.commit(Batch(values={PAUSES_NOTE: json.dumps(pauses)}))
        self._check()

    def tick(self) -> float:
        """Returns the seconds spent paused since the last call, which do not count as run time."""
        self._check()
        last, self._ticked = self._ticked, time.monotonic()
        return self._ticked - last if self._setup.shared.steering.pause else 0.0

    def _check(self) -> None:
        steering, before, crawl = self._setup.shared.steering, self._seen, self._setup.crawl
        if steering is before:
            return
        self._seen = steering
        if steering.commands:
            save_commands(crawl.folder, steering.commands)
        if before:  # a stop from before this run has done its work
            for command in steering.commands[len(before.commands) :]:
                self._say(f"Command from {command.who}: {command.action}.")
            if steering.stops > before.stops:
                self._stop("shutdown")
        if (pause := steering.pause) and not (before and before.pause):
            words = ["archiver", "control", str(crawl.collection.root), "resume", "--crawl", crawl.name]
            self._say(f"PAUSED by {pause.who} at {pause.time}. Nothing is fetched until: {shlex.join(words)}")
