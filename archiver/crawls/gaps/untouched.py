"""The seeds of which a harvest has no trace. A list that was cut short may leave millions, all alike."""

from collections.abc import Iterable, Iterator, Set
from itertools import islice

from archiver.crawls.gaps.results import UrlResults
from archiver.crawls.marks import Marks

AT_ONCE = 10_000


class Untouched:
    """Lets the first `most` through, and only counts the others. Those in `kept` always pass."""

    def __init__(self, results: UrlResults, most: int, kept: Set[str]) -> None:
        self.counted = 0
        self.example = ""  # one that passed
        self._results, self._room, self._kept = results, most, kept
        self._marks: Marks | None = None

    def sift(self, seeds: Iterable[str]) -> Iterator[str]:
        seeds = iter(seeds)
        while batch := list(islice(seeds, AT_ONCE)):
            known = self._results.among_names(self._likely(batch)) | (self._kept & {*batch})
            others = [url for url in batch if url not in known]
            passed = others[: self._room]
            self.example = self.example or next(iter(passed), "")
            self._room -= len(passed)
            self.counted += len(others) - len(passed)
            yield from (*known, *passed)

    def _likely(self, batch: list[str]) -> list[str]:
        if self._room:  # a short list is not worth the marks
            return batch
        if not self._marks:
            self._marks = Marks()
            self._marks.update(self._results.names())
        return self._marks.among(batch)
