"""How much of a page's content its host has not shown before."""

from collections.abc import Hashable, Iterable
from enum import IntEnum
from typing import TypeVar

from archiver.policies.traps.content import Content
from archiver.policies.traps.shapes import count_arguments, has_token, parts_of

PAGES_REMEMBERED = 50_000
ITEMS_REMEMBERED = 150_000
PARTS_REMEMBERED = 50_000
MANY_ARGUMENTS = 4
MANY_PARTS = 3
SOME_WORDS = 5
MANY_WORDS = 40
_APART = "apart"

Item = TypeVar("Item", bound=Hashable)


class Yield(IntEnum):
    NOTHING = 0
    SELECTION = 1  # known things, in a new combination
    DETAIL = 2  # new numbers, a few new words, or new things on a list
    TEXT = 3  # a new sentence, or a new file
    STORY = 4


class Recent:
    """A set for each host, which forgets what it has not met for a long time."""

    def __init__(self, size: int) -> None:
        self._size, self._young, self._old = size, set[int](), set[int]()

    def add(self, owner: object, items: Iterable[object]) -> int:
        """How many of them are new."""
        keys = set(map(hash(owner).__xor__, map(hash, items)))
        count = len(keys - self._young - self._old)
        if len(self._young) > self._size:
            self._young, self._old = set(), self._young
        self._young |= keys
        return count

    def add_apart(self, owner: object, items: Iterable[object]) -> int:
        """As `add`, but to `add` they stay new."""
        return self.add((owner, _APART), self.unknown(owner, set(items)))

    def unknown(self, owner: object, items: set[Item]) -> set[Item]:
        salt, young, old = hash(owner), self._young, self._old
        return {item for item in items if (key := salt ^ hash(item)) not in young and key not in old}


class Novelty:
    """Forgetting only makes a page look new, which costs a fetch and loses nothing."""

    def __init__(self) -> None:
        self._pages, self._items = Recent(PAGES_REMEMBERED), Recent(ITEMS_REMEMBERED)
        self._parts, self._restless = Recent(PARTS_REMEMBERED), Recent(PARTS_REMEMBERED)

    def is_new_file(self, host: str, digest: str) -> bool:
        return bool(self._pages.add(host, [digest]))

    def of_page(self, host: str, family: str, content: Content, is_marked: bool = False) -> Yield:
        """A list may list what lists of another `family` of shapes have, but not repeat its own."""
        # An article is not old because a diff of it came first.
        add_items = self._items.add_apart if is_marked else self._items.add
        add_page = self._pages.add_apart if is_marked else self._pages.add
        words = add_items(host, content.words)
        files = add_items(host, content.files)
        details = add_items(host, content.figures) + add_items((host, ""), content.borrowed)
        is_first = self._pages.add(host, [family])
        lists_more = self._items.add((host, family), content.borrowed) and not is_first
        is_unseen = add_page(host, {content.own})
        if words >= MANY_WORDS:
            return Yield.STORY
        if files or words >= SOME_WORDS:
            return Yield.TEXT
        if words or details:
            return Yield.DETAIL
        return Yield.SELECTION if (is_unseen or lists_more) and not content.is_error else Yield.NOTHING

    def of_pair(self, host: str, first: Content, second: Content) -> Yield:
        """Of a page that was fetched twice: what both answers share, less all that ever changed by itself."""
        self._restless.add(host, first.items ^ second.items)
        shared = first.shared_with(second)
        words, figures, files, borrowed = (self._restless.unknown(host, items) for items in shared[:4])
        return self.of_page(f"{host} twice", "*", Content(words, figures, files, borrowed, shared.is_error))

    def is_distinct(self, host: str, url: str, content: Content) -> bool:
        """Whether both its URL and what it says are its own, as with a record in a database."""
        names = self._parts.unknown(host, set(parts_of(url)))
        if all(map(has_token, names)):
            return False
        return bool(self._pages.unknown((host, _APART), self._pages.unknown(host, {content.own})))

    def is_combination(self, host: str, url: str) -> bool:
        """Whether it only combines parts of earlier URLs, as filters do. An article has its own name."""
        parts = parts_of(url)
        is_known = len(parts) >= MANY_PARTS and not self._parts.unknown(host, set(parts))
        return is_known or count_arguments(url) >= MANY_ARGUMENTS

    def add_url(self, host: str, url: str) -> None:
        self._parts.add(host, parts_of(url))
