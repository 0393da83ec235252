"""Finds one URL in a log without reading it line by line."""

import re
from typing import NamedTuple

from archiver.collection.indexes.search import Text, line_at
from archiver.collection.warc.text import one_word
from archiver.crawls.log import LogLine, parse_line

FIRST_WINDOW = 4096  # bytes before a line in which its parent is sought first


class Logged(NamedTuple):
    offset: int
    line: LogLine


def logged(
    log: Text, url: str, start: int = 0, end: int | None = None, is_prefix: bool = False
) -> list[Logged]:
    """The lines about a URL, oldest first."""
    word, end = f" {one_word(url)}{'' if is_prefix else ' '}".encode(), len(log) if end is None else end
    if (first := log.find(word, start, end)) < 0:
        return []
    # A seed or a menu page is named on very many lines, in other fields.
    as_subject = re.compile(re.escape(word) + rb"\S++ " * is_prefix + rb"\S++ \S++ \S++ #")
    places = [log.rfind(b"\n", 0, match.start()) + 1 for match in as_subject.finditer(log, first, end)]
    lines = ((place, parse_line(line_at(log, place).decode(errors="replace"))) for place in places)
    return [Logged(place, line) for place, line in lines if line]


def logged_near(log: Text, url: str, offset: int) -> Logged | None:
    """The last line about a URL before `offset`, or else the first after it. A long path costs one pass."""
    end, window = offset, FIRST_WINDOW
    while end > 0:
        start = log.rfind(b"\n", 0, max(0, end - window)) + 1
        if found := logged(log, url, start, end):
            return found[-1]
        end, window = start, window * 2
    return next(iter(logged(log, url, offset)), None)
