import asyncio
import socket

import pytest
import uvloop

from archiver.errors import ArchiverError, RecoverableError
from archiver.fetch.client import FetchLimits
from archiver.fetch.errors import FetchError
from archiver.fetch.proxies import Proxies, hide_login
from support.certificates import Certificate
from support.ports import free_port
from support.proxy import LOGIN, squid, tinyproxy
from support.web import Script, Site, response

PUBLIC = ["145.0.0.1"]  # for the guard alone: the proxy gets the name


@pytest.mark.parametrize(
    ("setting", "environment", "http", "https"),
    [
        ("", {}, None, None),
        ("", {"http_proxy": "p"}, "http://p:1080", None),
        ("", {"HTTPS_PROXY": " HTTPS://P/ ", "http_proxy": ""}, None, "https://p:443"),
        (
            "",
            {"http_proxy": "p:1", "HTTP_PROXY": "q:2", "ALL_PROXY": "[::1]:3"},
            "http://p:1",
            "http://[::1]:3",
        ),
        (
            "",
            {"http_proxy": "p:1", "https_proxy": "p:1", "all_proxy": "socks5://q"},
            "http://p:1",
            "http://p:1",
        ),
        ("u:a@b@s:9", {"http_proxy": "socks5://p"}, "http://s:9", "http://s:9"),
        ("None", {"all_proxy": "socks5://p"}, None, None),
        ("s:9", {"NO_PROXY": "*"}, None, None),
    ],
)
def test_which_proxy_is_taken(setting, environment, http, https):
    found = [Proxies(setting, environment).to("a.nl", secure) for secure in (False, True)]
    assert [proxy and str(proxy) for proxy in found] == [http, https]


def test_what_goes_direct():
    proxies = Proxies("p:1", {"no_proxy": "A.nl, .b.nl.,*.c.nl 10.0.0.0/8,[fd00::1],,"})
    direct = ["a.nl", "www.a.nl", "b.nl", "x.c.nl", "10.1.2.3", "fd00::1", "localhost", "127.0.0.2", "::1"]
    proxied = ["aa.nl", "a.nl.org", "11.0.0.1", "fd00::2", "notlocalhost"]
    assert [host for host in direct + proxied if proxies.to(host, False)] == proxied


@pytest.mark.parametrize(
    "text",
    [
        "socks5h://u:geheim@p:1",
        "u:geheim/x@p:1",
        "u:1#geheim@p",
        "u:geheim@",
        "u:geheim@p:99999",
        "p/geheim.pac",
    ],
)
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(text):
    with pytest.raises(ArchiverError, match="https_proxy") as caught:
        Proxies("", {"https_proxy": text})
    assert "geheim" not in str(caught.value)


@pytest.mark.parametrize("start", ["", "-s", "--set="])
def test_a_login_leaves_the_command_line(start):
    words, environment = hide_login(["a@b", f"{start}ARCHIVER_PROXY=u:x@p"])
    assert (words, environment) == (["a@b", f"{start}ARCHIVER_PROXY="], {"ARCHIVER_PROXY": "u:x@p"})


class ForEveryHost(Proxies):
    """Also for loopback, which is all that tinyproxy can find without a name server."""

    def to(self, host, secure):
        return super().to("a.nl", secure)


@pytest.fixture(scope="module", params=["squid", "tinyproxy"])
def real(request):
    with squid(["127.0.0.1"]) if request.param == "squid" else tinyproxy() as address:
        yield f"{LOGIN if request.param == 'squid' else 'kb:secret'}@{address}"


def test_pages_come_through_a_real_proxy(fetch, site, real):
    site.routes.update({"*": "<p>page"})
    fetch.start(allow=["127.0.0.1"], proxies=ForEveryHost(real))
    for url in [f"https://127.0.0.1:{site.tls_port}/a?b"] * 2 + [f"http://127.0.0.1:{site.port}/a?b"] * 2:
        exchange, visit = fetch(url, addresses=["127.0.0.1"]), site.visits[-1]
        stored = exchange.response.read()
        assert stored.endswith(b"<p>page") and exchange.address == ""
        assert exchange.request.startswith(b"GET /a?b HTTP/1.1\r\n")
        assert b"proxy-auth" not in (exchange.request + visit.request).lower()
        if visit.secure:
            assert (exchange.request, stored) == (visit.request, visit.sent)
            assert exchange.notes == ("tls-self-signed",)
        else:
            assert visit.header("via") and visit.header("cache-control") == "no-cache"
    assert site.visits[0].connection == site.visits[1].connection
    fetch(f"http://127.0.0.1:{site.port}/", addresses=["127.0.0.1"], method="POST", body=b"a\r\nb")
    assert site.visits[-1].request.endswith(b"\r\n\r\na\r\nb")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_real_proxys_errors_are_its_own(fetch, real, scheme):
    url = f"{scheme}://127.0.0.1:{free_port()}/"
    with pytest.raises(FetchError, match=r"The proxy http://127\.0\.0\.1:\d+ answered 50") as caught:
        fetch.start(allow=["127.0.0.1"], proxies=ForEveryHost(real))(url, addresses=["127.0.0.1"])
    assert (caught.value.cause, caught.value.local) == ("proxy", False)
    for login, words in (("", "asks for a password"), ("kb:wrong@", "refuses the name or password")):
        fetch.start(allow=["127.0.0.1"], proxies=ForEveryHost(login + real.partition("@")[2]))
        with pytest.raises(RecoverableError, match=words):
            fetch(url, addresses=["127.0.0.1"])


@pytest.mark.parametrize("status", [401, 403, 502, 503])
def test_a_sites_errors_pass_a_real_proxy(fetch, site, real, status):
    site.routes["*"] = response("no", status)
    fetch.start(allow=["127.0.0.1"], proxies=ForEveryHost(real))
    assert fetch(f"http://127.0.0.1:{site.port}/", addresses=["127.0.0.1"]).head.status == status


def behind(fetch, proxy):
    """The Site plays the proxy."""
    return fetch.start(proxies=Proxies(f"127.0.0.1:{proxy.port}"))


def test_the_connection_to_the_proxy_is_reused(fetch, site):
    site.routes["*"] = "page"
    behind(fetch, site)
    for path in "ab":
        fetch(f"http://a.nl:81/{path}", addresses=PUBLIC)
    assert [visit.target for visit in site.visits] == ["http://a.nl:81/a", "http://a.nl:81/b"]
    assert site.connections == 1


SILENCE = Script(30)


@pytest.mark.parametrize(
    ("scheme", "answer"),
    [
        ("http", response("down", 502)),
        ("http", response("no", 403, headers=["Via: 1.1 p", "Proxy-Status: p; error=http_request_denied"])),
        ("http", lambda visit: response("", 200 if visit.target == "a.nl:443" else 407)),  # the site's 407
        ("https", response("no", 403)),
        ("https", Script(close=True)),
        ("https", Script(b"SSH-2.0-not a proxy\r\n", close=True)),
        ("https", SILENCE),
    ],
)
def test_what_is_not_the_sites_answer_is_not_kept(fetch, site, scheme, answer):
    site.routes["*"] = answer
    limits = FetchLimits(connect_time=1 if answer is SILENCE else 20)
    with pytest.raises(FetchError, match="The proxy") as caught:
        behind(fetch, site)(f"{scheme}://a.nl/", limits, PUBLIC)
    assert (caught.value.cause, caught.value.local) == ("proxy", False)
    fetch.until(lambda: not site.open or isinstance(answer, Script))


def test_a_login_of_another_kind_is_named(fetch, site):
    site.routes["*"] = response("", 407, headers=["Proxy-Authenticate: NTLM"])
    with pytest.raises(RecoverableError, match="ntlm, and only Basic"):
        behind(fetch, site)("https://a.nl/", addresses=PUBLIC)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_is_down_is_no_fault_of_the_site(fetch, scheme):
    with pytest.raises(FetchError, match=r"connect to the proxy .* refused") as caught:
        fetch.start(proxies=Proxies(f"127.0.0.1:{free_port()}"))(f"{scheme}://a.nl/", addresses=PUBLIC)
    assert (caught.value.cause, caught.value.local) == ("proxy", True)


def test_the_guard_and_connect_to_come_before_the_proxy(fetch, site):
    with Site({"*": "direct"}) as staging:
        fetch.start(f"a.nl=127.0.0.1:{staging.port}", proxies=Proxies(f"127.0.0.1:{site.port}"))
        assert fetch("http://a.nl/").address == "127.0.0.1"
    for host, addresses in (("b.nl", [*PUBLIC, "10.0.0.1"]), ("wiki", ["wiki"])):
        with pytest.raises(FetchError) as caught:
            fetch(f"http://{host}/", addresses=addresses)
        assert caught.value.cause == "blocked-address"
    assert not site.connections


# Crawls run on uvloop. Early Python 3.11's own loop breaks on a failed handshake inside TLS.
@pytest.mark.parametrize("runner", [uvloop.new_event_loop], indirect=True)
@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_proxy_behind_tls(fetch, site, tmp_path, monkeypatch, is_trusted):
    certificate = Certificate("localhost")
    (tmp_path / "trusted.pem").write_bytes((certificate if is_trusted else Certificate("other")).pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    site.routes["*"] = "page"

    async def copy(reader, writer):
        try:
            while (data := await reader.read(1 << 16)) and not writer.is_closing():
                writer.write(data)
        except OSError:
            pass
        writer.transport.abort()

    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        from_site, to_site = await asyncio.open_connection("127.0.0.1", site.tls_port)
        await asyncio.gather(copy(reader, to_site), copy(from_site, writer))
        ended.append(writer)

    listener, ended = socket.create_server(("127.0.0.1", 0)), []
    fetch.start(proxies=Proxies(f"https://localhost:{listener.getsockname()[1]}"))
    server = fetch.run(asyncio.start_server(tunnel, sock=listener, ssl=certificate.server_context()))
    if is_trusted:
        assert fetch("https://a.nl/", addresses=PUBLIC).response.read() == site.visits[0].sent
        fetch.client.close()
        fetch.until(lambda: ended and not site.open)
    else:
        with pytest.raises(FetchError, match=r"proxy .* certificate verify failed"):
            fetch("https://a.nl/", addresses=PUBLIC)
    server.close()
