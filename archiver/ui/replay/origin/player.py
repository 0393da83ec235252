"""The one pywb of the app, which is started when it is first needed, and again if it ends."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from archiver.curation.replay.captures import Captures
from archiver.curation.replay.endpoint import serving_tickets
from archiver.curation.replay.environment import find_wayback
from archiver.curation.replay.server import Pywb, free_port, running
from archiver.errors import ArchiverError

ROUTE = "archiver-replay"
RETRY_SECONDS = 15

logger = logging.getLogger(__name__)


class Player:
    def __init__(self) -> None:
        self.failure = ""
        self._pywb: Pywb | None = None
        self._tickets: dict[str, Captures] = {}
        self._is_running = threading.Lock()

    def ready(self, seconds: float) -> Pywb | None:
        """None if it has failed, or is not ready within this time."""
        deadline = time.monotonic() + seconds
        while not ((pywb := self._pywb) and pywb.process.poll() is None):
            if self._is_running.acquire(blocking=False):
                threading.Thread(target=self._run, daemon=True).start()
            if self.failure or time.monotonic() > deadline:
                return None
            time.sleep(0.05)
        return pywb

    @contextmanager
    def ticket_for(self, captures: Captures) -> Iterator[str]:
        """With which pywb gets these captures, for the length of one request."""
        self._tickets[ticket := secrets.token_hex(16)] = captures
        try:
            yield ticket
        finally:
            del self._tickets[ticket]

    def _run(self) -> None:
        try:
            wayback = find_wayback(None, logger.info)
            with (
                serving_tickets(self._tickets) as source,
                running(wayback, None, ROUTE, source, free_port(0)) as pywb,
            ):
                self._pywb, self.failure = pywb, ""
                logger.error("%s", pywb.failure(f"ended with status {pywb.process.wait()}"))
        except (ArchiverError, OSError) as error:
            if str(error) != self.failure:
                logger.error("Archived pages cannot be shown: %s", error)
            self.failure = str(error)
            time.sleep(RETRY_SECONDS)
        finally:
            self._is_running.release()


player = Player()
