"""Fetches that brought no response."""

import errno
import os
import ssl
from typing import Literal

Cause = Literal["no-such-host", "dns", "blocked-address", "connect", "lost", "timeout", "bad-url", "proxy"]

OUT_OF_RESOURCES = frozenset({errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM})
NO_NETWORK = frozenset({errno.ENETDOWN, errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT})


class FetchError(Exception):
    """Its text is a plain sentence. `local` says that the fault is plainly on this side, not the site's."""

    def __init__(self, cause: Cause, message: str, *, local: bool = False) -> None:
        super().__init__(message)
        self.cause: Cause = cause
        self.local = local


def describe(error: Exception) -> str:
    """A system or TLS error in a few words, the same under every event loop."""
    if isinstance(error, ssl.SSLError):
        return "TLS error: " + (getattr(error, "reason", None) or "unknown").lower().replace("_", " ")
    code = getattr(error, "errno", None)
    return os.strerror(code).lower() if code else "connection closed"
