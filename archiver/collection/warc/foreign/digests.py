"""The digests that other tools state, in any algorithm and encoding."""

import hashlib
from base64 import b32decode, b64decode
from collections.abc import Callable, Iterable
from contextlib import suppress

from archiver.web.http.digests import label

_SIZES = {"md5": 16, "sha1": 20, "sha224": 28, "sha256": 32, "sha384": 48, "sha512": 64}
_DECODERS: tuple[Callable[[str], bytes], ...] = (
    bytes.fromhex,
    lambda text: b32decode(text + "=" * (-len(text) % 8), casefold=True),
    lambda text: b64decode(text + "=" * (-len(text) % 4), altchars=b"-_"),
)


def canonical(stated: str) -> str:
    """One spelling for each digest: ours for SHA-1, and else hexadecimal. An unknown kind stays as it is."""
    name, _, value = stated.rpartition(":")
    name = name.lower().replace("-", "") or "sha1"
    for decode in _DECODERS:
        with suppress(ValueError):
            if len(digest := decode(value.strip().rstrip("="))) == _SIZES.get(name):
                return _spelled(name, digest)
    return stated


def contradicts(stated: str, parts: Iterable[bytes]) -> bool:
    """False also if the digest cannot be checked. `stated` is canonical."""
    name, _, value = stated.partition(":")
    if name not in _SIZES or len(value) != (32 if name == "sha1" else 2 * _SIZES[name]):
        return False
    digest = hashlib.new(name, usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return _spelled(name, digest.digest()) != stated


def _spelled(name: str, digest: bytes) -> str:
    return label(digest) if name == "sha1" else f"{name}:{digest.hex()}"


OF_NOTHING = frozenset(_spelled(name, hashlib.new(name, usedforsecurity=False).digest()) for name in _SIZES)
