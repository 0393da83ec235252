"""Chakrabarti, Punera and Subramanyam (2002): the page judge trains a link model during the crawl."""

import math
from collections.abc import Mapping, Sequence

from archiver.focus.methods.memory import Tally, UrlNotes
from archiver.focus.methods.taxonomy import TaxonomyJudge
from archiver.focus.page import Outlink, Visit
from archiver.focus.parts import Scorer, Strategy
from archiver.focus.topic import Topic
from archiver.web.extract.html.anchors import WORDS_A_SIDE

MAX_OFFSET = 5  # terms on either side of the anchor, whose own terms have offset 0
ANCHOR_TERMS = 10
OPENING_WORDS = 4  # of a context, by which it is found in the text; if it is not, it is cut in the middle
PARENT_LEVELS = 4  # into which the parent's relevance is cut
LINKS_PER_URL = 3
REMEMBERED_URLS = 50_000
FEATURES = 200_000
RESCORED_PER_PAGE = 100
DOUBT = 4.0  # cases' worth of belief that a feature tells nothing
SPREAD = 10.0  # log odds at which a score is halfway from 0.5 to its limit

Lesson = tuple[float, str]  # a link: its parent's relevance, and its features with spaces between them


class Apprentice(Scorer):
    """Naive Bayes over pairs of a term and its offset from the anchor. Untrained, it is soft focus."""

    saved = ("_features", "_levels", "_waiting", "_judged")
    revises = True

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._features = Tally(FEATURES)
        self._levels = Tally(PARENT_LEVELS + 1)
        self._waiting: UrlNotes[list[Lesson]] = UrlNotes(REMEMBERED_URLS)
        self._judged: UrlNotes[float] = UrlNotes(REMEMBERED_URLS)

    def scores(self, visit: Visit) -> Sequence[float]:
        for url in dict.fromkeys((visit.linked_as, visit.page.url)):
            self._judged.put(url, visit.relevance)
            for lesson in self._waiting.notes.pop(url, ()):
                self._learn(lesson, visit.relevance)
        return [self._meet(link, visit) for link in visit.page.links]

    def review(self) -> Mapping[str, float]:
        turn = self._waiting.turn(RESCORED_PER_PAGE)
        return {url: max(map(self._promise, lessons)) for url, lessons in turn.items()}

    def forget(self, url: str) -> None:
        self._waiting.notes.pop(url, None)

    def _meet(self, link: Outlink, parent: Visit) -> float:
        lesson = parent.relevance, " ".join(self._features_of(link, parent.page.text))
        if (relevance := self._judged.notes.get(link.url)) is not None:  # both ends are known already
            self._learn(lesson, relevance)
            return relevance
        lessons = [*self._waiting.notes.get(link.url, ()), lesson]
        ranked = sorted(((self._promise(one), one) for one in lessons), key=lambda pair: -pair[0])
        self._waiting.put(link.url, [one for _, one in ranked[:LINKS_PER_URL]])
        return ranked[0][0]

    def _features_of(self, link: Outlink, text: str) -> list[str]:
        terms = self.topic.analyzer.terms
        before, after = map(terms, _sides(link, text))
        return [
            *(f"{term}@-{offset}" for offset, term in enumerate(before[::-1][:MAX_OFFSET], 1)),
            *(f"{term}@0" for term in terms(link.anchor)[:ANCHOR_TERMS]),
            *(f"{term}@{offset}" for offset, term in enumerate(after[:MAX_OFFSET], 1)),
        ]

    def _learn(self, lesson: Lesson, relevance: float) -> None:
        parent, features = lesson
        self._levels.add([_level(parent)], relevance)
        self._features.add(features.split(), relevance)

    def _promise(self, lesson: Lesson) -> float:
        parent, features = lesson
        tally, usual = self._features, self._features.rate
        known = [feature for feature in features.split() if feature in tally.counts]
        odds = _log_odds(self._levels.rate_with(_level(parent), 0.05 + 0.9 * parent, DOUBT))
        odds += sum(_log_odds(tally.rate_with(feature, usual, DOUBT)) for feature in known)
        odds -= len(known) * _log_odds(usual)
        return 0.5 + 0.5 * odds / (SPREAD + abs(odds))  # the order of the probabilities, without ties at 1


def _sides(link: Outlink, text: str) -> tuple[str, str]:
    """The words before and after the anchor. It stood where the context first departs from the text."""
    words = link.context.split()
    context, count = " ".join(words), min(len(words) // 2, WORDS_A_SIDE)
    if words and (start := text.find(" ".join(words[:OPENING_WORDS]))) >= 0:
        pairs = zip(words, text[start : start + len(context) + len(link.anchor)].split(), strict=False)
        place, word = next(((at, seen) for at, (word, seen) in enumerate(pairs) if word != seen), (0, ""))
        if word and link.anchor.casefold()[:2] in word.casefold():
            count = place
    return " ".join(words[:count]), " ".join(words[count:])


def _level(relevance: float) -> str:
    return str(int(relevance * PARENT_LEVELS))


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))


STRATEGY = Strategy(TaxonomyJudge, Apprentice)
