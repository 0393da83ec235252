import asyncio
import socket
import struct
from ipaddress import ip_address
from itertools import repeat

import pytest

from archiver.fetch.dns import MAX_ADDRESSES, MAX_TTL, MIN_TTL, PARTIAL_TTL, QUERY_TRIES, Resolver
from archiver.fetch.errors import FetchError
from archiver.fetch.proxies import Proxies

SERVFAIL, NXDOMAIN, REFUSED, SILENCE = 2, 3, 5, None
ZONE = {
    "fails-for-1.nl": (60, []),
    "fails-for-28.nl": (60, []),  # name → (TTL, addresses), or a response code
    "a.nl": (900, ["2a00:1::1", "145.0.0.2", "145.0.0.1"]),
    "both.nl": (900, ["2a00:1::1", "145.0.0.1"]),
    "brief.nl": (1, ["145.0.0.1"]),
    "lasting.nl": (10**6, ["2a00:1::1"]),
    "many.nl": (900, [f"145.0.0.{n}" for n in range(20)]),
    "mixed.nl": (900, ["10.0.0.1", "145.0.0.1"]),
    "inside.nl": (900, ["10.0.0.1", "fd00::1"]),
    "empty.nl": (900, []),
    "broken.nl": SERVFAIL,
    "refused.nl": REFUSED,
    "silent.nl": SILENCE,
}


class NameServer(asyncio.DatagramProtocol):
    def __init__(self):
        self.asked, self.down = [], False
        self.failures = iter(())  # for each A query, whether it fails

    def connection_made(self, transport):
        self.transport = transport
        self.address = "{}:{}".format(*transport.get_extra_info("sockname"))

    def datagram_received(self, query, client):
        end = query.index(b"\0", 12)
        question, labels, rest = query[12 : end + 5], [], query[12:end]
        while rest:
            labels.append(rest[1 : 1 + rest[0]].decode().lower())
            rest = rest[1 + rest[0] :]
        self.asked.append(".".join(labels))
        entry = ZONE.get(self.asked[-1], NXDOMAIN)
        if entry is SILENCE or self.down:
            return
        kind = int.from_bytes(question[-4:-2])
        if self.asked[-1] == f"fails-for-{kind}.nl" or (kind == 1 and next(self.failures, False)):
            entry = ZONE["broken.nl"]
        code, (ttl, addresses) = (entry, (0, [])) if isinstance(entry, int) else (0, entry)
        packed = [ip_address(address).packed for address in addresses if (":" in address) == (kind == 28)]
        records = [struct.pack("!HHHIH", 0xC00C, kind, 1, ttl, len(data)) + data for data in packed]
        header = query[:2] + struct.pack("!5H", 0x8180 | code, 1, len(records), 0, 0)
        delay = 0.1 if self.asked[-1].startswith("fails-for") and not code else 0  # the empty answer is last
        reply = header + question + b"".join(records)
        asyncio.get_running_loop().call_later(delay, self.transport.sendto, reply, client)


@pytest.fixture
def server(runner):
    endpoint = runner.get_loop().create_datagram_endpoint(NameServer, local_addr=("127.0.0.1", 0))
    transport, server = runner.run(endpoint)
    yield server
    transport.close()


@pytest.fixture
def resolver(runner, server):
    resolver = Resolver(["127.0.0.0/8"], {"*.test": "10.0.0.7:81", "a.nl:8080": "10.0.0.8"}, [server.address])
    yield resolver
    runner.run(resolver.close())


@pytest.fixture
def resolve(runner, resolver):
    return lambda host: runner.run(resolver.resolve(host))


def failure(resolve, host):
    with pytest.raises(FetchError) as caught:
        resolve(host)
    return caught.value.cause, caught.value.local


def test_addresses_and_their_lifetime(resolve):
    assert resolve("brief.nl.") == (("145.0.0.1",), MIN_TTL)
    assert resolve("lasting.nl") == (("2a00:1::1",), MAX_TTL)
    assert resolve("mixed.nl") == (("145.0.0.1",), 900)
    assert len(resolve("many.nl").addresses) == MAX_ADDRESSES


def test_an_answer_whose_a_query_failed_is_not_kept_long(resolve, server):
    server.failures = repeat(True)
    assert resolve("both.nl") == (("2a00:1::1",), PARTIAL_TTL)
    server.failures = iter([True] * QUERY_TRIES)
    assert resolve("both.nl") == (("145.0.0.1", "2a00:1::1"), 900)


def test_what_needs_no_name_server(resolve, server):
    assert resolve("145.0.0.1").addresses == ("145.0.0.1",)
    assert resolve("[2a00:1:0::1]").addresses == ("2a00:1::1",)
    assert resolve("localhost").addresses == ("127.0.0.1",)
    assert resolve("a.test").addresses == ("10.0.0.7",)
    assert failure(resolve, "[fd00::1]") == ("blocked-address", False)
    assert server.asked == []


def test_a_rule_for_one_port_leaves_the_others_to_dns(runner, resolver, resolve):
    addresses = resolve("a.nl").addresses
    assert runner.run(resolver.route("a.nl", 8080, addresses)) == (("10.0.0.8",), 8080)
    assert runner.run(resolver.route("a.nl", 80, addresses)) == (("145.0.0.1", "2a00:1::1", "145.0.0.2"), 80)


@pytest.mark.parametrize(
    ("host", "cause"),
    [
        ("gone.nl", "no-such-host"),
        ("empty.nl", "no-such-host"),
        ("a..nl", "no-such-host"),
        ("x" * 64 + ".nl", "no-such-host"),
        ("x." * 200 + "nl", "no-such-host"),
        ("a(b).nl", "no-such-host"),
        ("", "no-such-host"),
        ("inside.nl", "blocked-address"),
        ("broken.nl", "dns"),
        ("refused.nl", "dns"),
        ("fails-for-1.nl", "dns"),
        ("fails-for-28.nl", "dns"),
    ],
    ids=lambda value: value[:15],
)
def test_failures(resolve, host, cause):
    assert failure(resolve, host) == (cause, False)


def test_search_domains_are_not_tried(resolve, server, monkeypatch):
    monkeypatch.setenv("LOCALDOMAIN", "nl")
    assert failure(resolve, "brief") == ("no-such-host", False)
    assert set(server.asked) == {"brief"}


@pytest.mark.parametrize("down", [False, True], ids=["theirs", "ours"])
def test_whose_name_server_is_silent(resolve, server, monkeypatch, down):
    monkeypatch.setattr("archiver.fetch.dns.QUERY_TIMEOUT", 0.25)
    monkeypatch.setattr("archiver.fetch.dns.QUERY_TRIES", 1)
    server.down = down
    assert failure(resolve, "silent.nl") == ("dns", down)


def test_no_name_server_listens(runner):
    with socket.socket(type=socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        deaf.connect(deaf.getsockname())  # holds the port, and turns away all other senders
        resolver = Resolver([], {}, ["{}:{}".format(*deaf.getsockname())])
        assert failure(lambda host: runner.run(resolver.resolve(host)), "a.nl") == ("dns", True)
        runner.run(resolver.close())


def test_look_ups_survive_the_change_of_channel(runner, resolver, monkeypatch):
    monkeypatch.setattr("archiver.fetch.dns.LOOKUPS_PER_CHANNEL", 2)

    async def many():
        return await asyncio.gather(*(resolver.resolve("brief.nl") for _ in range(7)))

    assert runner.run(many()) == [(("145.0.0.1",), MIN_TTL)] * 7


@pytest.mark.parametrize("has_name_server", [True, False])
def test_behind_a_proxy_the_guard_holds_as_far_as_names_resolve(runner, server, has_name_server):
    resolver = Resolver([], {}, [server.address], Proxies("proxy.test:3128"))
    if not has_name_server:
        server.transport.close()

    def resolve(host):
        return runner.run(resolver.resolve(host)).addresses

    assert resolve("www.unknown.nl") == resolve("shop.unknown.nl") == ("unknown.nl",)
    assert resolve("145.0.0.9") == ("145.0.0.9",)
    assert resolve("both.nl") == (("145.0.0.1", "2a00:1::1") if has_name_server else ("both.nl",))
    private = ["10.0.0.1", "[fd00::1]", "127.0.0.1", "localhost", "wiki", "db.internal", "0x7f.1", "a.local."]
    for host in private + ["inside.nl", "mixed.nl"] * has_name_server:
        assert failure(resolve, host) == ("blocked-address", False), host
    runner.run(resolver.close())


def test_a_name_left_to_a_proxy_is_looked_up_for_a_direct_connection(runner, resolver):
    assert runner.run(resolver.route("both.nl", 80, ["both.nl"])) == (("145.0.0.1", "2a00:1::1"), 80)
