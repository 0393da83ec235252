"""A strategy at work. A live crawl and the simulator drive the same object in the same way."""

import math
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from archiver.errors import ArchiverError
from archiver.focus.page import Page, Trail, Visit
from archiver.focus.parts import Advice, Examples, Part, Strategy
from archiver.focus.topic import Topic

_P = TypeVar("_P", bound=Part)


class PageVerdict(NamedTuple):
    visit: Visit
    scores: dict[str, float]  # of the links to follow
    trail: Trail  # for all of them
    is_expanded: bool = True  # False if the expansion rule stops at this page


class Focus:
    saved = ("judge", "scorer", "expansion", "scouts")

    def __init__(self, strategy: Strategy, topic: Topic) -> None:
        self.topic = topic
        self.judge, self.scorer = _made(strategy.judge, topic), _made(strategy.scorer, topic)
        self.scorer.meet(self.judge)
        self.expansion = _made(strategy.expansion, topic)
        self.scouts = [_made(make, topic) for make in strategy.scouts]
        self._examples: set[str] = set()

    @property
    def parts(self) -> list[Part]:
        return [self.judge, self.scorer, self.expansion, *self.scouts]

    def wants(self) -> list[str]:
        urls: list[str] = []
        for part in self.parts:
            with _blaming(part):
                urls += part.wants()
        return list(dict.fromkeys(urls))

    def study(self, examples: Examples) -> None:
        self._examples = {page.url for page in examples.positive}
        for part in self.parts:
            with _blaming(part):
                part.study(examples)

    def visit(
        self, page: Page, linked_as: str, trail: Trail, depth: int, is_repeat: bool = False
    ) -> PageVerdict:
        is_example = page.url in self._examples
        with _blaming(self.judge, page.url):
            relevance = float(self.judge.relevance(page))
            if math.isnan(relevance):
                raise ValueError("its relevance is not a number")
        if is_example:  # the curator's word counts for more than the model's
            relevance = max(relevance, self.judge.threshold)
        is_relevant = relevance >= self.judge.threshold
        visit = Visit(page, linked_as, trail, depth, relevance, is_relevant, is_example, is_repeat)
        with _blaming(self.scorer, page.url):
            scores = list(map(float, self.scorer.scores(visit)))
        if len(scores) != len(page.links):
            name = type(self.scorer).__name__
            raise ArchiverError(f"{name} gave {len(scores)} scores for {len(page.links)} links")
        for scout in self.scouts:
            with _blaming(scout, page.url):
                scout.observe(visit)
        with _blaming(self.expansion, page.url):
            distance = self.expansion.distance(visit)
            if distance is None and depth == 0:  # a seed may be a portal that says nothing of the topic
                distance = 0.0
            chosen = () if distance is None else self.expansion.chosen(visit, scores)
            followed = {page.links[place].url: scores[place] for place in chosen}
        with _blaming(self.scorer, page.url):
            handed_down = Trail(float(self.scorer.inherited(visit)), float(distance or 0))
        return PageVerdict(visit, followed, handed_down, distance is not None)

    def review(self) -> Mapping[str, float]:
        with _blaming(self.scorer):
            return {url: float(score) for url, score in self.scorer.review().items()}

    def forget(self, url: str) -> None:
        with _blaming(self.scorer, url):
            self.scorer.forget(url)

    def advise(self, is_idle: bool = False) -> Advice:
        joint: tuple[list[str], list[str], list[str]] = ([], [], [])
        for scout in self.scouts:
            with _blaming(scout):
                for items, more in zip(joint, scout.advise(is_idle), strict=True):
                    items += more
        return Advice(*joint)


def _made(make: Callable[[Topic], _P], topic: Topic) -> _P:
    with _blaming(make):
        return make(topic)


@contextmanager
def _blaming(part: object, url: str = "") -> Iterator[None]:
    """A part may be a user's own, so a failure says whose it is, and where."""
    try:
        yield
    except ArchiverError:
        raise
    except Exception as error:
        name = getattr(part, "__name__", type(part).__name__)
        last = traceback.extract_tb(error.__traceback__)[-1]
        raise ArchiverError(
            f"the strategy's {name} failed{f' on {url}' if url else ''}: {type(error).__name__}: {error} "
            f"({last.filename}, line {last.lineno})"
        ) from error
