"""Every strategy's harvest rate on the Wikispeedia articles, against their true categories.

python -m benchmarks.focus_harvest ARTICLES [--draws N] [--strategies NAME ...] [--categories NAME ...]
"""

import argparse
import heapq
import math
from collections import Counter, defaultdict
from functools import cache
from statistics import mean

from archiver.focus.methods.knowledge import Knowledge
from archiver.focus.methods.learnable import knowing
from archiver.focus.ontology import Ontology
from archiver.focus.strategies import DEFAULT, STRATEGIES, load_strategy
from archiver.focus.topic import Topic
from archiver.focus.word_vectors import store
from archiver.text.terms import Analyzer
from benchmarks.helpers.encyclopedia import SEEDS, Encyclopedia

# The default strategy's first weights were fitted, by logistic regression on the true labels, on 22 others:
# Art, Politics and government, Architecture, Railway transport, Films, Sports, Climate and the weather, Great
# Britain, Oceania, Countries, Geology, Storms, Ancient history, British history, US presidents, Dinosaurs,
# Health and medicine, Mammals, Plants, Physics, Astronomy and Business studies. Those for word vectors were
# also tuned on Citizenship, Design and technology, all of Physics, Insects, reptiles and fish, and the
# geography of Europe, North America, Central and South America, Asia and the Middle East.
HELD_OUT = {
    "Music": "Music",
    "IT": "IT",
    "Religion": "Religion",
    "Birds": "Science.Biology.Birds",
    "Maths": "Mathematics",
    "Chemistry": "Science.Chemistry",
    "Africa": "Geography.African_Geography",
    "War": "History.Military_History_and_War",
    "Food": "Everyday_life.Food_and_agriculture",
    "Literature": "Language_and_literature",
}
RESULTS = 10  # of a search
WITH_SEARCH = f"{DEFAULT}+search"
WITH_VECTORS = f"{DEFAULT}+vectors"
WITH_STATIC = f"{DEFAULT}+static"


@cache
def _vectors(is_static):
    return store.load(store.make(store.DEFAULT_MODEL, is_static))


class Inputs:
    """What a method needs beyond the seeds. Nothing here reads a category."""

    def __init__(self, web):
        self._web, self._analyzer = web, Analyzer()
        self._backlinks, self._anchors = defaultdict(list), defaultdict(Counter)
        for page in web.pages.values():
            for link in page.links:
                self._backlinks[link.url].append(page.url)
                for term in self._analyzer.terms(link.anchor):
                    self._anchors[term][link.url] += 1

    def given(self, name, seeds, budget):
        strategy, topic = load_strategy(name.partition("+")[0]), Topic(positive=seeds)
        topic.analyzer = self._analyzer
        if name == "context":
            topic.backlinks = self._backlinks.__getitem__
        elif name in ("queries", WITH_SEARCH):
            topic.search = self._search
        elif name in (WITH_VECTORS, WITH_STATIC):
            topic.vectors = _vectors(name == WITH_STATIC)
        elif name == "ontology":
            topic.ontology = self._ontology(seeds)
        elif name == "learnable":
            strategy = knowing(Knowledge.from_visits(self._web.crawl(strategy, topic, seeds, budget)))
        return strategy, topic

    def _search(self, query):
        scores = Counter()
        for word in query.split():
            for term in self._analyzer.terms(word):
                for url, anchors in self._anchors[term].items():
                    scores[url] += -math.inf if word[0] == "-" else 10 + math.log(anchors)
        return [url for url in heapq.nlargest(RESULTS, scores, key=scores.get) if scores[url] > 0]

    def _ontology(self, seeds):
        """The seeds' titles and the anchors that most of them share, related to their other anchors."""
        pages = [self._web.pages[url] for url in seeds]
        related = [(page.title, link.anchor) for page in pages for link in page.links]
        shared = [anchor for anchor, count in Counter(to for _, to in related).items() if count > SEEDS / 2]
        entities = [*(page.title for page in pages), *shared]
        labels = {name: [name] for name in (*entities, *(to for _, to in related))}
        return Ontology(labels, related=related, entities=entities)


def measure(web, inputs, name, category, draw):
    """The harvest rate; and the pages judged relevant, truly relevant, and both."""
    relevant, seeds = web.about(category), web.seeds(category, draw)
    budget = len(relevant) - SEEDS
    visits = web.crawl(*inputs.given(name, seeds, budget), seeds, budget)
    judged = {visit.page.url for visit in visits if visit.is_relevant}
    found = relevant & {visit.page.url for visit in visits}
    return len(found) / budget, len(judged), len(found), len(judged & found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the file that benchmarks.prepare.wikispeedia wrote")
    parser.add_argument("--draws", type=int, default=2, help="sets of seeds for each topic")
    parser.add_argument(
        "--strategies", nargs="+", default=[*STRATEGIES, WITH_SEARCH, WITH_STATIC, WITH_VECTORS]
    )
    parser.add_argument("--categories", nargs="+", help="in place of the ten that nothing was tuned on")
    args = parser.parse_args()
    web = Encyclopedia(args.data)
    inputs = Inputs(web)
    topics = {name: name for name in args.categories} if args.categories else HELD_OUT
    heads = ["Strategy", "Mean", *topics, "Precision", "Recall"]
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for name in args.strategies:
        runs = [[measure(web, inputs, name, one, n) for n in range(args.draws)] for one in topics.values()]
        rates = [mean(run[0] for run in draws) for draws in runs]
        _, judged, found, both = map(sum, zip(*(run for draws in runs for run in draws), strict=True))
        figures = [mean(rates), *rates, both / max(judged, 1), both / max(found, 1)]
        print(f"| `{name}` | {' | '.join(f'{one:.2f}' for one in figures)} |", flush=True)


if __name__ == "__main__":
    main()
