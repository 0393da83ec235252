import pytest

from archiver.errors import ArchiverError
from archiver.fetch.addresses import AddressGuard
from archiver.fetch.connect_to import ConnectTo, parse_connect_to
from archiver.fetch.dns import Resolver

PUBLIC = "145.1.2.3 100.128.0.1 172.32.0.1 2a00:1::1 ::ffff:145.1.2.3 64:ff9b::145.1.2.3 2002:9101:203::"
NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.9 192.168.1.1 198.19.0.1 203.0.113.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fec0::1 fd00::1 ff0e::1 2001:db8::1 2001::1
    ::ffff:10.0.0.1 ::145.1.2.3 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    a.nl 0x7f.1 010.0.0.1 127.1
"""


@pytest.mark.parametrize("address", [*PUBLIC.split(), *NOT_PUBLIC.split()])
def test_only_public_addresses_pass(address):
    assert AddressGuard([]).permits(address) is (address in PUBLIC.split())


def test_allowed_networks_pass_too():
    guard = AddressGuard(["10.1.2.3/16", " fd00::/8", ""])
    addresses = ["10.1.9.9", "::ffff:10.1.0.1", "fd00::1", "145.1.2.3", "10.2.0.1", "64:ff9b::10.1.0.1"]
    assert guard.screen("a.nl", addresses) == tuple(addresses[:4])


def test_a_bad_network_names_the_setting():
    with pytest.raises(ArchiverError, match=r"ARCHIVER_ALLOW_NETWORKS: '10\.0\.0\.0/33'"):
        Resolver(["10.0.0.0/33"], {})


@pytest.mark.parametrize(
    "value",
    [
        {"*.nl:80": "127.0.0.1:81", "b.nl:443": "[::1]:8443"},
        ' {"*.nl:80": "127.0.0.1:81", "b.nl:443": "[::1]:8443"}',
        "*.nl:80=127.0.0.1:81, b.nl:443 = [::1]:8443,",
        "*.nl:80:127.0.0.1:81,b.nl:443:[::1]:8443",
        ["*.nl:80=127.0.0.1:81", "b.nl:443:[::1]:8443"],
    ],
)
def test_ways_to_write_connect_to(value):
    assert parse_connect_to(value) == {"*.nl:80": "127.0.0.1:81", "b.nl:443": "[::1]:8443"}


def test_no_connect_to():
    assert parse_connect_to(None) == parse_connect_to("") == {}


@pytest.mark.parametrize(
    ("host", "port", "target"),
    [
        ("a.com", 80, ("10.0.0.1", 80)),
        ("a.com", 443, ("10.0.0.2", 2)),
        ("b.nl", 443, ("10.0.0.3", 3)),
        ("a.nl", 80, ("::4", 80)),
        ("a.nl", 443, ("::5", 5)),
        ("www.xn--caf-dma.nl", 80, ("10.0.0.6", 80)),
        ("::7", 80, ("10.0.0.7", 80)),
    ],
)
def test_the_most_specific_rule_wins(host, port, target):
    rules = parse_connect_to(
        "::10.0.0.1:, *:443=10.0.0.2:2, *.nl=10.0.0.3:3, A.nl=::4, a.nl:443=[::5]:5, *.café.nl=10.0.0.6,"
        "[::7]=10.0.0.7"
    )
    assert ConnectTo(rules).target(host, port) == target


@pytest.mark.parametrize(
    "value", ["a.nl", "{nonsense", "a.nl=", "a.nl=b.nl:80", "a.nl=10.0.0.1:70000", "http://a.nl=10.0.0.1", 7]
)
def test_a_bad_rule_names_the_setting(value):
    with pytest.raises(ArchiverError, match="ARCHIVER_CONNECT_TO"):
        Resolver([], parse_connect_to(value))
