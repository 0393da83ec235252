"""HTTP authentication: Basic (RFC 7617) and Digest (RFC 7616)."""

import hashlib
import re
import secrets
from base64 import b64encode
from dataclasses import dataclass
from urllib.parse import quote

from archiver.web.http.head import Head

_HASHES = {"SHA-512-256": "sha512_256", "SHA-256": "sha256", "MD5": "md5"}  # the strongest first
_PART = re.compile(r'([\w*-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?')


@dataclass
class Challenge:
    scheme: str
    fields: dict[str, str]
    uses: int = 0  # of its nonce

    @property
    def realm(self) -> str:
        return self.fields.get("realm", "")

    @property
    def is_stale(self) -> bool:
        """The password was right, and the nonce too old."""
        return self.fields.get("stale", "").lower() == "true"

    def answer(self, username: str, password: str, method: str, target: str, body: bytes) -> str:
        """The value of Authorization. Like every header here, it has a character for each byte."""
        if self.scheme == "basic":
            return f"Basic {b64encode(f'{username}:{password}'.encode()).decode()}"
        name, secret = (text.encode().decode("latin-1") for text in (username, password))
        self.uses += 1
        nonce, count, cnonce = self.fields["nonce"], f"{self.uses:08x}", secrets.token_hex(12)
        offered = self.fields.get("qop", "").lower().replace(",", " ").split()
        qop = next((each for each in ("auth", "auth-int") if each in offered), "")
        who = self._hash(name, self.realm, secret)
        if is_session := self.fields.get("algorithm", "").lower().endswith("-sess"):
            who = self._hash(who, nonce, cnonce)
        what = self._hash(method, target, *[self._hash(body.decode("latin-1"))] * (qop == "auth-int"))
        response = self._hash(who, nonce, *((count, cnonce, qop) if qop else ()), what)
        quoted = {"username": name, "realm": self.realm, "nonce": nonce, "uri": target, "response": response}
        quoted |= {"opaque": self.fields["opaque"]} if "opaque" in self.fields else {}
        quoted |= {"cnonce": cnonce} if qop or is_session else {}
        plain = {"algorithm": quote(self.fields["algorithm"])} if "algorithm" in self.fields else {}
        plain |= {"qop": qop, "nc": count} if qop else {}
        escaped = {key: re.sub(r'(["\\])', r"\\\1", value) for key, value in quoted.items()}
        parts = [f'{key}="{value}"' for key, value in escaped.items()] + [*map("=".join, plain.items())]
        return f"Digest {', '.join(parts)}"

    @property
    def algorithm(self) -> str:
        return self.fields.get("algorithm", "MD5").upper().removesuffix("-SESS")

    def _hash(self, *parts: str) -> str:
        return hashlib.new(_HASHES[self.algorithm], ":".join(parts).encode("latin-1")).hexdigest()


def best_challenge(head: Head) -> Challenge | None:
    found: list[Challenge] = []
    for part in _PART.finditer(", ".join(head.get_all("www-authenticate"))):
        name, quoted, plain = part.groups()
        if quoted is None and plain is None:
            found.append(Challenge(name.lower(), {}))
        elif found:
            found[-1].fields[name.lower()] = plain if quoted is None else re.sub(r"\\(.)", r"\1", quoted)
    digests = [each for each in found if each.scheme == "digest" and "nonce" in each.fields]
    usable = [each for algorithm in _HASHES for each in digests if each.algorithm == algorithm]
    return next(iter(usable + [each for each in found if each.scheme == "basic"]), None)
