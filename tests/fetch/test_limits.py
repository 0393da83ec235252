import asyncio
import errno
import itertools
import resource
import tracemalloc

import pytest

from archiver.fetch.client import FetchLimits
from archiver.fetch.errors import FetchError
from archiver.web.http.framing import iter_payload
from support.odd_responses import CHUNKED, FIVE, INTERIM, OK, sha1
from support.web import Script, response

MB = 1 << 20


@pytest.mark.parametrize("sent", [OK + FIVE, OK + b"\r\nhello"], ids=["length", "until close"])
def test_max_size_is_exact(fetch, site, sent):
    site.routes["*"] = Script(sent, close=True)
    assert fetch(limits=FetchLimits(max_size=5)).truncated is None
    cut = fetch(limits=FetchLimits(max_size=4))
    assert (cut.truncated, cut.response.read(), cut.payload_digest) == ("length", sent[:-1], sha1(b"hell"))


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (OK + b"\r\n", b"x"),
        (OK + FIVE, b"x"),
        (CHUNKED, b"1000\r\n" + b"x" * 4096 + b"\r\n"),
        (CHUNKED + b"5;", b"x"),
        (CHUNKED + b"0\r\n", b"A: b\r\n"),
    ],
    ids=["body", "surplus", "chunks", "size line", "trailers"],
)
def test_endless_bodies_go_to_disk_up_to_the_limit(fetch, site, monkeypatch, start, filler):
    monkeypatch.setattr("support.web.MAX_SENT", 0)
    site.routes["*"] = Script(start + filler, itertools.repeat(filler * (65536 // len(filler))))
    tracemalloc.start()
    try:
        exchange = fetch(limits=FetchLimits(max_size=10 * MB))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4 * MB
    assert (exchange.truncated, exchange.size) == ("length", exchange.head.size + 10 * MB)
    assert exchange.block_digest == sha1(exchange.response.read())
    assert exchange.payload_digest == sha1(b"".join(iter_payload(exchange.response, exchange.head)))
    assert list(fetch.spool.iterdir()) == []


@pytest.mark.parametrize("filler", [INTERIM, OK + b"X: y\r\n" * 1000], ids=["1xx", "headers"])
def test_endless_heads_are_given_up(fetch, site, filler):
    site.routes["*"] = Script(itertools.repeat(filler))
    with pytest.raises(FetchError, match="sent more than") as caught:
        fetch()
    assert caught.value.cause == "lost"


@pytest.mark.parametrize(
    "limits", [FetchLimits(idle_time=0.05), FetchLimits(total_time=0.2)], ids=["idle", "total"]
)
def test_silence_before_the_head_is_a_timeout(fetch, site, limits):
    site.routes["*"] = Script(OK, 60.0)
    with pytest.raises(FetchError) as caught:
        fetch(limits=limits)
    assert caught.value.cause == "timeout"


def test_silence_after_the_head_truncates(fetch, site):
    site.routes["*"] = Script(OK + b"\r\nhel", 60.0)
    exchange = fetch(limits=FetchLimits(idle_time=0.2))
    assert (exchange.truncated, exchange.payload_digest) == ("time", sha1(b"hel"))


def test_a_trickle_outlasts_the_idle_limit_but_not_the_total(fetch, site):
    site.routes["*"] = Script(OK + b"\r\n", itertools.cycle([b"x", 0.005]))
    exchange = fetch(limits=FetchLimits(total_time=0.4, idle_time=0.25))
    assert exchange.truncated == "time"
    assert exchange.duration > 0.39


def test_a_full_disk_is_not_the_sites_fault(fetch, site):
    site.routes["*"] = response(bytes(3 * MB))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * MB, before[1]))
    try:
        with pytest.raises(OSError, match=str(errno.EFBIG)):
            fetch()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    fetch.until(lambda: not site.open)


def test_cancelling_closes_connection_and_spool(fetch, site, monkeypatch):
    spool = (fetch.spool / "watched").open("w+b")
    monkeypatch.setattr("tempfile.TemporaryFile", lambda dir: spool)
    site.routes["*"] = OK + b"\r\n" + bytes(MB)

    async def cancel_midway():
        task = asyncio.create_task(fetch.client.fetch("http://a.nl/", (), (), FetchLimits()))
        while not spool.tell():
            await asyncio.sleep(0.001)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        fetch.run(cancel_midway())
    assert spool.closed
    fetch.until(lambda: not site.open)
