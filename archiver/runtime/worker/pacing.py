"""A worker's pauses: those of the settings and the seeds, as changed by a curator's commands."""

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
        """Take up new commands. A new delay also holds for the pauses that have begun."""
        if (steering := self._shared.steering) is self.steering:
            return
        hosts = frontier.cache.hosts.values() if steering.delays != self.steering.delays else ()
        before = [(host, self.pauses.least(host)) for host in hosts]
        self.steering = steering
        for host, old in before:
            new = self.pauses.least(host)
            if new < old and not (host.strikes or host.dns_failures or host.refusals.is_banned):
                host.due -= old - new
            host.due = max(host.due, host.ended + new)
            frontier.cache.changed_hosts.add(host)
            if not host.asleep:
                frontier.workbench.place(host, now)

    def _delay(self, host: str) -> float | None:
        own = self._seeds.delay(host)
        if not self.steering.commands:
            return own
        commanded = self.steering.delay(host, self.pauses.delay if own is None else own)
        return own if commanded is None else commanded
