"""From a host's name to the addresses that the crawler may connect to."""

import asyncio
import socket
import time
from collections.abc import Mapping, Sequence
from functools import partial
from ipaddress import ip_address
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.connect_to import ConnectTo, parse_connect_to
from archiver.fetch.errors import FetchError
from archiver.fetch.proxies import Proxies, Proxy
from archiver.web.urls.domains import domain_of

if TYPE_CHECKING:
    from aiodns import DNSResolver

__all__ = ["Resolved", "Resolver", "parse_connect_to"]

MIN_TTL = 5 * 60.0
MAX_TTL = 6 * 3600.0
PARTIAL_TTL = 20.0  # when the A query failed: shorter than the wait before a fetch is tried again
MAX_ADDRESSES = 8
QUERY_TIMEOUT = 3.0  # of the first try; c-ares doubles it for each next one
QUERY_TRIES = 3
# c-ares keeps every answer for up to an hour, and pycares cannot turn that off. A new channel forgets them.
LOOKUPS_PER_CHANNEL = 5000

# From ares.h; pycares does not export them.
_FLAG_EDNS = 1 << 8
_AI_NOSORT = 1 << 7


class Resolved(NamedTuple):
    """A name that only the proxy can resolve has its domain for an address, to share that pause."""

    addresses: tuple[str, ...]  # IPv4 and IPv6 in turn, in an order that does not vary between look-ups
    ttl: float


class Resolver:
    """Keeps no cache: the frontier does. `nameservers` are "address" or "address:port"."""

    def __init__(
        self,
        allow_networks: Sequence[str],
        connect_to: Mapping[str, str],
        nameservers: Sequence[str] | None = None,
        proxies: Proxies | None = None,
    ) -> None:
        self._proxies = proxies or Proxies()
        self._no_name_server_until = 0.0
        self._guard = AddressGuard(allow_networks)
        self._connect_to = ConnectTo(connect_to)
        self._nameservers = nameservers
        self._channel: DNSResolver | None = None
        self._lookups = 0
        self._probe: asyncio.Task[bool] | None = None

    async def resolve(self, host: str) -> Resolved:
        host = bare_host(host)
        if address := self._connect_to.address(host):
            return Resolved((address,), MAX_TTL)
        if self._proxies.to(host, secure=True) or self._proxies.to(host, secure=False):
            return await self._look_up_for_proxy(host)
        return await self._look_up(host)

    def proxy(self, host: str, port: int, secure: bool) -> Proxy | None:
        proxy = self._proxies.to(host, secure)
        return None if proxy is None or self._connect_to.target(host, port) else proxy

    def is_on_own_network(self, host: str, addresses: Sequence[str]) -> bool:
        """Whether https to this host stays on the operator's network. A proxy or tunnel may leave it."""
        host = bare_host(host)
        is_direct = not (self._proxies.to(host, secure=True) or self._connect_to.address(host))
        return is_direct and bool(addresses) and all(map(self._guard.is_own, addresses))

    async def screen_for_proxy(self, host: str, addresses: Sequence[str]) -> None:
        if self._connect_to.address(host):  # `addresses` came from a rule for another port
            await self._look_up_for_proxy(host)
        else:
            self._guard.screen_for_proxy(host, list(filter(_is_address, addresses)))

    async def route(self, host: str, port: int, addresses: Sequence[str]) -> tuple[Sequence[str], int]:
        """Where to connect for a host that resolved to `addresses`. Nothing gets past but by the guard."""
        if target := self._connect_to.target(host, port):
            return target[:1], target[1]
        # `addresses` may have come from a rule for another port, or have been left to a proxy.
        if self._connect_to.address(host) or tuple(addresses) == (domain_of(host),):
            return (await self._look_up(host)).addresses, port
        return self._guard.screen(host, addresses), port

    async def close(self) -> None:
        if self._probe:
            self._probe.cancel()
        channel, self._channel = self._channel, None
        if channel:
            await channel.close()

    async def _look_up(self, host: str) -> Resolved:
        return self._screened(host, *await self._query(host))

    async def _look_up_for_proxy(self, host: str) -> Resolved:
        """Behind a proxy there is often no name server, or one that knows only the local names."""
        now = time.monotonic()
        try:
            addresses, ttl = await (self._query if now > self._no_name_server_until else _in_hosts_file)(host)
        except FetchError as error:
            addresses, ttl = set(), MIN_TTL
            if error.local:  # or every host would wait for its look-up to time out
                self._no_name_server_until = now + MIN_TTL
        self._guard.screen_for_proxy(host, sorted(addresses))
        return self._screened(host, addresses, ttl) if addresses else Resolved((domain_of(host),), ttl)

    def _screened(self, host: str, addresses: set[str], ttl: float) -> Resolved:
        permitted = self._guard.screen(host, sorted(addresses))
        families = ([address for address in permitted if (":" in address) == v6] for v6 in (False, True))
        in_turn = tuple(filter(None, chain.from_iterable(zip_longest(*families))))
        return Resolved(in_turn[:MAX_ADDRESSES], ttl)

    async def _query(self, host: str) -> tuple[set[str], float]:
        from aiodns.error import ARES_ENODATA, DNSError

        if _is_address(host):
            return {str(ip_address(host))}, MAX_TTL
        if not (host.isascii() and host.isprintable() and host):
            raise FetchError("no-such-host", f"{host!r} is not a host name.")
        if self._channel is None or self._lookups >= LOOKUPS_PER_CHANNEL:
            self._channel, self._lookups = self._open_channel(QUERY_TRIES), 0
        self._lookups += 1
        # A replaced channel lives, and then closes, with its last look-up.
        ask = partial(self._channel.getaddrinfo, host, type=socket.SOCK_STREAM, flags=_AI_NOSORT)
        # Asked for both kinds of address, c-ares says "no data" if one is absent and the other failed.
        for family in (socket.AF_UNSPEC, socket.AF_INET, socket.AF_INET6):
            try:
                answer = await ask(family)
                break
            except DNSError as error:
                if error.args[0] != ARES_ENODATA or family == socket.AF_INET6:
                    raise await self._explain(host, *error.args) from None
        addresses = {node.addr[0].decode() for node in answer.nodes}
        ttl = min([node.ttl for node in answer.nodes] + [alias.ttl for alias in answer.cnames], default=0)
        # Nor does it tell of a failed A query beside a good AAAA answer. The hosts file gives no TTL.
        if ttl and all(":" in address for address in addresses):
            try:
                answer = await ask(socket.AF_INET)
                addresses |= {node.addr[0].decode() for node in answer.nodes}
                ttl = min(ttl, *(node.ttl for node in answer.nodes))
            except DNSError as error:
                if error.args[0] != ARES_ENODATA:
                    return addresses, PARTIAL_TTL
        return addresses, min(max(ttl, MIN_TTL), MAX_TTL)

    def _open_channel(self, tries: int) -> "DNSResolver":
        import aiodns
        import pycares

        flags = pycares.ARES_FLAG_NOSEARCH | pycares.ARES_FLAG_NOALIASES | _FLAG_EDNS
        try:
            return aiodns.DNSResolver(self._nameservers, flags=flags, timeout=QUERY_TIMEOUT, tries=tries)
        except pycares.AresError as error:
            raise FetchError("dns", f"Names cannot be looked up: {error.args[-1]}.", local=True) from None

    async def _explain(self, host: str, code: int, reason: str) -> FetchError:
        from aiodns import error

        if code in (error.ARES_ENOTFOUND, error.ARES_ENONAME, error.ARES_EBADNAME):
            return FetchError("no-such-host", f"The name {host} does not exist.")
        if code == error.ARES_ENODATA:
            return FetchError("no-such-host", f"{host} has no address.")
        if code == error.ARES_ETIMEOUT:
            # The silence may be the domain's own name servers', or that of ours.
            if self._probe is None or self._probe.done():
                self._probe = asyncio.create_task(self._name_server_answers())
            local = not await asyncio.shield(self._probe)
        else:
            local = code == error.ARES_ECONNREFUSED
        if local:
            return FetchError("dns", f"No name server could be reached to look up {host}.", local=True)
        return FetchError("dns", f"Looking up {host} failed: {reason}.")

    async def _name_server_answers(self) -> bool:
        """Ask for the root's servers, which every resolver has at hand."""
        from aiodns import error

        channel = self._open_channel(tries=1)
        try:
            await channel.query_dns(".", "NS")
        except error.DNSError as failure:
            return failure.args[0] not in (error.ARES_ETIMEOUT, error.ARES_ECONNREFUSED)
        finally:
            await channel.close()
        return True


async def _in_hosts_file(host: str) -> tuple[set[str], float]:
    """Also reads a literal address."""
    import aiodns

    async with aiodns.DNSResolver(lookups="f") as channel:
        try:
            answer = await channel.getaddrinfo(host, type=socket.SOCK_STREAM, flags=_AI_NOSORT)
        except aiodns.error.DNSError:
            return set(), MIN_TTL
    return {node.addr[0].decode() for node in answer.nodes}, MIN_TTL


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True


def bare_host(host: str) -> str:
    """A URL's host as DNS and TLS know it: without an IPv6 address's brackets or a name's final dot."""
    return host.strip("[]").removesuffix(".").lower()
