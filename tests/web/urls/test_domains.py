import os
import subprocess
import sys

import pytest

from archiver.web.urls.domains import domain_of


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("www.kb.nl", "kb.nl"),
        ("www.kb.nl.", "kb.nl"),
        ("a.b.bl.co.uk", "bl.co.uk"),
        ("www.jan.github.io", "jan.github.io"),
        ("www.xn--caf-dma.xn--p1ai", "xn--caf-dma.xn--p1ai"),
        ("co.uk", "co.uk"),
        ("localhost", "localhost"),
        ("a.b.intern", "a.b.intern"),
        ("192.0.2.1", "192.0.2.1"),
        ("[2001:db8::1]", "[2001:db8::1]"),
        (".", "."),
    ],
)
def test_domain_of(host, domain):
    assert domain_of(host) == domain


def test_the_suffix_list_needs_no_network_and_no_cache(tmp_path):
    script = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.getaddrinfo", "socket.connect") and os._exit(3))
from archiver.web.urls.domains import domain_of
assert domain_of("www.kb.nl") == "kb.nl"
"""
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TLDEXTRACT_CACHE"), str(tmp_path))
    subprocess.run([sys.executable, "-c", script], env=os.environ | folders, check=True)
    assert not list(tmp_path.iterdir())
