"""Where the app listens, and the names under which browsers reach it."""

import errno
import ipaddress
import os
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import ada_url

from archiver.errors import ArchiverError

# Cookies do not tell ports apart, so archived pages need another host name. This machine has two.
OTHER_NAME = {"127.0.0.1": "localhost", "localhost": "127.0.0.1", "[::1]": "localhost"}
OWN_PROXY = {"127.0.0.1": "127.0.0.1", "localhost": "127.0.0.1", "::1": "::1"}  # by --host


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8000
    url: str | None = None
    replay_url: str | None = None
    proxy: str | None = None

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            place = socket.getaddrinfo(self.host, self.port, family)[0][4]
            if ipaddress.ip_address(place[0]).is_unspecified and not self.url:
                raise ArchiverError(f"with --host {self.host}, give the address that people type as --url")
            return socket.create_server(place, family=family)
        except (socket.gaierror, UnicodeError):
            raise ArchiverError(f"--host {self.host} is not an address of this machine") from None
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise ArchiverError(f"port {self.port} is in use: choose another with --port") from None
            cause = os.strerror(error.errno or 0)
            raise ArchiverError(f"cannot listen on {self.host}, port {self.port}: {cause}") from None

    def direct(self, port: int) -> str:
        return f"http://[{self.host}]:{port}" if ":" in self.host else f"http://{self.host}:{port}"

    def django_settings(self, port: int) -> dict[str, object]:
        """`port` is the one that it got."""
        app = _origin("--url", self.url or self.direct(port))
        replay = _origin("--replay-url", self.replay_url) if self.replay_url else _beside(app)
        if replay and replay.hostname == app.hostname:
            raise ArchiverError(
                "--replay-url needs another host name than the app's, or archived pages could act as the user"
            )
        is_secure = app.protocol == "https:"
        return {
            "ORIGIN": app.origin,
            "REPLAY_ORIGIN": replay.origin if replay else "",
            "ALLOWED_HOSTS": [url.hostname for url in (app, replay) if url],
            # No other name can set a __Host- cookie. With the port, two apps on a machine keep their own.
            "SESSION_COOKIE_NAME": f"{'__Host-' * is_secure}session{app.port}",
            "SESSION_COOKIE_SECURE": is_secure,
            "LANGUAGE_COOKIE_SECURE": is_secure,
        }

    def waitress_settings(self) -> dict[str, object]:
        scheme = urlsplit(self.url or "").scheme or "http"
        if scheme != "https" and not self.proxy:
            return {}
        if not (proxy := self.proxy or OWN_PROXY.get(self.host)):
            # Or every visitor would seem to come from the proxy, which may lie in the reading room's network.
            raise ArchiverError(f"with --host {self.host} and an https --url, name your proxy with --proxy")
        try:
            proxy = str(ipaddress.ip_address(proxy))
        except ValueError:
            raise ArchiverError(f"--proxy {proxy}: give an IP address, such as 127.0.0.1") from None
        return {"url_scheme": scheme, "trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-for"}}


def _origin(option: str, text: str) -> ada_url.URL:
    url = ada_url.URL(text) if ada_url.check_url(text) else None
    if not url or url.protocol not in ("http:", "https:") or url.href != f"{url.origin}/":
        raise ArchiverError(f"{option} {text}: give an address without a path, as in https://archive.example")
    return url


def _beside(app: ada_url.URL) -> ada_url.URL | None:
    name = OTHER_NAME.get(app.hostname)
    return ada_url.URL(app.href.replace(app.hostname, name, 1)) if name else None
