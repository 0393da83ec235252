"""What a process asks of its coordinator: a LocalCoordinator, or a client of the one in its parent."""

from collections.abc import Mapping
from typing import NamedTuple

TRIAL_FETCHES = 1_000


class Ending(NamedTuple):
    reason: str
    failure: str = ""  # why the command should exit non-zero
    errors: Mapping[str, str] = {}  # an example of each cause for which URLs failed


class Coordinator:
    number = 0  # of the worker on this machine
    stop_reason: str | None = None

    def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason

    def say(self, text: str) -> None:
        raise NotImplementedError

    async def prepare(self) -> None:
        """Before the worker starts, and again when it has to rejoin."""
        raise NotImplementedError

    def report(self, totals: Mapping[str, float], remark: str) -> None:
        """A few times a second."""
        raise NotImplementedError

    async def conclude(self, ending: Ending) -> str:
        """Returns why this process should exit non-zero, or ""."""
        raise NotImplementedError
