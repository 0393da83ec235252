"""Telling a page that keeps asking from one that needs much."""

import re
import time
from collections import Counter
from dataclasses import dataclass

from archiver.web.link import RESOURCE
from archiver.web.rendering import PageRequest, PageResponse

AT_ONCE = 0.025  # seconds within which a request follows from another, and not from a timer
BURST_COST = -0.25  # which makes up for the gaps that a busy machine leaves in a burst
CHAIN_COST = 0.2
ALLOWED_PER_ACTION = 3
MAX_CHARS = 4096
LEAST_DATA = 200  # bytes; in a shorter answer, other digits are only a clock or a counter

_DIGITS = b"0123456789"
_NUMBERED = re.compile(r"\b(?=\w*?\d)\w+")
_TIME_OR_RANDOM = re.compile(r"(?<![\d.])(?:0\.\d{9,}|(\d{10})(?:\d{3})?(?:\.\d+)?)(?!\d)")


@dataclass(slots=True)
class _Series:
    cost: float = 0
    open: int = 0
    asked: float = -1
    answered: float = -1


class Polling:
    """Requests of one shape cost by their rhythm.

    A gallery or a map asks for many at once, which is free. A list asks for each part when it has
    the last, which is cheap. What a timer asks for costs in full, as does asking for the same again.
    An answer that the page has not had before pays for its request.
    """

    def __init__(self, limit: int) -> None:
        self.parts = 0  # of data: new answers to new requests
        self._limit = limit
        self._series: dict[str, _Series] = {}
        self._repeats: Counter[int] = Counter()
        self._bodies: set[int] = set()

    def allows(self, request: PageRequest, part: str, now: float) -> bool:
        """`part` is the range of bytes asked for. An allowed request is `answered` later."""
        same = _identity(request, part)
        self._repeats[same] += request.method != "OPTIONS"
        series = self._series.setdefault(_shape(request), _Series())
        if self._repeats[same] > self._limit or series.cost >= self._limit:
            return False
        if now - series.answered < AT_ONCE and not series.open:
            series.cost += CHAIN_COST
        else:
            is_burst = now - max(series.asked, series.answered) < AT_ONCE
            series.cost = max(0, series.cost + (BURST_COST if is_burst else 1))
        series.asked = now
        series.open += 1
        return True

    def answered(self, request: PageRequest, response: PageResponse | None, now: float) -> None:
        series = self._series[_shape(request)]
        series.answered = now
        series.open -= 1
        if response and response.status < 300:
            body = response.body
            digest = hash(body if len(body) >= LEAST_DATA else body.translate(None, _DIGITS))
            if digest not in self._bodies:
                self._bodies.add(digest)
                series.cost = max(0, series.cost - 1)
                self.parts += request.kind == RESOURCE and self._repeats[_identity(request, "")] == 1

    def forget_repeats(self) -> None:
        """A view that is built anew rightly asks for its data again."""
        self._repeats.clear()

    def visitor_acted(self) -> None:
        """Scrolling or a click may rightly ask for more of a shape, unless that proved to be polling."""
        for series in self._series.values():
            if series.cost < self._limit:
                series.cost = max(0, series.cost - ALLOWED_PER_ACTION)


def _identity(request: PageRequest, part: str) -> int:
    return hash((_TIME_OR_RANDOM.sub(_blank, f"{request.url} {request.body.decode('latin-1')}"), part))


def _blank(number: re.Match[str]) -> str:
    return "" if not number[1] or abs(int(number[1]) - time.time()) < 3600 else number[0]


def _shape(request: PageRequest) -> str:
    """Images, scripts and the like with a path of their own are never alike."""
    path, _, query = request.url[:MAX_CHARS].partition("?")
    if request.kind == RESOURCE:
        path = _NUMBERED.sub("*", path)
    names = re.sub("(^|=)[^&=]*(?=&|$)", "", query)
    return f"{request.method} {path}?{names} {_NUMBERED.sub('*', request.body[:MAX_CHARS].decode('latin-1'))}"
