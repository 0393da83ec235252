"""The default engine: a worker for each core of this machine."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from queue import SimpleQueue

from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.analysis.linking.progress import Advance
from archiver.analysis.linking.worker import ReaderProcess


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class LocalEngine:
    jobs: int | None = None

    def __call__(
        self, sources: Sequence[ArchiveFile], output: Output, advance: Advance
    ) -> list[OutputReceipt]:
        workers = [ReaderProcess(output) for _ in range(min(self.jobs or available_cores(), len(sources)))]
        idle: SimpleQueue[ReaderProcess] = SimpleQueue()
        for worker in workers:
            idle.put(worker)

        def read(source: ArchiveFile) -> OutputReceipt:
            worker = idle.get()
            try:
                return worker.read(source)
            finally:
                idle.put(worker)

        receipts = []
        threads = ThreadPoolExecutor(len(workers))
        try:
            for future in as_completed([threads.submit(read, source) for source in sources]):
                receipts.append(future.result())
                advance(1, receipts[-1].source.size)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.stop()
            threads.shutdown()
            for worker in workers:
                worker.close()
        return receipts
