"""A worker process's connection to the coordinator in its parent. Each message is a line of JSON."""

import contextlib
import json
import os
import socket
import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from archiver.errors import ArchiverError
from archiver.runtime.coordinator.base import Coordinator, Ending
from archiver.runtime.coordinator.local import LOST, PATIENCE_WHEN_STOPPING
from archiver.runtime.setup.crawl_setup import CrawlSetup

ENVIRONMENT_NAME = "_ARCHIVER_WORKER"


class Assignment(NamedTuple):
    crawl: str
    number: int
    descriptor: int  # of a socket to the parent

    @classmethod
    def of_this_process(cls) -> "Assignment | None":
        text = os.environ.get(ENVIRONMENT_NAME)
        return cls(*json.loads(text)) if text else None


class CoordinatorClient(Coordinator):
    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.number = assignment, assignment.number
        self.setup: CrawlSetup | None = None
        self._socket = socket.socket(fileno=assignment.descriptor)
        self._remark, self._sending = "", threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._send_heartbeats, daemon=True).start()

    def stop(self, reason: str) -> None:
        super().stop(reason)
        if self.setup:
            self.setup.store.hurry(PATIENCE_WHEN_STOPPING)

    def say(self, text: str) -> None:
        self._send(say=text)

    async def prepare(self) -> None:
        assert self.setup
        await self.setup.store.open()
        if not await self.setup.store.value("rules/all"):
            raise ArchiverError(LOST)
        await self.setup.shared.refresh()

    def report(self, totals: Mapping[str, float], remark: str) -> None:
        if remark != self._remark:
            self._remark = remark
            self._send(remark=remark)

    async def conclude(self, ending: Ending) -> str:
        self._send(ending=ending)
        return ""

    def _send(self, **message: object) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def _send_heartbeats(self) -> None:
        while True:
            self._send()
            time.sleep(1)

    def _listen(self) -> None:
        """No worker outlives its parent. Ending at once is as safe as any crash."""
        with contextlib.suppress(OSError):
            for reason in self._socket.makefile():
                self.stop(reason.strip())
        os._exit(1)
