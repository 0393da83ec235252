"""One HTTP request and its response, as they crossed the wire."""

from dataclasses import dataclass
from typing import IO, Literal

from archiver.web.http.head import Head

Truncation = Literal["length", "time", "disconnect", "unspecified"]


@dataclass(slots=True)
class Exchange:
    url: str
    address: str
    started: float  # seconds since the epoch
    duration: float
    request: bytes
    head: Head
    response: IO[bytes]  # head and body as sent, without 1xx responses; seekable, on disk when large
    size: int  # of `response`
    block_digest: str  # "sha1:BASE32", over `response`
    payload_digest: str  # the same over the body without chunk framing
    truncated: Truncation | None = None
    notes: tuple[str, ...] = ()  # annotations for the crawl log, each without spaces or commas
    has_plain_framing: bool = True  # if not, readers disagree on what its payload is
    withheld: tuple[str, ...] = ()  # the parts of `response` in which our secrets are blanked
