"""The text of a page, gathered when someone asks for it."""

from collections.abc import Iterable
from functools import cached_property

from archiver.web.extract.page import Page


class Wording:
    """Of a page whose tree is without scripts and styles, or of a text that is already known."""

    def __init__(self, source: Page | str) -> None:
        self._source = source

    @cached_property
    def joined(self) -> str:
        """Words run together where only a tag parts them. It takes a fifth of the time of `spaced`."""
        return self._source if isinstance(self._source, str) else self._source.tree.text

    @cached_property
    def spaced(self) -> str:
        return self._source if isinstance(self._source, str) else " ".join(self._source.tree.strings)

    def unbroken(self, words: Iterable[str]) -> Iterable[str]:
        """Those of these lower-case pieces of `joined` that do not run across a tag."""
        return words if isinstance(self._source, str) else filter(self._source.mentions, words)
