"""A worker's pauses: those of the settings and the seeds, as changed by a curator's commands."""

from contextlib import nullcontext

from archiver.crawls.shared_scope import SharedScope
from archiver.frontier.frontier import Frontier
from archiver.frontier.pauses import Pauses
from archiver.policies.seed_index import SeedIndex
from archiver.runtime.setup.options import Options


class Pacing:
    def __init__(self, options: Options, shared: SharedScope, seeds: SeedIndex) -> None:
        self._shared, self._seeds, self.steering = shared, seeds, shared.steering
        self.pauses = Pauses(
            options.delay,
            options.delay_factor,
            options.retry_delay,
            options.address_delay,
            options.network_delays,
            self._delay,
        )

    def follow(self, frontier: Frontier, now: float) -> None:
        """Take up new commands."""
        if (steering := self._shared.steering) is self.steering:
            return
        with frontier.changing_delays(now) if steering.delays != self.steering.delays else nullcontext():
            self.steering = steering

    def _delay(self, host: str) -> float | None:
        own = self._seeds.delay(host)
        if not self.steering.commands:
            return own
        commanded = self.steering.delay(host, self.pauses.delay if own is None else own)
        return own if commanded is None else commanded
