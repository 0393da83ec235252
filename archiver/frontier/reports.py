"""What a worker hands back to the frontier after a fetch."""

from collections.abc import Sequence
from typing import NamedTuple

from archiver.frontier.entry import Entry
from archiver.frontier.messages import Message
from archiver.frontier.recorder import Fetch


class RobotsResult(NamedTuple):
    """What a response to a prerequisite means: a redirect, an error, or else rules."""

    rules: str = ""
    delay: float = 0.0
    error: str = ""
    redirect: str = ""


class FetchReport(NamedTuple):
    """A fetch whose records have been written or were `left_out`, with what was found in it."""

    entry: Entry
    fetch: Fetch
    leads: Sequence[Entry] = ()
    outside: Sequence[Entry] = ()
    robots: RobotsResult | None = None
    messages: Sequence[Message] = ()  # delivered after the leads
    left_out: str = ""  # the reason
