"""The address guard: a page on the web must not lead the crawler into the network it runs in."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from archiver.errors import ArchiverError
from archiver.fetch.errors import FetchError

# Spelled out, because what `ipaddress` calls global differs between patch releases and includes multicast.
_RESERVED_V4 = [
    IPv4Network(network)
    for network in (
        "0.0.0.0/8",  # this network
        "10.0.0.0/8",  # private
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",  # loopback
        "168.63.129.16/32",  # Azure's platform services, inside every virtual machine there
        "169.254.0.0/16",  # link-local, with most clouds' metadata services
        "172.16.0.0/12",  # private
        "192.0.0.0/24",  # protocol assignments
        "192.0.2.0/24",  # documentation
        "192.88.99.0/24",  # 6to4 relays
        "192.168.0.0/16",  # private
        "198.18.0.0/15",  # benchmarking
        "198.51.100.0/24",  # documentation
        "203.0.113.0/24",  # documentation
        "224.0.0.0/3",  # multicast, future use and broadcast
    )
]
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_RESERVED_V6 = [
    IPv6Network("2001::/23"),  # protocol assignments, with Teredo
    IPv6Network("2001:db8::/32"),  # documentation
    IPv6Network("3fff::/20"),  # documentation
]
_NAT64 = IPv6Network("64:ff9b::/96")

# A name without a dot, one that is kept for private use, or an address in a form like 0x7f.1
_PRIVATE_NAME = re.compile(
    r"[^.]*|.*\.(localhost|localdomain|local|internal|intranet|private|corp|home|lan|arpa|\d+|0x[0-9a-f]*)"
)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that stands for an IPv4 address is as public as that one."""
    if isinstance(address, IPv4Address):
        return not any(address in network for network in _RESERVED_V4)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if embedded := address.ipv4_mapped or address.sixtofour:
        return is_public(embedded)
    return address in _GLOBAL_UNICAST and not any(address in network for network in _RESERVED_V6)


class AddressGuard:
    def __init__(self, allow_networks: Sequence[str]) -> None:
        self._allowed = [_network(text.strip()) for text in map(str, allow_networks) if text.strip()]

    def permits(self, text: str) -> bool:
        """Anything but a plain IP address is refused, so nothing is looked up after the check."""
        try:
            address = ip_address(text)
        except ValueError:
            return False
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._allowed) or is_public(address)

    def is_own(self, text: str) -> bool:
        """Whether an address is private, and on a network that the operator has allowed."""
        return self.permits(text) and not is_public(ip_address(text))

    def screen(self, host: str, addresses: Sequence[str]) -> tuple[str, ...]:
        """Those of a host's addresses that may be connected to: at least one."""
        if not addresses:
            raise FetchError("no-such-host", f"{host} has no address.")
        if permitted := tuple(filter(self.permits, addresses)):
            return permitted
        raise FetchError(
            "blocked-address",
            f"{host} is at {addresses[0]}, which is not a public address; "
            "to crawl it, add its network to ARCHIVER_ALLOW_NETWORKS.",
        )

    def screen_for_proxy(self, host: str, addresses: Sequence[str]) -> None:
        """A proxy may pick any of the addresses. Where none is known, there is only the name to go by."""
        for address in addresses:
            self.screen(host, [address])
        if not addresses and _PRIVATE_NAME.fullmatch(host):
            raise FetchError(
                "blocked-address",
                f"{host} is a name on a private network; "
                "to crawl it, put it in the hosts file and add its network to ARCHIVER_ALLOW_NETWORKS.",
            )


def _network(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise ArchiverError(f"ARCHIVER_ALLOW_NETWORKS: {text!r} is not a network like 10.0.0.0/8") from None
