"""What a browser and the crawler say to each other: a page's requests, their answers, and the result."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from archiver.web.link import Link

NAVIGATION = "navigation"  # as a request's kind: the page itself, or where it sends its own window

# Among a Rendering's notes: why it ended early
TIME_LIMIT, MEMORY_LIMIT, CRASHED, NOT_LOADED = "time-limit", "memory-limit", "page-crashed", "not-loaded"


class PageRequest(NamedTuple):
    url: str  # normalised, http(s), without a fragment
    kind: str  # NAVIGATION, or one of link.EMBEDS; what a script asks for is a RESOURCE
    method: str = "GET"  # or HEAD, a script's POST, or OPTIONS for a CORS preflight
    headers: Mapping[str, str] = {}  # as the browser would send them
    body: bytes = b""


class PageResponse(NamedTuple):
    status: int
    headers: Sequence[tuple[str, str]]  # as the server sent them
    body: bytes  # decoded


Answer = Callable[[PageRequest], Awaitable[PageResponse | None]]  # None: refused, or not to be had


class RenderLimits(NamedTuple):
    seconds: float = 30  # not counting the time that the page waits for answers
    memory: int = 1_000_000_000
    requests: int = 1_000
    requests_alike: int = 20  # of one URL shape without the visitor doing anything, which ends polling
    body: int = 32_000_000  # a larger one is archived, and not given to the browser


@dataclass(slots=True)
class Rendering:
    url: str  # with its fragment, if it is a route
    title: str = ""
    text: str = ""
    screenshot: bytes = b""  # PNG, of the first screen
    links: list[Link] = field(default_factory=list)  # in all frames and shadow roots, and where it went
    routes: list[str] = field(default_factory=list)  # "#/" and "#!" addresses that it links to
    requested: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # those of them without an answer, or with an error
    cookies: list[tuple[str, str]] = field(default_factory=list)  # what scripts set: URL and Set-Cookie
    notes: list[str] = field(default_factory=list)  # for the log: what was clicked, which limit ended it
