"""Does one step of an import for many files, and tells how far it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from archiver.cores import Cores, WorkerDied
from archiver.errors import ArchiverError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Steps:
    cores: Cores = field(default_factory=Cores)
    tell: Callable[[str], None] = lambda step: None

    def map(self, step: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        self.tell(f"{step}: 0 of {len(items):,} files")
        cores = self.cores if len(items) > 1 else Cores()
        started = [cores.start(work, item) for item in items]  # all, or a large file would hold up the rest
        for done, wait in enumerate(started, 1):
            try:
                result = wait()
            except WorkerDied as error:
                raise ArchiverError(f"{error}, with fewer --jobs") from None
            self.tell(f"{step}: {done:,} of {len(items):,} files")
            yield result
