"""TLS for an archive: a site with a bad certificate or an old protocol is captured, and the fault noted.

Each handshake starts strict. One that fails is made again on a new connection, giving up only what stood in
the way: first the modern protocol, then the certificate. No request is sent until one succeeds.
"""

import asyncio
import os
import ssl
import time
from collections.abc import Awaitable, Callable, Hashable
from functools import cached_property
from typing import NamedTuple

from archiver.fetch.connection import Connection

MAX_REMEMBERED = 20_000
REMEMBER_FOR = 3600.0  # so that a renewed certificate is noticed

NO_HANDSHAKE_LIMIT = 1e6  # the caller has its own, and asyncio would impose 60 s
_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12

_CERTIFICATE_NOTES = {  # by OpenSSL's X509_V_ERR_* code
    9: "tls-not-yet-valid",
    10: "tls-expired",
    18: "tls-self-signed",
    19: "tls-unknown-issuer",
    20: "tls-unknown-issuer",
    21: "tls-unknown-issuer",
    62: "tls-wrong-name",
    64: "tls-wrong-name",
    66: "tls-weak-key",
    67: "tls-weak-key",
    68: "tls-weak-signature",
}
_HANDSHAKE_NOTES = {
    "DH_KEY_TOO_SMALL": "tls-weak-key",
    "UNSAFE_LEGACY_RENEGOTIATION_DISABLED": "tls-legacy-renegotiation",
    "WRONG_SIGNATURE_TYPE": "tls-weak-signature",
}
_VERSION_NOTES = {"SSLv3": "ssl-3.0", "TLSv1": "tls-1.0", "TLSv1.1": "tls-1.1"}


Handshake = Callable[[ssl.SSLContext], Awaitable[tuple[asyncio.BaseTransport, Connection]]]


class _Leniency(NamedTuple):
    context: ssl.SSLContext
    notes: tuple[str, ...]
    until: float


class Tls:
    def __init__(self) -> None:
        self._remembered: dict[Hashable, _Leniency] = {}  # oldest first

    async def connect(self, key: Hashable, handshake: Handshake) -> Connection:
        """`key` names the server, and `handshake` makes a new connection to it."""
        now = time.monotonic()
        known = self._remembered.get(key)
        if known is None or known.until < now:
            self._remembered.pop(key, None)
            known = _Leniency(self._strict, (), now + REMEMBER_FOR)
        context, notes, until = known
        while True:
            try:
                transport, connection = await handshake(context)
                break
            except ssl.SSLCertVerificationError as error:
                context = self._unverified
                notes += (_CERTIFICATE_NOTES.get(error.verify_code, "tls-bad-certificate"),)
            except (ssl.SSLError, ConnectionResetError) as error:  # old servers just hang up on a new hello
                if context is not self._strict:
                    raise
                context = self._legacy
                if note := _HANDSHAKE_NOTES.get(getattr(error, "reason", "")):
                    notes += (note,)
        if context is not self._strict:
            connection.is_unverified = context.verify_mode == ssl.CERT_NONE
            connection.notes = (*dict.fromkeys(notes), *self._weaknesses(transport))
        if connection.notes:
            self._remembered[key] = _Leniency(context, notes, until)
            if len(self._remembered) > MAX_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
        return connection

    def _weaknesses(self, transport: asyncio.BaseTransport) -> tuple[str, ...]:
        session = transport.get_extra_info("ssl_object")
        if session is None:  # closed already
            return ()
        if note := _VERSION_NOTES.get(session.version()):
            return (note,)
        cipher = session.cipher()
        return ("tls-weak-cipher",) if cipher and cipher[0] not in self._strong_ciphers else ()

    @cached_property
    def _strong_ciphers(self) -> frozenset[str]:
        return frozenset(cipher["name"] for cipher in self._strict.get_ciphers())

    @cached_property
    def _strict(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.set_alpn_protocols(["http/1.1"])
        return _trust_authorities(context)

    @cached_property
    def _legacy(self) -> ssl.SSLContext:
        return _trust_authorities(_any_protocol())

    @cached_property
    def _unverified(self) -> ssl.SSLContext:
        context = _any_protocol()
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def _any_protocol() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:@SECLEVEL=0")
    return context


def _trust_authorities(context: ssl.SSLContext) -> ssl.SSLContext:
    """Mozilla's list, so that the notes mean the same on every machine, or the operator's own."""
    if os.environ.get("SSL_CERT_FILE"):
        context.set_default_verify_paths()
    else:
        import certifi

        context.load_verify_locations(certifi.where())
    return context
