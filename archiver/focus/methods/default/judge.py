"""Judges a page by its words and links, against the examples and against the rest of the crawl."""

import math
from collections import Counter

from archiver.errors import ArchiverError
from archiver.focus.judges import PredicateJudge, negative_pages, positive_pages
from archiver.focus.methods.default.encoded_model import EncodedModel
from archiver.focus.methods.default.hints import Hints
from archiver.focus.methods.default.model import EXAMPLES, TopicModel
from archiver.focus.methods.default.semantic_model import SemanticModel
from archiver.focus.methods.default.template import Templates
from archiver.focus.page import Page
from archiver.focus.parts import Examples, Judge
from archiver.focus.topic import Topic
from archiver.focus.word_vectors.encoder import Encoder

TITLE_WEIGHT = 2
THRESHOLD = 0.35  # with examples: on the tuning topics, precision and recall together were best near it
LONGEST_PAUSE = 50  # pages between refits; at first there is one after every page


class LearningJudge(Judge):
    saved = ("model", "templates", "fitted_at", "example_rows")

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.model = _model(topic)
        self.templates, self.hints = Templates(), Hints(topic)
        self.fitted_at = 0
        self.row = 0  # of the page last judged
        self.example_rows: dict[str, int] = {}
        self.menu: set[str] = set()  # the URLs in the menus of the page last judged
        self._predicate = PredicateJudge(topic) if topic.predicate else None

    def study(self, examples: Examples) -> None:
        positive, negative = positive_pages(self.topic, examples), negative_pages(self.topic, examples)
        if not (positive or self.hints or self.topic.predicate):
            raise ArchiverError(
                "the topic needs a positive example, a pattern or a keyword that is no stop word"
            )
        if positive and not self._predicate:
            self.threshold = THRESHOLD
        labelled = [
            (page, given)
            for pages, given in ((positive, 1), (negative, 0))
            for page in pages[: EXAMPLES // 2]
        ]
        for page, _ in labelled:  # so that the first example of a host loses its menus too
            self.templates.repeated(page)
        for page, given in labelled:
            self.example_rows[page.url] = self._add(page, given, is_example=True)
        self.model.refit()

    def relevance(self, page: Page) -> float:
        if page.url in self.example_rows:
            self.row, self.menu = self.example_rows[page.url], _menu(page, self.templates.repeated(page))
        else:
            self.row = self._add(page, self._predicate.relevance(page) if self._predicate else math.nan)
        model = self.model
        if model.pages - self.fitted_at > min(model.pages // 10, LONGEST_PAUSE):
            self.fitted_at = model.pages
            model.refit()
        return float(model.relevance[self.row])

    def _add(self, page: Page, given: float, is_example: bool = False) -> int:
        analyze, repeated = self.topic.analyzer.terms, self.templates.repeated(page)
        terms = page.terms.copy()
        for term, count in Counter(analyze(repeated)).items():  # Counter's own minus goes through all terms
            if terms[term] > count:
                terms[term] -= count
            else:
                terms.pop(term, None)
        terms.update(analyze(page.title) * TITLE_WEIGHT)
        hint = self.hints.strength(page.text, terms) if self.hints else math.nan
        self.menu = _menu(page, repeated)
        urls = [page.url, *(link.url for link in page.links if link.url not in self.menu)]
        self.model.read(page, repeated)
        return self.model.add(terms, urls, hint, given, is_example)


def _model(topic: Topic) -> TopicModel:
    if isinstance(topic.vectors, Encoder):
        return EncodedModel(topic.vectors)
    return SemanticModel(topic.vectors, topic.analyzer) if topic.vectors else TopicModel()


def _menu(page: Page, repeated: str) -> set[str]:
    repeated = f" {repeated} "
    return {link.url for link in page.links if link.anchor and f" {link.anchor} " in repeated}
