import asyncio
import errno
import resource
import socket

import pytest

from archiver.fetch.client import FetchLimits
from archiver.fetch.dialer import is_local
from archiver.fetch.errors import FetchError
from support.odd_responses import sha1
from support.web import Script, Site, response


@pytest.fixture
def neighbour(site):
    """A socket on the site's TLS port at another loopback address. It refuses, or after listen() hangs."""
    with socket.socket() as sock:
        try:
            sock.bind(("127.0.0.2", site.tls_port))
        except OSError:
            pytest.skip("no second loopback address")
        yield sock


@pytest.mark.parametrize(
    "farewell",
    [b"", response("", 408), b"the tail of a body", b"\0\0 binary tail"],
    ids=["nothing", "408", "text", "binary"],
)
def test_a_stale_connection_is_replaced_unnoticed(fetch, site, farewell):
    replies = iter(["first", Script(farewell, close=True), "second"])
    site.routes["*"] = lambda _: next(replies)
    fetch()
    assert fetch().payload_digest == sha1(b"second")
    assert [visit.connection for visit in site.visits] == [0, 0, 1]


def test_it_is_replaced_only_once(fetch, site):
    fetch()
    site.routes["*"] = Script(close=True)
    with pytest.raises(FetchError, match="closed before a response"):
        fetch()
    assert len(site.visits) == 3


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_connection_closed_while_idle(fetch, site, scheme):
    fetch(f"{scheme}://a.nl/")
    site.hang_up()
    assert (fetch(f"{scheme}://a.nl/").head.status, len(site.visits)) == (404, 2)


def test_unsolicited_bytes_end_a_connection(fetch, site):
    site.routes["*"] = "page"
    fetch()
    [server_side] = site.open
    server_side.sendall(response("not asked for"))
    fetch.until(lambda: not site.open)
    assert fetch().payload_digest == sha1(b"page")


def test_a_server_that_answers_before_it_is_asked(fetch):
    class Eager(asyncio.Protocol):
        def connection_made(self, transport):
            transport.write(response("busy", 503))

    async def listen():
        return await asyncio.get_running_loop().create_server(Eager, "127.0.0.1", 0)

    server = fetch.run(listen())
    assert fetch.start(f"*=127.0.0.1:{server.sockets[0].getsockname()[1]}")().head.status == 503
    server.close()


def test_a_full_pool_closes_its_oldest(fetch, site):
    fetch.start(site.connect_to, max_idle_connections=2)
    for host in "abcbca":
        fetch(f"http://{host}.nl/")
    assert [visit.connection for visit in site.visits] == [0, 1, 2, 1, 2, 3]
    fetch.until(lambda: len(site.open) == 2)
    fetch.client.close()
    fetch.until(lambda: not site.open)


def test_the_pool_leaves_files_for_others(fetch, site, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (4, 4))
    fetch.start(site.connect_to)
    for host in "aba":
        fetch(f"http://{host}.nl/")
    assert site.connections == 3


def test_idle_connections_expire(fetch, site, monkeypatch):
    monkeypatch.setattr("archiver.fetch.pool.IDLE_EXPIRY", 0.02)
    for host in "abc":
        fetch(f"http://{host}.nl/")
    fetch.until(lambda: not site.open)


def test_the_guard_holds_at_the_connection(fetch, site):
    url = f"http://a.nl:{site.port}/"
    fetch.start()
    for address in ("127.0.0.1", "::ffff:127.0.0.1", "localhost", "2130706433"):
        with pytest.raises(FetchError, match="ARCHIVER_ALLOW_NETWORKS") as caught:
            fetch(url, addresses=[address])
        assert caught.value.cause == "blocked-address"
    assert site.connections == 0
    fetch.start(allow=["127.0.0.1/32"])(url, addresses=["127.0.0.1"])
    assert site.asked == [f"a.nl:{site.port}/"]


def test_a_rule_for_one_port_opens_no_other(fetch, site):
    with pytest.raises(FetchError, match="ARCHIVER_ALLOW_NETWORKS"):
        fetch(f"http://127.0.0.1:{site.port}/", addresses=["127.0.0.1"])


def test_ipv6(fetch):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("no IPv6 on loopback")
    with Site(address="::1") as site:
        exchange = fetch.start(allow=["::1"])(f"https://[::1]:{site.tls_port}/", addresses=["::1"])
    assert (exchange.address, site.asked) == ("::1", [f"[::1]:{site.tls_port}/"])


@pytest.mark.parametrize("hangs", [False, True], ids=["refuses", "hangs"])
def test_the_next_address_is_tried(fetch, site, neighbour, monkeypatch, hangs):
    monkeypatch.setattr("archiver.fetch.dialer.HEAD_START", 0.02 if hangs else 60)
    if hangs:
        neighbour.listen()
    fetch.start(allow=["127.0.0.0/8"])
    exchange = fetch(f"https://a.nl:{site.tls_port}/", addresses=["127.0.0.2", "127.0.0.1"])
    assert (exchange.address, len(site.visits)) == ("127.0.0.1", 1)


@pytest.mark.parametrize(("hangs", "reason"), [(False, "refused at 127.0.0.2"), (True, "within 0.2 s")])
def test_no_address_answers(fetch, site, neighbour, hangs, reason):
    if hangs:
        neighbour.listen()
    with pytest.raises(FetchError, match=reason) as caught:
        fetch.start(f"*=127.0.0.2:{site.tls_port}")("https://a.nl/", FetchLimits(connect_time=0.2 * hangs))
    assert (caught.value.cause, caught.value.local) == ("connect", False)


def test_running_out_of_files_is_our_own_fault(fetch):
    async def fetch_without_files():
        before = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, before[1]))
        try:
            await fetch.client.fetch("http://a.nl/", (), (), FetchLimits())
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, before)

    with pytest.raises(FetchError, match="too many open files") as caught:
        fetch.run(fetch_without_files())
    assert caught.value.local


@pytest.mark.parametrize(
    ("codes", "local"),
    [
        ({"192.0.2.1": errno.ENETUNREACH, "2001:db8::1": errno.EADDRNOTAVAIL}, True),
        ({"192.0.2.1": errno.ECONNREFUSED, "2001:db8::1": errno.ENETUNREACH}, False),
        ({"192.0.2.1": errno.EHOSTUNREACH}, False),
        ({"2001:db8::1": errno.ENETUNREACH}, False),
    ],
)
def test_whose_fault(codes, local):
    assert is_local({address: OSError(code, "") for address, code in codes.items()}) is local
