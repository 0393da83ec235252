"""What one host's owner is told: a lead (an Entry), or one of the messages below.

A message for a domain of this worker is delivered at once. One for another worker, or for later,
goes through the store.
"""

from collections.abc import Callable
from typing import NamedTuple

import orjson

from archiver.frontier.entry import Entry
from archiver.frontier.store import OutgoingMessage, shard_of
from archiver.web.urls.domains import domain_of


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


Message = Entry | Wake | RobotsAnswer | Rescore | Vouch

_BY_CODE: dict[str, Callable[..., Message]] = {"W": Wake, "A": RobotsAnswer, "S": Rescore, "V": Vouch}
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
