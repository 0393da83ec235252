"""What given captures need to replay, found through the indexes so that no WARC is read whole."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial

from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.indexes.cdxj import REVISIT
from archiver.collection.indexes.search import Indexed, indexed, starting_with, with_digests
from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import PageInfo
from archiver.collection.statuses import is_error, is_redirect
from archiver.collection.times import iso_second
from archiver.collection.warc.reader import read_records
from archiver.collection.warc.urns import PAGE_INFO
from archiver.curation.replay.keys import CALL
from archiver.errors import ArchiverError
from archiver.web.http.methods import lookup_url
from archiver.web.link import EMBEDS, REDIRECTS
from archiver.web.urls.surt import surt

Place = tuple[str, int]  # a WARC, and the offset of a capture in it

NEEDED = EMBEDS | REDIRECTS


class Needs:
    def __init__(self, collection: Collection, access: Access, given: Iterable[Place]) -> None:
        self._collection, self._access = collection, access
        self._captures_of = lru_cache(10_000)(partial(indexed, collection))
        self.shown: set[Place] = set()
        self.urls: list[str] = []  # of the given captures
        self.offsets: dict[str, set[int]] = defaultdict(set)  # by WARC, with the originals of revisits
        for place in dict.fromkeys(given):
            with self._read(place) as capture:
                self.urls.append(capture.response.url)
                micros = capture.response.micros
            pending = [place]
            while pending:
                if (next_one := pending.pop()) not in self.shown:
                    pending += self._take(next_one, micros / 1e6)

    def _take(self, place: Place, time: float) -> list[Place]:
        """Returns what that capture needs in its turn. As in replay, all goes by the page's time."""
        self.shown.add(place)
        self.offsets[place[0]].add(place[1])
        with ExitStack() as files:
            content = capture = files.enter_context(self._read(place))
            if self._access.hides(capture.response.url):
                return []
            if capture.response.kind == "revisit" and (original := self._original(capture)):
                self.offsets[original.warc].add(original.offset)
                content = files.enter_context(self._read((original.warc, original.offset)))
            urls = needed_urls(capture, content)
            if "html" in content.head.mime:
                urls.append(PAGE_INFO + capture.response.url)
        return [found for url in dict.fromkeys(urls) for found in self._nearest(url, time)]

    def _nearest(self, url: str, time: float) -> Iterator[Place]:
        """A redirect may lead to another URL with the same index key."""

        def rank(capture: Indexed) -> tuple[object, ...]:
            return capture.url != url, is_error(capture.status), abs(capture.time - time)

        for capture in sorted(self._calls(url) if CALL in url else self._captures_of(url), key=rank):
            yield capture.warc, capture.offset
            if not is_redirect(capture.status):
                return

    def _calls(self, url: str) -> Iterator[Indexed]:
        """A rendering names a POST as ReplayWeb.page does, and the index as pywb does."""
        target = url[: url.index(CALL) - 1]
        for candidate in starting_with(self._collection, surt(target).partition("?")[0] + "?"):
            if candidate.url == target:
                with self._read((candidate.warc, candidate.offset)) as capture:
                    if (call := capture.call) and lookup_url(target, call.method, call.request_body) == url:
                        yield candidate

    def _original(self, revisit: StoredCapture) -> Indexed | None:
        record, digest = revisit.response, revisit.digest.removeprefix("sha1:")
        named = self._captures_of(record.fields.get("warc-refers-to-target-uri") or record.url)
        date = record.fields.get("warc-refers-to-date", "")
        named = sorted(named, key=lambda capture: iso_second(capture.time)[:19] != date[:19])
        for captures in (named, with_digests(self._collection, {digest})):
            for capture in captures:
                if capture.digest == digest and capture.mime != REVISIT:
                    return capture
        return None

    @contextmanager
    def _read(self, place: Place) -> Iterator[StoredCapture]:
        warc, offset = place
        with self._collection.read_warc(warc) as file:
            capture = next(read_captures(read_records(file, offset)), None)
            if not capture or capture.response.offset != offset:
                raise ArchiverError(
                    f"cannot export the capture at offset {offset} of {warc}, as it cannot be read: "
                    f"run `archiver verify {self._collection.root}`"
                )
            yield capture


def needed_urls(capture: StoredCapture, content: StoredCapture) -> list[str]:
    """Also guesses and what a rendering asked for, since the page's scripts will ask again in a replay.

    `content` holds the payload: the capture itself, or a revisit's original.
    """
    if capture.is_rendering:
        if not capture.response.url.startswith(PAGE_INFO):
            return []
        embeds = [link.url for link in capture.links() if link.kind in EMBEDS]
        return embeds + [each.url for each in PageInfo.of(capture).asked]
    links = capture.links()
    if not links and content is not capture:  # only our own revisits carry their links
        fields = content.response.fields | {"warc-target-uri": capture.response.url}
        links = StoredCapture(replace(content.response, fields=fields), content.head).links()
    return [link.url for link in (*links, *capture.guesses(content)) if link.kind in NEEDED]
