"""A user's strategy whose every move can be foreseen: anchors are scores, and "bird" is the topic."""

import time

from archiver.focus.parts import Advice, Expansion, Judge, Scorer, Scout, Strategy


class Birds(Judge):
    saved = ("count",)
    count = 0

    def relevance(self, page):
        self.count += 1
        return 0.5 + self.count / 1000 if "bird" in page.text else 0.0


class SlowBirds(Birds):
    def study(self, examples):
        time.sleep(3)

    def relevance(self, page):
        time.sleep(0.25)
        return super().relevance(page)


class Anchors(Scorer):
    news = None

    def scores(self, visit):
        self.news = {"http://a.nl/low": 99} if visit.linked_as == "http://a.nl/moved" else {}
        return [float(link.anchor) for link in visit.page.links]

    def review(self):
        return self.news


class UntilStop(Expansion):
    def distance(self, visit):
        return None if "stop" in visit.page.text else 0.0


class LastWord(Scout):
    has_spoken = False

    def advise(self, is_idle):
        if not is_idle or self.has_spoken:
            return Advice()
        self.has_spoken = True
        return Advice(["http://a.nl/advised"], ["http://a.nl/low"], ["rare birds"])


STRATEGY = Strategy(Birds, Anchors, UntilStop, (LastWord,))
SLOW = Strategy(SlowBirds, Anchors)
