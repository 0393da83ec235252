"""An order by what a URL looks like (Cho, Garcia-Molina and Page, 1998)."""

from collections.abc import Mapping

from archiver.frontier.entry import Entry
from archiver.policies.policy import Policy
from archiver.seeds import Exclusions


class Location(Policy):
    """1 for a home page, less for each folder and for a query, plus each matching pattern's score."""

    weighs_links = False

    def __init__(self, scores: Mapping[str, float] | None = None) -> None:
        self._scores = [(Exclusions([pattern]), score) for pattern, score in (scores or {}).items()]

    def priority(self, entry: Entry) -> float:
        path, mark, _ = entry.url.partition("?")
        steps = max(path.rstrip("/").count("/") - 2, 0) + bool(mark)
        return 1 / (1 + steps) + sum(score for pattern, score in self._scores if pattern.match(entry.url))
