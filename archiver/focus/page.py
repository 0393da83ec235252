"""A page as the parts of a strategy see it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Outlink(NamedTuple):
    url: str
    anchor: str = ""
    context: str = ""  # the words before and after the anchor


@dataclass(slots=True)
class Page:
    url: str
    title: str = ""
    text: str = ""
    links: list[Outlink] = field(default_factory=list)  # the distinct pages in scope, in document order
    terms: Counter[str] = field(default_factory=Counter)  # of the text, by the topic's analyzer
    duration: float = 0.0  # of the fetch, in seconds
    intro: str = ""  # the first paragraphs of its main content, if its markup tells


class Trail(NamedTuple):
    """What the path to a URL hands down to it. It is stored with the queued URL."""

    inherited: float = 0.0  # for the scorer
    distance: float = 0.0  # from the last relevant page, for the expansion rule

    def merged(self, other: "Trail") -> "Trail":
        """Of two paths to one URL, the better counts."""
        return Trail(max(self.inherited, other.inherited), min(self.distance, other.distance))


@dataclass(slots=True)
class Visit:
    """A fetched page, once judged."""

    page: Page
    linked_as: str  # the URL that was queued: the page's own, or where its redirects began
    trail: Trail
    depth: int
    relevance: float  # from 0 to 1
    is_relevant: bool
    is_example: bool = False  # the curator gave it as a page on the topic
    is_repeat: bool = False  # a scout asked for it again
