"""How long hosts and addresses are left alone."""

import ipaddress
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from archiver.frontier.entry import Entry
from archiver.frontier.host import Host
from archiver.web.urls.signed import is_signed

RETRIES = 5
LEAST_RETRY_DELAY = 0.01
MAX_PROPORTIONAL_PAUSE = 30.0
MAX_BACKOFF_DOUBLINGS = 4
SLOWED_SHARE = 1 / 15  # of the retry delay: the least that is doubled, since twice no pause is none
MAX_RETRY_AFTER = 24 * 3600.0
MAX_PAUSE_FOR_SIGNED = 120.0
SIGNED_REMEMBERED = 50_000  # a site's logo may have the same signature on every page

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class Pauses:
    def __init__(
        self,
        delay: float,
        factor: float,
        retry_delay: float,
        address_delay: float,
        network_delays: Mapping[Network, float] | None = None,
        host_delay: Callable[[str], float | None] = lambda host: None,
    ) -> None:
        self.delay, self.factor, self.retry_delay = delay, factor, max(retry_delay, LEAST_RETRY_DELAY)
        self._address_delay, self._host_delay = address_delay, host_delay
        self._networks = sorted((network_delays or {}).items(), key=lambda item: -item[0].prefixlen)
        self.at_address = lru_cache(maxsize=50_000)(self._at_address)
        self._signed: set[int] = set()

    def least(self, host: Host) -> float:
        """The pause that holds at a host however quickly it answers."""
        own = self._host_delay(host.name)
        least = max([self.delay if own is None else own, *(robots.delay for robots in host.robots.values())])
        if doublings := host.refusals.slowdown:
            slowed = max(least, self.retry_delay * SLOWED_SHARE) * (1 << doublings)
            return max(least, min(slowed, MAX_PROPORTIONAL_PAUSE))
        return least

    def after(self, host: Host, duration: float) -> float:
        return max(self.least(host), min(self.factor * duration, MAX_PROPORTIONAL_PAUSE))

    def for_signed(self, host: Host, leads: Iterable[Entry], is_idle: Callable[[str], bool]) -> float:
        """How long other hosts need for a page's new signed links. Going on sooner would let them pile up."""
        waits: dict[str, float] = {}
        for lead in leads:
            if lead.host == host.name or lead.reason or not is_signed(lead.url):
                continue
            if hash(lead.url) not in self._signed:
                own = self._host_delay(lead.host)
                waits[lead.host] = waits.get(lead.host, 0) + (self.delay if own is None else own)
                self._signed.add(hash(lead.url))
        if len(self._signed) > SIGNED_REMEMBERED:
            self._signed.clear()
        longest = max((wait for name, wait in waits.items() if not is_idle(name)), default=0)
        return min(longest, MAX_PAUSE_FOR_SIGNED)

    def on_loading(self, host: Host, inherited: float | None, now: float) -> float:
        """When a host that comes from the store is due. Its delay may have changed meanwhile."""
        least, is_well = (
            self.least(host),
            not (host.strikes or host.dns_failures or host.prerequisites or host.refusals.is_banned),
        )
        is_long = host.due - now > max(least, MAX_PROPORTIONAL_PAUSE)
        if is_long and is_well and self._host_delay(host.name) is not None:
            return now + least
        if inherited:  # its last owner may have fetched here after its last commit
            last_pause = min(host.due - host.ended, MAX_PROPORTIONAL_PAUSE) if host.ended else 0
            return max(host.due, inherited + max(least, last_pause))
        return max(host.due, host.ended + least) if host.ended else host.due

    def before_retry(self, failures: int) -> float:
        return float(self.retry_delay * 2 ** (failures - 1))

    def backoff(self, strikes: int, retry_after: float | None = None) -> float:
        """The pause after `strikes` answers such as 429 or 503. The host's Retry-After overrules it."""
        if retry_after is not None:
            return min(retry_after, MAX_RETRY_AFTER)
        return self.before_retry(min(strikes, MAX_BACKOFF_DOUBLINGS + 1))

    def _at_address(self, address: str) -> float:
        with suppress(ValueError):  # behind a proxy, a domain may stand in for the address
            parsed = ipaddress.ip_address(address)
            for network, delay in self._networks:
                if parsed in network:
                    return delay
        return self._address_delay
