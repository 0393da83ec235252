"""What a takedown list hides, and what it may have missed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from archiver.collection.access import Access, Takedown
from archiver.collection.indexes.search import Indexed, read_response, starting_with, with_digests
from archiver.collection.layout import Collection
from archiver.collection.statuses import is_redirect
from archiver.collection.takedowns import EXACT, SESSION, TRACKING, page_key
from archiver.web.http.digests import digest_of
from archiver.web.urls.surt import surt

NAMED = 20  # of each kind of finding, in a warning
_NO_PAYLOAD = digest_of([]).removeprefix("sha1:")


@dataclass
class Review:
    captures: dict[Takedown, int]  # how many each entry hides
    copies: dict[str, str]  # from a URL that is shown to a hidden one with the same payload
    redirects: dict[str, str]  # from a URL that is shown to a hidden one that redirects there
    payloads: dict[str, str] = field(default_factory=dict)  # from a digest to a hidden URL that has it

    @property
    def unmatched(self) -> list[Takedown]:
        return [entry for entry, count in self.captures.items() if not count]

    def document(self) -> dict[str, object]:
        return {
            "entries": [{"entry": entry.text, "captures": n} for entry, n in self.captures.items()],
            "unmatched": [entry.text for entry in self.unmatched],
            "copies": [{"url": url, "hidden": hidden} for url, hidden in self.copies.items()],
            "redirects": [{"url": url, "hidden": hidden} for url, hidden in self.redirects.items()],
        }

    def warnings(self, most: int | None = NAMED) -> Iterator[str]:
        still = "which is taken down, but has no entry itself."
        for lines in (
            [_matches_nothing(entry) for entry in self.unmatched],
            [f"{url} has the same content as {hidden}, {still}" for url, hidden in self.copies.items()],
            [f"{url} is reached by a redirect from {old}, {still}" for url, old in self.redirects.items()],
        ):
            yield from lines[:most]
            if most and len(lines) > most:
                yield f"And {len(lines) - most:,} more of these, which `archiver takedown` lists."


def review(collection: Collection, access: Access, only: Takedown | None = None) -> Review:
    """By the indexes, so without what is in open WARCs."""
    found = Review(dict.fromkeys([only] if only else access.entries, 0), {}, {})
    for entry in found.captures:
        for capture in covered(collection, access.entries[entry]):
            found.captures[entry] += 1
            if (capture.status < 300 or capture.status == 304) and capture.digest != _NO_PAYLOAD:
                found.payloads.setdefault(capture.digest, capture.url)
            elif is_redirect(capture.status):
                target = read_response(collection, capture).location
                if target and not access.hides(target):
                    found.redirects.setdefault(target, capture.url)
    found.copies = copies_in(collection, access, found.payloads)
    return found


def copies_in(collection: Collection, access: Access, payloads: dict[str, str]) -> dict[str, str]:
    """The URLs that are shown with one of these payloads, each with the hidden URL that has it."""
    captures = with_digests(collection, payloads) if payloads else ()
    return {capture.url: payloads[capture.digest] for capture in captures if not access.hides(capture.url)}


def unmatched_warnings(collection: Collection, access: Access) -> Iterator[str]:
    """Only the entries that hide nothing, which is quick for a collection of any size."""
    counts = {entry: int(any(covered(collection, keys))) for entry, keys in access.entries.items()}
    return Review(counts, {}, {}).warnings()


def covered(collection: Collection, keys: list[str]) -> Iterator[Indexed]:
    starts = {start for key in keys for start in _starts(key)}
    folders = tuple(key for key in keys if not key.endswith(EXACT))
    for start in sorted(starts):
        if not any(start.startswith(other) for other in starts if other != start):
            for capture in starting_with(collection, start):
                if (key := surt(capture.url)).startswith(folders) or page_key(key) + EXACT in keys:
                    yield capture


def _starts(key: str) -> list[str]:
    """How the index lines that it may cover begin. In a key, the arguments are sorted."""
    if not key.endswith(EXACT):
        return [key]
    page = key.removesuffix(EXACT)
    path, _, query = page.partition("?")
    first = query.partition("&")[0]
    openings = [first + "&", *(name for name in TRACKING if name < first)] if query else [""]
    return [page + " ", path + SESSION, f"{path}/{SESSION}", *(f"{path}?{each}" for each in openings)]


def _matches_nothing(entry: Takedown) -> str:
    return f"{entry.text} in {entry.path.name} matches no capture, so it hides nothing yet. Is it mistyped?"
