"""Where one worker keeps what it has learnt."""

import time
from pathlib import Path

from archiver.focus.saving import restore, save
from archiver.modes.focused.evaluator import PageEvaluator

FIRST = "model.zip"
SAVE_INTERVAL = 5.0
SAVING_SHARE = 0.02  # of the crawl's time at most, so a large model is saved less often


class ModelFile:
    def __init__(self, evaluator: PageEvaluator, folder: Path, number: int, digest: str) -> None:
        self._evaluator, self._digest = evaluator, digest
        self._first = folder / FIRST
        self._own = folder / f"model-{number}.zip" if number else self._first
        self._saved_visits, self._next_save = 0, 0.0

    def restore(self) -> bool:
        """A worker that is new on this machine begins with what the first one has learnt."""
        if restore(self._evaluator, self._own, self._digest):
            return True
        if is_restored := restore(self._evaluator, self._first, self._digest):
            self._evaluator.queries.clear()  # the first one asks them
        return is_restored

    def save(self) -> None:
        started = time.monotonic()
        save(self._evaluator, self._own, self._digest)
        now, self._saved_visits = time.monotonic(), self._evaluator.visits
        self._next_save = now + max(SAVE_INTERVAL, (now - started) / SAVING_SHARE)

    def save_if_due(self) -> None:
        if self._evaluator.visits > self._saved_visits and time.monotonic() > self._next_save:
            self.save()
