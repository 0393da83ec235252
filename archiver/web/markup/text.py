"""The text of a page and what its head says of it, gathered when someone asks."""

import copy
from functools import cached_property
from itertools import islice
from typing import Self

from archiver.web.markup.tree import ParsedPage
from archiver.web.robots import ROBOTS_TOKEN, forbids_indexing

_BORROWED = "a[href], nav, aside, footer, [role=navigation], [role=complementary], [role=contentinfo]"
_ASIDE = "nav, aside, footer, dialog, [role=navigation], [role=complementary], [role=dialog]"
_FIRST_PARAGRAPHS = 10
_INTRO_CHARACTERS = 500
_ROBOTS = f"meta[name=robots i], meta[name={ROBOTS_TOKEN} i]"


class PageText:
    """Of a page whose tree is without scripts and styles, or of a text that is already known."""

    def __init__(self, source: ParsedPage | str) -> None:
        self._source = source

    @cached_property
    def joined(self) -> str:
        """Words run together where only a tag parts them. It takes a fifth of the time of `spaced`."""
        return self._source if isinstance(self._source, str) else self._source.tree.text

    @cached_property
    def spaced(self) -> str:
        return self._source if isinstance(self._source, str) else " ".join(self._source.tree.strings)

    @cached_property
    def own(self) -> str:
        """`spaced` without its links, menus, sidebars and footers."""
        if isinstance(self._source, str):
            return self._source
        return " ".join(copy.deepcopy(self._source.tree).remove(_BORROWED).strings)

    @cached_property
    def intro(self) -> str:
        """The first paragraphs of the main content, or "" if the page does not mark that."""
        if isinstance(self._source, str):
            return ""
        if (main := self._source.tree.select_one("main, [role=main]")) is None:
            return ""
        paragraphs = islice(main.iter_elements(("p", "pre")), _FIRST_PARAGRAPHS)
        text = " ".join(
            one.text[: 4 * _INTRO_CHARACTERS] for one in paragraphs if one.closest(_ASIDE) is None
        )
        return " ".join(text.split())[:_INTRO_CHARACTERS]

    @cached_property
    def is_noindex(self) -> bool:
        return forbids_indexing(self._attribute("robots", _ROBOTS, "content"))

    @cached_property
    def canonical(self) -> str:
        """The reference, as it is written."""
        return self._attribute("canonical", "link[rel~=canonical i]", "href")

    def detached(self) -> Self:
        """With everything read, so that the tree may change."""
        _ = self.own, self.intro, self.is_noindex, self.canonical
        self._source = self.spaced
        return self

    def _attribute(self, word: str, selector: str, name: str) -> str:
        if isinstance(self._source, str) or not self._source.mentions(word):
            return ""
        node = self._source.tree.select_one(selector)
        return "" if node is None else node.attr(name) or ""
