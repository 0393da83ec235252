"""What a focused crawl is about."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from archiver.focus.page import Page
from archiver.text.languages import DEFAULT_LANGUAGES
from archiver.text.terms import Analyzer

if TYPE_CHECKING:
    from archiver.focus.ontology import Ontology
    from archiver.focus.word_vectors.store import Vectors

Example = str | Path  # a URL or a local file


class Pattern(Protocol):
    def search(self, text: str, /) -> object: ...


@dataclass(frozen=True)
class TaxonomyClass:
    examples: Sequence[Example]
    is_good: bool = False


@dataclass
class Topic:
    keywords: Sequence[str] = ()  # words or phrases
    patterns: Sequence[Pattern] = ()  # on a page's text
    positive: Sequence[Example] = ()  # the seeds, if nothing else says what the topic is
    negative: Sequence[Example] = ()
    taxonomy: Mapping[str, TaxonomyClass] = field(default_factory=dict)  # by path, as "science/birds"
    ontology: "Ontology | None" = None
    predicate: Callable[[Page], float] | None = None
    languages: Sequence[str] = DEFAULT_LANGUAGES
    earlier: Path | None = None  # the folder of an earlier focused crawl
    backlinks: Callable[[str], Sequence[str]] | None = None  # the pages that link to a URL; it may block
    search: Callable[[str], Sequence[str]] | None = None  # the URLs that a query finds; it may block
    backlinks_url: str | None = None  # a provider, with {url}, from which the crawl makes `backlinks`
    search_url: str | None = None  # a SearXNG server, from which the crawl makes `search`
    vectors: "Vectors | None" = None

    @property
    def is_empty(self) -> bool:
        """Whether nothing says what a relevant page is like."""
        described = (self.keywords, self.patterns, self.positive, self.taxonomy)
        return not any(described) and self.ontology is None and self.predicate is None

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(self.languages)
