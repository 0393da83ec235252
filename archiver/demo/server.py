"""Serves imaginary sites on one loopback port, telling them apart by the Host header."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from twisted.internet.error import CannotListenError
from twisted.internet.selectreactor import SelectReactor
from twisted.web import http, resource, server

from archiver.demo.site import Site
from archiver.demo.sites import all_sites
from archiver.errors import ArchiverError

_TLS_HANDSHAKE = b"\x16"


class _PlainChannel(http.HTTPChannel):
    """Hangs up on https, so that a crawl of a bare host name turns to http without waiting for a timeout."""

    def dataReceived(self, data: bytes) -> None:
        if data.startswith(_TLS_HANDSHAKE):
            self.loseConnection()  # type: ignore[no-untyped-call]
        else:
            super().dataReceived(data)  # type: ignore[no-untyped-call]


class _Web(resource.Resource):
    isLeaf = True

    def __init__(self, sites: Iterable[Site]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._sites = {site.host: site for site in sites}

    def render_GET(self, request: Any) -> bytes:
        host = (request.getHeader("host") or "").partition(":")[0].lower()
        site = self._sites.get(host) or self._sites.get(f"*.{host.partition('.')[2]}", Site(host))
        reply = site.answer(request.uri.decode("latin-1"))
        request.setResponseCode(reply.status)
        request.setHeader("Content-Type", reply.content_type)
        if reply.location:
            request.setHeader("Location", reply.location)
        return reply.body


@contextmanager
def serving(sites: Iterable[Site], port: int = 0) -> Iterator[int]:
    """Yields the port. The reactor is a private one in a thread, so the caller is free to block."""
    reactor: Any = SelectReactor()
    factory = server.Site(_Web(sites), reactor=reactor)  # type: ignore[no-untyped-call]
    factory.protocol = _PlainChannel  # type: ignore[method-assign, assignment]
    try:
        listener = reactor.listenTCP(port, factory, interface="127.0.0.1")
    except CannotListenError as error:
        raise ArchiverError(f"cannot serve on port {port}: {error.socketError.strerror}") from error
    thread = threading.Thread(target=reactor.run, kwargs={"installSignalHandlers": False}, daemon=True)
    thread.start()
    try:
        yield listener.getHost().port
    finally:
        reactor.callFromThread(reactor.stop)
        thread.join()


def serve_until_stopped(port: int) -> None:
    with serving(all_sites(), port) as bound, suppress(KeyboardInterrupt):
        print(f"Serving the web of Verzinseldam on 127.0.0.1:{bound}. Press Ctrl-C to stop.", flush=True)
        threading.Event().wait()
