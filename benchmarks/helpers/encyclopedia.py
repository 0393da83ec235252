"""The Wikispeedia articles as pages. Their categories are the truth, and no page shows them."""

import json
import lzma
import random
from collections import Counter
from itertools import islice

from archiver.focus.focus import Focus
from archiver.focus.page import Outlink, Page
from archiver.focus.simulation import Simulation
from archiver.text.terms import Analyzer

SEEDS = 5
CONTEXT = 80  # characters on each side of an anchor


def url_of(name):
    return f"http://encyclopedia.test/article/{name}"


class Encyclopedia:
    def __init__(self, path):
        with (lzma.open if str(path).endswith(".xz") else open)(path, "rt", encoding="utf-8") as lines:
            articles = [json.loads(line) for line in lines]
        titles, analyzer = {one["name"]: one["title"] for one in articles}, Analyzer()
        self.pages = {url_of(one["name"]): _page(one, titles, analyzer) for one in articles}
        self._categories = {url_of(one["name"]): one["categories"] for one in articles}

    def about(self, category):
        return {
            url
            for url, labels in self._categories.items()
            if any(label == category or label.startswith(category + ".") for label in labels)
        }

    def seeds(self, category, draw):
        return random.Random(f"{category} {draw}").sample(sorted(self.about(category)), SEEDS)

    def crawl(self, strategy, topic, seeds, budget):
        """The first visits after the seeds, each page once."""
        visits = Simulation(Focus(strategy, topic), self.pages.get, seeds)
        return list(
            islice((one for one in visits if not one.is_repeat and one.page.url not in seeds), budget)
        )


def _page(article, titles, analyzer):
    """The data has no anchors: a link stands where the text first names its target, or else at the end."""
    text = " ".join(article["text"].split())
    lowered, placed = text.lower(), []
    for name in dict.fromkeys(article["links"]):
        title = titles[name]
        at = lowered.find(" " + title.lower())
        end = at + len(title) + 1
        around = f"{text[max(at - CONTEXT, 0) : at]} {text[end : end + CONTEXT]}" if at >= 0 else ""
        placed.append((at if at >= 0 else len(text), Outlink(url_of(name), title, around)))
    unplaced = [link.anchor for at, link in placed if at == len(text)]
    text = " ".join([article["title"], text, *unplaced])
    links = [link for _, link in sorted(placed)]
    return Page(url_of(article["name"]), article["title"], text, links, Counter(analyzer.terms(text)))
