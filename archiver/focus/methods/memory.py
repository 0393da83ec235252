"""What the methods that learn while they crawl keep in mind, all of it bounded."""

import heapq
import re
from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar
from urllib.parse import unquote

URL_TOKENS = 16

_TOKEN = re.compile(r"[^\W_]{1,64}")

Note = TypeVar("Note")


class UrlNotes(Generic[Note]):
    """A note on each of a bounded number of URLs. When it is full, the one longest untouched gives way."""

    saved = ("notes", "order")

    def __init__(self, size: int) -> None:
        self._size = size
        self.notes: dict[str, Note] = {}
        self.order: deque[str] = deque()  # may still hold URLs whose notes were taken out

    def put(self, url: str, note: Note) -> None:
        if url not in self.notes:
            if len(self.order) >= self._size:
                self.notes.pop(self.order.popleft(), None)
            self.order.append(url)
        self.notes[url] = note

    def turn(self, count: int) -> dict[str, Note]:
        """The next few notes. Call after call, all get their turn."""
        urls = [self.order.popleft() for _ in range(min(count, len(self.order)))]
        found = {url: self.notes[url] for url in urls if url in self.notes}
        self.order.extend(found)
        return found


class Tally:
    """How many cases had each feature, and how many of them were relevant. When full, it drops the rarest."""

    saved = ("cases", "relevant", "counts")

    def __init__(self, size: int) -> None:
        self._size = size
        self.cases = 0
        self.relevant = 0.0
        self.counts: dict[str, list[float]] = {}

    @property
    def rate(self) -> float:
        """The share of relevant cases, which is never quite 0 or 1."""
        return (self.relevant + 0.5) / (self.cases + 1)

    def add(self, features: Iterable[str], relevance: float) -> None:
        self.cases += 1
        self.relevant += relevance
        for feature in dict.fromkeys(features):
            count = self.counts.setdefault(feature, [0, 0.0])
            count[0] += 1
            count[1] += relevance
        if len(self.counts) > self._size:
            newest_first = reversed(self.counts.items())
            self.counts = dict(heapq.nlargest(self._size // 2, newest_first, key=lambda item: item[1][0]))

    def rate_with(self, feature: str, expected: float, doubt: float) -> float:
        """The share of relevant cases among those with the feature, after `doubt` more went as `expected`."""
        cases, relevant = self.counts.get(feature, (0, 0.0))
        return (relevant + doubt * expected) / (cases + doubt)


def url_tokens(url: str) -> list[str]:
    return _TOKEN.findall(unquote(url.partition("://")[2]).lower())[:URL_TOKENS]
