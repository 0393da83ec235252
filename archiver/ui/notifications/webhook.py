"""Posts a message as JSON. It connects only to an address that the crawler's guard has just passed."""

import json
import os
import socket
import ssl
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import SplitResult, urlsplit

from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.fetch.addresses import AddressGuard

TIMEOUT = 15


def post(address: str, message: dict[str, Any]) -> None:
    try:
        status = _post(urlsplit(address), json.dumps(message).encode())
    except (OSError, HTTPException, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise ArchiverError(
            gettext_noop("The webhook cannot be reached: %(cause)s") % {"cause": cause}
        ) from error
    if 300 <= status < 400:
        raise ArchiverError(gettext_noop("The webhook answered with a redirect. Give its final address."))
    if not 200 <= status < 300:
        raise ArchiverError(gettext_noop("The webhook answered with status %(status)s.") % {"status": status})


def _post(url: SplitResult, body: bytes) -> int:
    host, is_secure = url.hostname or "", url.scheme == "https"
    port = url.port or (443 if is_secure else 80)
    with _connect(host, port) as plain, closing(HTTPConnection(host, port)) as connection:
        deadline = threading.Timer(TIMEOUT, _cut, [plain])  # an answer may come a byte at a time
        deadline.start()
        try:
            connection.sock = plain.dup()
            if is_secure:
                connection.sock = ssl.create_default_context().wrap_socket(
                    connection.sock, server_hostname=host
                )
            headers = {"Host": url.netloc, "Content-Type": "application/json", "User-Agent": "archiver"}
            connection.request("POST", (url.path or "/") + f"?{url.query}" * bool(url.query), body, headers)
            with connection.getresponse() as response:
                return response.status
        finally:
            deadline.cancel()


def _connect(host: str, port: int) -> socket.socket:
    guard = AddressGuard(os.environ.get("ARCHIVER_ALLOW_NETWORKS", "").split(","))
    found = (str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    if not (addresses := list(filter(guard.permits, found))):
        raise ArchiverError(
            gettext_noop("The webhook is on a private network, which this app may not reach.")
        )
    for address in addresses[:-1][:2]:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT)
    return socket.create_connection((addresses[-1], port), TIMEOUT)


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
