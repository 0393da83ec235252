"""The one item that each response becomes, and its counterpart for a render."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from archiver.collection.indexes.originals import Unchanged
from archiver.collection.warc.records import Revisit
from archiver.collection.writing.writer import Position
from archiver.frontier.entry import Entry
from archiver.frontier.messages import Message
from archiver.frontier.reports import RobotsResult
from archiver.policies.rendering import Choice
from archiver.web.extract import Extraction
from archiver.web.http.exchange import Exchange
from archiver.web.link import Link
from archiver.web.markup.text import PageText
from archiver.web.rendering import PageRequest, PageResponse, Rendering


@dataclass(slots=True, repr=False)
class Capture:
    entry: Entry
    exchange: Exchange
    links: list[Link]  # all that the response holds, for the link records
    leads: list[Entry]  # one for each URL that the crawl may follow, for the frontier
    outside: list[Entry] = field(default_factory=list)  # leads that are only logged: other sites, nofollow
    finished: list[Entry] = field(default_factory=list)  # leads to URLs that are known to be done
    page_text: PageText | None = None  # of an HTML page
    notes: tuple[str, ...] = ()
    robots: RobotsResult | None = None
    unchanged: Unchanged | None = None  # after a 304
    revisit: Revisit | None = None  # if it is stored as one
    position: Position | None = None  # where its records end, once written
    found: Extraction | None = None  # with the title and the words around links, if the plan reads text
    messages: Sequence[Message] = ()  # for the frontier, after the leads
    framed: str = ""  # the URL in the frame, if the page is nothing else
    left_out: str = ""  # the reason not to store it; its leads count all the same
    render: Choice | None = None  # whether the page is to be rendered

    def discard(self) -> None:
        """Free the response's bytes, which will not be written."""
        self.exchange.response.close()

    def __repr__(self) -> str:
        head = self.exchange.head
        return f"<Capture {head.status} {self.entry.url}>"


@dataclass(slots=True, repr=False)
class Rendered:
    """Each spider middleware's `process_rendering` is given this, in the order that a capture takes."""

    entry: Entry  # the page's
    render: Entry
    rendering: Rendering
    page: PageResponse  # as its server sent it
    is_final: bool  # if not, it still waits for a request, and will come again
    links: list[Link]
    new_links: Sequence[Link]  # those that the page lacks without its scripts
    leads: list[Entry] = field(default_factory=list)  # a route's keeps its fragment
    outside: list[Entry] = field(default_factory=list)
    finished: list[Entry] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_news: bool = False  # it tells more of the page than its HTML did
    answers: Sequence[tuple[PageRequest, PageResponse | None]] = ()  # of its last round
