"""Which forward proxy a request takes: ARCHIVER_PROXY's, or the one in the variables that curl reads."""

import base64
import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import quote, unquote_to_bytes, urlsplit

from archiver.errors import ArchiverError

SETTING = "ARCHIVER_PROXY"
NONE = "none"
_PORTS = {"http": 1080, "https": 443}  # curl's
_WITH_LOGIN = re.compile(rf"((?:-s|--set=)?{SETTING}=)(.*@.*)", re.DOTALL)


@dataclass(frozen=True)
class Proxy:
    """As text it is its URL without the login."""

    scheme: str
    host: str
    port: int
    login: tuple[bytes, bytes] | None = field(repr=False)
    source: str  # the setting or variable that names it

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def secret_url(self) -> str:
        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.login else ""
        return str(self).replace("://", f"://{login}")

    @property
    def authorization(self) -> bytes:
        """A header line, or nothing."""
        if not self.login:
            return b""
        return b"Proxy-Authorization: Basic %s\r\n" % base64.b64encode(b":".join(self.login))


class Proxies:
    def __init__(self, setting: str = "", environment: Mapping[str, str] = {}) -> None:
        def variable(*names: str) -> tuple[str, str]:
            spellings = (spelling for name in names for spelling in (name, name.upper()))
            return next(
                ((key, text) for key in spellings if (text := environment.get(key, "").strip())), ("", "")
            )

        self._by_scheme: dict[str, Proxy] = {}
        self._setting = setting.strip()
        for scheme in _PORTS:
            source, text = (
                (SETTING, self._setting) if self._setting else variable(f"{scheme}_proxy", "all_proxy")
            )
            if text and text.lower() != NONE:
                self._by_scheme[scheme] = _parse(text, source)
        self._direct_names = [".localhost"]
        self._direct_networks: list[IPv4Network | IPv6Network] = []
        for entry in ("127.0.0.0/8", "::1", *variable("no_proxy")[1].lower().replace(",", " ").split()):
            try:
                self._direct_networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._direct_names.append("" if entry == "*" else "." + entry.lstrip("*").strip("."))

    def to(self, host: str, secure: bool) -> Proxy | None:
        """`host` is in lower case and without brackets. This machine itself is never asked of a proxy."""
        proxy = self._by_scheme.get("https" if secure else "http")
        if proxy is None or f".{host}".endswith(tuple(self._direct_names)):
            return None
        with contextlib.suppress(ValueError):
            address = ip_address(host)
            if any(address in network for network in self._direct_networks):
                return None
        return proxy

    @property
    def public_setting(self) -> str | None:
        """ARCHIVER_PROXY without its login."""
        return str(self._by_scheme.get("http", NONE)) if self._setting else None

    def describe(self) -> list[str]:
        if (proxy := self._by_scheme.get("http")) and str(proxy) == str(self._by_scheme.get("https")):
            return [f"The proxy is {proxy}, from {proxy.source}."]
        return [
            f"The proxy for {scheme} is {proxy}, from {proxy.source}."
            for scheme, proxy in self._by_scheme.items()
        ]


def hide_login(command: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Anyone can read a command line, so a proxy with a password moves from there to the environment."""
    words: list[str] = []
    environment = {}
    for word in command:
        if found := _WITH_LOGIN.fullmatch(word):
            word, environment[SETTING] = found.groups()
        words.append(word)
    return words, environment


def _parse(text: str, source: str) -> Proxy:
    """No message repeats the text, which may hold a password."""
    kind = re.match(r"([a-zA-Z][a-zA-Z0-9]*)://", text)
    scheme = kind[1].lower() if kind else "http"
    if scheme not in _PORTS:
        raise ArchiverError(
            f"{source} names a {scheme} proxy, and only http:// and https:// proxies are supported. "
            f"Set {SETTING} to one of those, or to {NONE} to connect directly"
        )
    try:
        parts = urlsplit("//" + text[kind.end() if kind else 0 :])
        host = (parts.hostname or "").encode("idna").decode()
        if (
            not re.fullmatch(r"[\w.:-]+", host)
            or parts.port == 0
            or parts.path.strip("/")
            or parts.query
            or parts.fragment
        ):
            raise ValueError
    except ValueError:
        raise ArchiverError(
            f"{source} is not a proxy's address like http://NAME:PASSWORD@HOST:3128. "
            "In a password, write / as %2F, ? as %3F, # as %23 and % as %25"
        ) from None
    name, password = (
        unquote_to_bytes((part or "").encode(errors="surrogateescape"))
        for part in (parts.username, parts.password)
    )
    return Proxy(
        scheme, host, parts.port or _PORTS[scheme], (name, password) if name or password else None, source
    )
