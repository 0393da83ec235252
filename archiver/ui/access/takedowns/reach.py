"""What an entry hides, and where the same content is still shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext

from archiver.collection.access import TAKEDOWNS, Access, Takedown
from archiver.curation.takedowns import copies_in, covered, review
from archiver.errors import ArchiverError
from archiver.ui.access.lookup import collections
from archiver.ui.access.takedowns.entries import page_entry
from archiver.ui.sites.models import KnownCollection

EXAMPLES = 15
MOST_COUNTED = 100_000  # captures, so that a huge site is taken down as quickly


@dataclass(frozen=True)
class Hidden:
    captures: int
    urls: int
    examples: list[str]

    @property
    def is_more(self) -> bool:
        return self.captures == MOST_COUNTED

    @property
    def others(self) -> int:
        return self.urls - len(self.examples)


@dataclass(frozen=True)
class Offer:
    collection: KnownCollection
    entry: str
    why: str

    @property
    def address(self) -> str:
        return self.entry.removesuffix("$")

    @property
    def key(self) -> str:
        return f"{self.collection.pk} {self.entry}"


def hidden_by(known: KnownCollection, keys: list[str]) -> Hidden:
    urls = [capture.url for capture in islice(covered(known.open(), keys), MOST_COUNTED)]
    distinct = sorted(set(urls))
    return Hidden(len(urls), len(distinct), distinct[:EXAMPLES])


def offers(known: KnownCollection, access: Access, text: str) -> tuple[list[Offer], list[KnownCollection]]:
    """And the collections that could not be looked at."""
    entry = Takedown(text, known.root / TAKEDOWNS)
    found, unread = review(known.open(), access, entry), []
    offered = [
        *_pages(known, found.copies, gettext("Has the same content as %(url)s")),
        *_pages(known, found.redirects, gettext("Is reached by a redirect from %(url)s")),
    ]
    for other in collections().exclude(pk=known.pk):
        try:
            theirs = Access.of(collection := other.open())
            same = {
                each.url for each in covered(collection, access.entries[entry]) if not theirs.hides(each.url)
            }
            copies = copies_in(collection, theirs, found.payloads)
        except ArchiverError:
            unread.append(other)
            continue
        if same:
            offered.insert(0, Offer(other, text, gettext("Is in this collection too")))
        copies = {url: hidden for url, hidden in copies.items() if url not in same}
        offered += _pages(other, copies, gettext("Has the same content as %(url)s"))
    return list({offer.key: offer for offer in offered}.values()), unread


def _pages(known: KnownCollection, urls: dict[str, str], why: str) -> Iterator[Offer]:
    for url, hidden in urls.items():
        try:
            yield Offer(known, page_entry(url), why % {"url": hidden})
        except ValueError:
            continue  # a screenshot or the like, which goes with its page
