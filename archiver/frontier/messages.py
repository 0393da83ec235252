"""What one host's owner is told: a lead (an Entry), or one of the messages below.

A message for a domain of this worker is delivered at once. One for another worker, or for later,
goes through the store.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from archiver.frontier.entry import Entry
from archiver.frontier.store import OutgoingMessage, shard_of
from archiver.web.urls import host_of
from archiver.web.urls.domains import RENDER_MARK, domain_of


class Wake(NamedTuple):
    """Queue this waiting or held URL again; without a URL, look at this sleeping host again."""

    host: str
    url: str = ""


class RobotsAnswer(NamedTuple):
    """The end of an origin's robots.txt prerequisite, which redirects may have taken to other hosts."""

    host: str
    origin: str
    rules: str = ""
    delay: float = 0.0
    error: str = ""


class Rescore(NamedTuple):
    """A new score for a URL, if it is still pending."""

    host: str
    url: str
    score: float


class Vouch(NamedTuple):
    """A page that links to this URL has proved to have content, so the URL is no longer in doubt."""

    host: str
    url: str


class Vote(NamedTuple):
    """Another domain gives one of its few votes to this host's."""

    host: str


class RenderAfterAll(NamedTuple):
    """For a queue of renders: wake those that were passed over under this signature."""

    host: str
    signature: str


class Await(NamedTuple):
    """A render wants an Ended for this URL. The encoded `lead`, if any, is taken in first."""

    host: str
    url: str
    render: str
    lead: str = ""


class Ended(NamedTuple):
    """For the render at `url`: its `request` is done, is held for a `reason`, or waits for a retry."""

    host: str
    url: str
    request: str
    reason: str = ""
    is_delayed: bool = False

    @classmethod
    def of(cls, render: str, request: str, reason: str = "", is_delayed: bool = False) -> "Ended":
        return cls(RENDER_MARK + host_of(render), render, request, reason, is_delayed)


class Relay(NamedTuple):
    """Between the renderers of two workers, which may not share a disk. The frontier only carries it."""

    host: str
    content: dict[str, Any]


Message = Entry | Wake | RobotsAnswer | Rescore | Vouch | Vote | RenderAfterAll | Await | Ended | Relay

_BY_CODE: dict[str, Callable[..., Message]] = {"W": Wake, "A": RobotsAnswer, "S": Rescore, "V": Vouch}
_BY_CODE |= {"P": RenderAfterAll, "Q": Await, "E": Ended, "R": Relay, "B": Vote}
_CODES = {kind: code for code, kind in _BY_CODE.items()}


def encode_message(message: Message, due: float = 0.0) -> OutgoingMessage:
    if isinstance(message, Entry):
        body = "L" + message.encode()
    else:
        body = _CODES[type(message)] + orjson.dumps(tuple(message)).decode()
    return OutgoingMessage(shard_of(domain_of(message.host)), due, body)


def decode_message(body: str) -> Message:
    if body[0] == "L":
        return Entry.decode(body[1:])
    return _BY_CODE[body[0]](*orjson.loads(body[1:]))
