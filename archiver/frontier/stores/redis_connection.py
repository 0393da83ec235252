"""Calls to a Redis server that wait for it while it is away, restarts or fails over."""

import asyncio
import logging
import math
import re
import time
from collections.abc import Callable
from typing import Any

from redis import exceptions
from redis.asyncio import Redis

from archiver.errors import ArchiverError

logger = logging.getLogger(__name__)

RECONNECT_INTERVAL = 0.5
SILENCE = 8.0  # after which a server that took a request counts as away
_FAILOVER_ERRORS = (exceptions.ReadOnlyError, exceptions.MasterDownError)
_FAILOVER = re.compile(r"\b(READONLY|MASTERDOWN|NOREPLICAS)\b")  # as Redis 6 reports them from a script


class RedisConnection:
    def __init__(self, client: Redis, address: str) -> None:
        self._client, self._address = client, address
        self.is_open = False  # until then, a call fails at once
        self._deadline, self._is_away = math.inf, False

    def hurry(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    async def call(self, request: Callable[[], Any]) -> Any:
        """`request` may be made several times."""
        while True:
            try:
                answer = await self._await_answer(request)
            except exceptions.AuthenticationError as error:
                raise ArchiverError(f"Redis at {self._address} refuses the login: {error}") from None
            except (exceptions.ConnectionError, exceptions.TimeoutError, OSError) as error:
                self._wait_unless_hurried("cannot be reached", error)
            except exceptions.RedisError as error:
                if isinstance(error, _FAILOVER_ERRORS) or _FAILOVER.search(str(error)):
                    self._wait_unless_hurried("is a replica, or lacks its replicas", error)
                    # A new connection may lead to the new primary.
                    await self._client.connection_pool.disconnect(inuse_connections=False)
                elif not str(error).startswith("BUSY"):  # with another worker's long script
                    raise ArchiverError(f"Redis at {self._address} answers: {error}") from None
            else:
                self._log_absence(False)
                return answer
            await asyncio.sleep(RECONNECT_INTERVAL)

    def _wait_unless_hurried(self, trouble: str, error: Exception) -> None:
        if not self.is_open or time.monotonic() >= self._deadline:
            advice = ". The same command continues the crawl" if self.is_open else ""
            raise ArchiverError(
                f"Redis at {self._address} {trouble}: {str(error).rstrip('.')}{advice}"
            ) from None
        self._log_absence(True)

    async def _await_answer(self, request: Callable[[], Any]) -> Any:
        """In a task of its own, since redis-py can swallow a cancellation, and knows nothing of `hurry`."""
        task = asyncio.ensure_future(request())
        try:
            while not (await asyncio.wait([task], timeout=SILENCE))[0]:
                if not self.is_open or time.monotonic() >= self._deadline:
                    raise TimeoutError("it does not answer")
                self._log_absence(True)
            return task.result()
        finally:
            if task.cancel():
                task.add_done_callback(lambda task: task.cancelled() or task.exception())

    def _log_absence(self, is_away: bool) -> None:
        if is_away != self._is_away:
            self._is_away = is_away
            logger.warning("Redis at %s is %s", self._address, "away; waiting for it" if is_away else "back")
