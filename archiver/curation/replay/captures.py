"""Decides what a visitor gets to see: which captures exist, and which one answers for a URL and a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from warcio.timeutils import timestamp_to_sec

from archiver.collection.access import Access
from archiver.collection.indexes.cdxj import is_plain
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.statuses import is_redirect, shows_page
from archiver.collection.times import parse_date, timestamp
from archiver.collection.warc.urns import is_rendering
from archiver.curation.replay.index import Index, IndexLine
from archiver.curation.replay.keys import CALL, lasting_part
from archiver.curation.replay.records import StoredResponse, read_metadata, read_stored
from archiver.curation.replay.standing import COMPARED, Standing
from archiver.errors import ArchiverError
from archiver.refresh.view import HIDDEN, INDEX
from archiver.web.http.digests import digest_of
from archiver.web.http.head import Head
from archiver.web.urls import resolve
from archiver.web.urls.surt import surt

MAX_TRIED = 100  # records that are read to answer one request
MAX_ALIKE = 20_000  # index lines among which a request like one that was not captured is sought
RETRY_SECONDS = 3600  # a whole capture this near to a truncated one is taken for a second try
_EMPTY = digest_of([]).removeprefix("sha1:")


class Match(NamedTuple):
    capture: IndexLine
    head: Head
    content: StoredResponse  # the record with the payload


class Captures:
    """Safe for threads. Nothing leaves it that `_is_shown` has not allowed at that moment."""

    def __init__(
        self,
        collection: Collection,
        say: Callable[[str], None],
        takedown: Path | None = None,
        view: Path | None = None,
        baselines: Sequence[Collection] = (),
        copy_of: Path | None = None,
    ) -> None:
        """`view` is a folder whose index is shown in place of the collection's.

        The takedowns of the collection at `copy_of` apply too.
        """
        self._listers = [collection, *([Collection(copy_of)] if copy_of else [])]
        self._collection, self._say, self._takedown = collection, say, takedown
        self._lock = threading.Lock()
        self._fault = ""
        self._allows: Callable[[IndexLine], bool] = lambda _: True
        self.lacks_baseline = False  # a revisit was asked for whose original is in one that was not given
        self.access = Access.of(*self._listers, more=takedown)
        self._holders = [(each, Index(each.indexes)) for each in (collection, *baselines)]
        self._index = Index(view, (INDEX, HIDDEN)) if view else self._holders[0][1]

    def limited(self, allows: Callable[[IndexLine], bool]) -> Self:
        """For one request of a visitor who may see less. A revisit still gets its original's payload."""
        self._is_shown()  # so that the takedowns are read once, and not by each copy
        limited = copy(self)
        limited._allows = allows
        return limited

    def merge_indexes(self) -> None:
        for _, index in self._holders:
            index.merge()

    def between(self, start: str, end: str) -> Iterator[IndexLine]:
        """The GETs, by SURT key and time."""
        return filter(
            self._is_shown(), (each for each in self._index.between(start, end) if is_plain(each.fields))
        )

    def answer(self, url: str, time: str, key: str = "") -> Match | None:
        """From the URL most like this one that shares its key, the capture nearest in time.

        That of a POST has to be given.
        """
        key, second = key or surt(url), timestamp_to_sec(time)
        left = list(filter(self._is_shown(), self._index_for(key).of(key)))
        all_of_key, partial = list(left), None

        def distance(capture: IndexLine) -> int:
            return int(abs(timestamp_to_sec(capture.timestamp) - second))

        def rank(capture: IndexLine) -> tuple[object, ...]:
            return _unlikeness(url, capture.url), distance(capture), not capture.status.startswith("2")

        left.sort(key=rank, reverse=True)
        for _ in range(min(len(left), MAX_TRIED)):
            capture = left.pop()
            if partial and (
                capture.url != partial.capture.url
                or (not distance(partial.capture) and distance(capture) > RETRY_SECONDS)
            ):
                break
            if self._gives_way(capture, left) or not (answer := self._load(capture, all_of_key)):
                continue
            if partial:
                if shows_page(answer.head.status) and not answer.content.is_truncated:
                    return answer
            elif (target := _target(answer)) and surt(target) == key:
                url = target  # pywb refuses a redirect within a key, so it is followed here
                left.sort(key=rank, reverse=True)
            elif answer.content.is_truncated and shows_page(answer.head.status):
                partial = answer
            else:
                return answer
        return partial

    def answer_alike(self, time: str, key: str) -> Match | None:
        """For a script's request: a capture that differs only in a time or a random number."""
        path, lasting = key.partition("?")[0], lasting_part(key)
        if lasting == key or path == key:
            return None
        near = islice(self._index_for(key).between(path + "?", path + "@"), MAX_ALIKE)
        alike = list(filter(self._is_shown(), (each for each in near if lasting_part(each.key) == lasting)))
        alike.sort(key=lambda each: abs(timestamp_to_sec(each.timestamp) - timestamp_to_sec(time)))
        for capture in alike[:MAX_TRIED]:
            answer = self.answer(capture.url, capture.timestamp, capture.key)
            if answer and (CALL in key or "html" not in answer.head.mime):  # a page's number may be its name
                return answer
        return None

    def _gives_way(self, capture: IndexLine, others: list[IndexLine]) -> bool:
        """Whether its crawl has a capture of the URL of more use to a visitor. The nearest are last."""

        def standing(line: IndexLine) -> Standing:
            about = read_metadata(self._collection, line.place())
            return Standing.of(int(line.status or 0), about.get("role"), about.get("hopsfromseed"))

        crawl = crawl_of(capture.place().warc)
        same = (
            each
            for each in reversed(others)
            if each.url == capture.url and crawl_of(each.place().warc) == crawl
        )
        if not (rivals := list(islice(same, COMPARED))):
            return False
        return any(map(standing(capture).gives_way_to, map(standing, rivals)))

    def _index_for(self, key: str) -> Index:
        """A view has only GETs."""
        return self._holders[0][1] if CALL in key else self._index

    def _is_shown(self) -> Callable[[IndexLine], bool]:
        """The access rule of this moment. While a list cannot be read, it shows nothing."""
        with self._lock:
            if self._fault or self.access.is_stale:
                try:
                    self.access, self._fault = Access.of(*self._listers, more=self._takedown), ""
                except ArchiverError as error:
                    if str(error) != self._fault:
                        self._say(f"Nothing is shown until this is mended: {error}")
                    self._fault = str(error)
                    return lambda _: False
                self._say("The takedowns have changed, and apply now.")
            access = self.access

        def is_shown(capture: IndexLine) -> bool:
            """A screenshot never is: it may show a part of its page that is taken down."""
            if method := capture.fields.get("method"):
                return not access.hides_capture(capture.url, method, capture.fields.get("referrer"))
            return not (is_rendering(capture.key) or access.hides_key(capture.key))

        return lambda capture: is_shown(capture) and self._allows(capture)

    def _load(self, capture: IndexLine, all_of_key: list[IndexLine]) -> Match | None:
        if not (stored := read_stored(self._collection, capture.place())):
            return None
        head = stored.head
        if not stored.is_revisit:
            return None if head.status == 304 else Match(capture, head, stored)
        if not (content := self._original(capture, stored)):
            if head.status == 304 or not (is_redirect(head.status) or capture.digest == _EMPTY):
                about = read_metadata(self._collection, capture.place())
                self.lacks_baseline |= about.get("original") == "baseline"
                return None
            content = stored  # it needs no payload
        if head.status == 304:
            head = self._confirmed_head(capture, all_of_key) or content.head
        return Match(capture, head, content)

    def _original(self, capture: IndexLine, revisit: StoredResponse) -> StoredResponse | None:
        """It may be another URL's, even a hidden one's: the payload was served under this URL too."""
        if "orig.filename" in capture.fields:
            return read_stored(self._collection, capture.place("orig."))
        try:
            key = surt(revisit.fields["warc-refers-to-target-uri"])
            time = timestamp(parse_date(revisit.fields["warc-refers-to-date"]))
        except (KeyError, ValueError):
            return None
        for collection, index in self._holders:
            copies = [each for each in index.of(key) if each.digest == capture.digest and not each.is_revisit]
            for same in islice(sorted(copies, key=lambda each: each.timestamp != time), MAX_TRIED):
                if stored := read_stored(collection, same.place()):
                    return stored
        return None

    def _confirmed_head(self, capture: IndexLine, all_of_key: list[IndexLine]) -> Head | None:
        """That of the version which a 304 confirms. Its original may have another URL, and another type."""
        for earlier in reversed(all_of_key):
            is_same = (earlier.url, earlier.digest) == (capture.url, capture.digest)
            if is_same and earlier.status.startswith("2") and earlier.timestamp <= capture.timestamp:
                stored = read_stored(self._collection, earlier.place())
                return stored.head if stored else None
        return None


def _target(answer: Match) -> str | None:
    location = answer.head.get("location") if is_redirect(answer.head.status) else ""
    return resolve(location, answer.capture.url) if location else None


@lru_cache(maxsize=256)
def _unlikeness(wanted: str, url: str) -> tuple[bool, ...]:
    """Sorts the URLs of one key: the path's case counts most, then the host, then the scheme."""
    return tuple(one != other for one, other in zip(_traits(wanted), _traits(url), strict=True))


def _traits(url: str) -> tuple[object, ...]:
    scheme, _, rest = url.partition("://")
    host, _, target = rest.partition("/")
    path, _, query = unquote(target).partition("?")
    host, arguments = host.lower(), sorted(query.split("&"))
    return path.rstrip("/"), arguments, host.removeprefix("www."), host, path, query, scheme, url
