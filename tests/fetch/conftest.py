import asyncio
import time

import pytest
import uvloop

from archiver.fetch.client import Client, FetchLimits
from archiver.fetch.dns import Resolver, parse_connect_to
from support.web import Site

PATIENT = FetchLimits(total_time=20)


class Fetcher:
    """A client behind plain calls. Its loop runs only during them."""

    def __init__(self, runner, spool):
        self.run, self.spool = runner.run, spool
        self._opened = []

    def start(self, connect_to="", allow=(), proxies=None, **options):
        self.client = Client(
            Resolver(allow, parse_connect_to(connect_to), proxies=proxies), self.spool, **options
        )
        self._opened.append(self.client)
        return self

    def __call__(self, url="http://a.nl/", limits=PATIENT, addresses=(), headers=(), **options):
        exchange = self.run(self.client.fetch(url, addresses, headers, limits, **options))
        self._opened.append(exchange.response)
        return exchange

    def until(self, condition):
        deadline = time.monotonic() + 10
        while not condition():
            assert time.monotonic() < deadline
            self.run(asyncio.sleep(0.002))

    def close(self):
        for opened in self._opened:
            opened.close()


@pytest.fixture(params=[uvloop.new_event_loop, asyncio.SelectorEventLoop], ids=["uvloop", "asyncio"])
def runner(request):
    errors = []
    with asyncio.Runner(loop_factory=request.param) as runner:
        runner.get_loop().set_exception_handler(lambda _, context: errors.append(context))
        yield runner
    assert not errors


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def fetch(runner, site, tmp_path):
    fetcher = Fetcher(runner, tmp_path / "spool").start(site.connect_to)
    yield fetcher
    fetcher.close()
