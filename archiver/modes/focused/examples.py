"""The pages that are read before a focused crawl begins: which are awaited, and what came of them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from archiver.focus.judges import good_examples
from archiver.focus.page import Outlink, Page
from archiver.focus.parts import Examples
from archiver.focus.reading import read_file
from archiver.focus.topic import Example, Topic
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.modes.focused.order import EXAMPLE
from archiver.terminal import counted

NAMED = 3  # of the examples that failed


class ExamplePages:
    saved = ("wanted", "pages", "moved", "unvisited")

    def __init__(self, topic: Topic) -> None:
        self.wanted: list[str] | None = None  # by the strategy's parts, once they have been asked
        self.pages: dict[str, list[Any]] = {}
        self.moved: dict[str, str] = {}
        self.unvisited: dict[str, str] = {}  # the entries of the pages whose links wait for the model
        self.awaited: set[str] = set()
        self.problems: dict[str, str] = {}
        self.news: set[str] = set()  # the URLs of which the other workers have not been told
        self._own: set[str] = set()  # those that this process has fetched
        self._topic = topic
        self._classes = {f"the class {name}": one.examples for name, one in topic.taxonomy.items()}
        self._others = [*topic.negative, *(example for group in self._classes.values() for example in group)]
        self._passive = set(self._others) - set(good_examples(topic))
        self._files = {one: read_file(one, topic.analyzer) for one in self._given if isinstance(one, Path)}

    @property
    def _given(self) -> list[Example]:
        return [*self._topic.positive, *self._others]

    def missing(self) -> list[str]:
        """The URLs still to fetch, which are awaited from now on."""
        urls = (one for one in (*self._given, *(self.wanted or ())) if isinstance(one, str))
        missing = list(dict.fromkeys(self._chain(url)[-1] for url in urls if not self._is_read(url)))
        self.awaited = set(missing)
        return missing

    def needs(self, entry: Entry) -> bool:
        """Only the leading worker knows what is awaited. The others go by the mark of its leads."""
        is_marked = entry.get(keys.FIRST) == EXAMPLE or entry.has(keys.REPLACES)
        return is_marked or entry.url in self.awaited or entry.path.endswith("R")

    def is_passive(self, entry: Entry, origin: str) -> bool:
        """Whether this page was given as off the topic, so that its links are not followed.

        Any other page that is read for study is part of the crawl: it is not fetched a second time.
        """
        return origin in self._passive and not entry.is_seed

    def fetched(self, url: str) -> None:
        self._own.add(url)
        self.news.add(url)

    def note_on(self, url: str) -> str:
        """All that came of a fetch, for another worker or a later run."""
        return json.dumps(
            [known.get(url) for known in (self.pages, self.unvisited, self.moved, self.problems)]
        )

    def take_note(self, url: str, note: str) -> None:
        if url in self._own:  # the store may lag behind
            return
        page, entry, target, problem = json.loads(note)
        for known, value in ((self.pages, page), (self.unvisited, entry), (self.problems, problem)):
            if value:
                known[url] = value
        if target:
            self.move(url, target)

    def keep(self, page: Page) -> None:
        links = [list(link) for link in page.links]
        self.pages[page.url] = [page.title, page.text, links, page.duration, page.intro]

    def move(self, url: str, target: str) -> None:
        self.moved[url] = target
        if url in self.awaited:
            self.awaited.remove(url)
            self.awaited.add(target)

    def page(self, url: str) -> Page:
        title, text, links, duration, *intro = self.pages[url]  # older crawls have no intro
        terms = Counter(self._topic.analyzer.terms(text))
        return Page(url, title, text, [Outlink(*link) for link in links], terms, duration, *intro)

    def gathered(self) -> Examples:
        topic = self._topic
        return Examples(
            list(self._read(topic.positive)),
            list(self._read(topic.negative)),
            {name: list(self._read(one.examples)) for name, one in topic.taxonomy.items()},
            {url: page for url in self.wanted or () for page in self._read([url])},
        )

    def lack(self) -> str:
        """Why the crawl cannot begin with the examples that are here, or ""."""
        for name, group in {"the topic": self._topic.positive, **self._classes}.items():
            if group and not any(map(self._is_read, group)):
                return f"no example of {name} could be read: {self._listing(group)}"
        return ""

    def warning(self) -> str:
        failed = [example for example in dict.fromkeys(self._given) if not self._is_read(example)]
        if not failed:
            return ""
        count = counted(len(failed), "example")
        return f"Going on without {count} that could not be read: {self._listing(failed)}"

    def _chain(self, url: str) -> list[str]:
        chain = [url]
        while (target := self.moved.get(chain[-1])) and target not in chain:
            chain.append(target)
        return chain

    def _is_read(self, example: Example) -> bool:
        return isinstance(example, Path) or any(url in self.pages for url in self._chain(example))

    def _read(self, examples: Iterable[Example]) -> Iterator[Page]:
        for example in examples:
            if isinstance(example, Path):
                yield self._files[example]
            elif read := [url for url in self._chain(example) if url in self.pages]:
                yield self.page(read[-1])

    def _listing(self, failed: Iterable[Example]) -> str:
        urls = list(map(str, failed))
        named = (f"{url} ({self.problems.get(self._chain(url)[-1], 'no answer')})" for url in urls[:NAMED])
        return ", ".join(named) + (f" and {len(urls) - NAMED:,} more" if len(urls) > NAMED else "")
