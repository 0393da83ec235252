"""The text of a page, gathered when someone asks for it."""

from functools import cached_property

from turbohtml import Document


class Wording:
    """Of a tree without scripts and styles, or of a text that is already known."""

    def __init__(self, source: Document | str) -> None:
        self._source = source

    @cached_property
    def joined(self) -> str:
        """Words run together where only a tag parts them. It takes a fifth of the time of `spaced`."""
        return self._source if isinstance(self._source, str) else self._source.text

    @cached_property
    def spaced(self) -> str:
        return self._source if isinstance(self._source, str) else " ".join(self._source.strings)
