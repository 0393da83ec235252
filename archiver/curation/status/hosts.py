"""The hosts that will take longest to finish, and what each is waiting for."""

import heapq
import ipaddress
from collections import Counter
from typing import Any

from archiver.crawls.control import Steering
from archiver.frontier.host import Domain, Host
from archiver.frontier.pauses import Pauses
from archiver.frontier.store import SHARDS, Store
from archiver.policies.seed_index import SeedIndex
from archiver.report.figures import duration
from archiver.web.urls.domains import RENDER_MARK, domain_of

HOSTS_READ = 20_000  # as many as a worker keeps in hand
SHOWN = 10
CLOCK_SLACK = 0.01
_PAUSES = {
    "seed-delay": "the seed's delay",
    "delay": "DOWNLOAD_DELAY",
    "control": "set with archiver control",
    "crawl-delay": "Crawl-delay in its robots.txt",
    "slow-answers": "slow answers, times ARCHIVER_DELAY_FACTOR",
}


class Waits:
    def __init__(self, settings: dict[str, Any], steering: Steering, outage: str, now: float) -> None:
        self._steering, self._outage, self._now, self._seeds = steering, outage, now, SeedIndex()
        self._seeds.delays = settings.get("seed_delays", {})
        networks = {ipaddress.ip_network(name): n for name, n in settings.get("network_delays", {}).items()}
        self._pauses = Pauses(settings.get("delay", 0), 0, 0, settings.get("address_delay", 0), networks)

    async def slowest(self, store: Store) -> list[dict[str, Any]]:
        names, _ = await store.best_hosts(range(SHARDS), HOSTS_READ)
        if not names:
            return []
        unread, queued = Domain(""), dict(zip(names, await store.queue_lengths(names), strict=True))
        rows = zip(names, await store.hosts(names), strict=True)
        hosts = [Host.decode(name, unread, data) for name, data in rows if data]
        at_address: Counter[str] = Counter()
        for host in hosts:
            at_address.update(dict.fromkeys(host.addresses[:1], queued[host.name]))

        def own_time(host: Host) -> float:
            return max(host.due - self._now, 0) + max(queued[host.name] - 1, 0) * self._pause(host)[0]

        def address_time(host: Host) -> float:
            return sum(at_address[at] * self._pauses.at_address(at) for at in host.addresses[:1])

        slowest = heapq.nlargest(
            SHOWN, hosts, lambda host: (max(own_time(host), address_time(host)), queued[host.name])
        )
        domains = list({domain_of(host.name) for host in (*slowest, hosts[0])})
        periods = {
            name: Domain.decode(name, data).period
            for name, data in zip(domains, await store.domains(domains), strict=True)
            if data
        }
        found = []
        for host in slowest:
            if host.name.startswith(RENDER_MARK):
                name, count = host.name.removeprefix(RENDER_MARK), queued[host.name]
                found.append(
                    {
                        "host": name,
                        "queued": count,
                        "pause": 0,
                        "seconds_left": 0,
                        "waiting_for": "the browser",
                        "causes": ["browser"],
                    }
                )
                continue
            causes = self._obstacles(host)
            if address_time(host) > own_time(host):
                address = host.addresses[0]
                others = sum(other.addresses[:1] == [address] for other in hosts) - 1
                gap = self._pauses.at_address(address)
                shared = f", which it shares with {others:,} more" if others else ""
                causes["address"] = (
                    f"its address {address}{shared}: a fetch every {gap:g} s (ARCHIVER_IP_DELAY)"
                )
            if periods.get(domain_of(host.name), 0) > min(periods.values(), default=0):
                causes["budget"] = "its domain has spent its budget, so others go first"
            pause, source = self._pause(host)
            causes |= (
                {source: f"a pause of {pause:.3g} s ({_PAUSES[source]})"} if pause else {"turn": "its turn"}
            )
            found.append(
                {
                    "host": host.name,
                    "queued": queued[host.name],
                    "pause": pause,
                    "seconds_left": max(own_time(host), address_time(host)),
                    "waiting_for": "; ".join(causes.values()),
                    "causes": list(causes),
                }
            )
        return found

    def _pause(self, host: Host) -> tuple[float, str]:
        """The usual pause between its fetches, and where that comes from."""
        if (delay := self._seeds.delay(host.name)) is not None:
            pause = delay, "seed-delay"
        else:
            pause = self._pauses.delay, "delay"
        if (delay := self._steering.delay(host.name, pause[0])) is not None:
            pause = delay, "control"
        if (asked := max((robots.delay for robots in host.robots.values()), default=0)) > pause[0]:
            pause = asked, "crawl-delay"
        is_usual = host.ended and not (host.strikes or host.dns_failures or self._outage)
        if is_usual and (last := host.due - host.ended) > pause[0] + CLOCK_SLACK:
            pause = last, "slow-answers"
        return pause

    def _obstacles(self, host: Host) -> dict[str, str]:
        """In words, by a name that a program can rely on."""
        causes = {"paused": "the crawl to be resumed"} if self._steering.pause else {}
        if self._outage:
            causes["outage"] = f"the end of a network outage ({self._outage})"
        if host.dns_failures or (host.dns_error and not host.addresses):
            causes["dns-failed"] = "DNS, which has failed"
        elif not host.addresses:
            causes["dns"] = "DNS"
        if any(robots.failures for robots in host.robots.values()):
            causes["robots-failed"] = "robots.txt, which could not be had and is tried again"
        elif any(robots.asking for robots in host.robots.values()):
            causes["robots"] = "robots.txt"
        if host.refusals.is_banned:
            causes["refusals"] = "the end of a spell of refusals (403)"
        if host.strikes and host.due > self._now:
            left = duration(host.due - self._now)
            causes["back-off"] = (
                f"{left} more of Retry-After or back-off ({host.strikes} busy or failed in a row)"
            )
        return causes
