"""The default engine: a worker for each core of this machine."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.analysis.linking.progress import Advance
from archiver.analysis.linking.reading import read_files
from archiver.cores import Cores, available_cores


@dataclass(frozen=True)
class LocalEngine:
    jobs: int | None = None

    def __call__(
        self, sources: Sequence[ArchiveFile], output: Output, advance: Advance
    ) -> list[OutputReceipt]:
        receipts = []
        with closing(Cores(min(self.jobs or available_cores(), len(sources)))) as cores:
            for receipt in read_files(cores, output, sources):
                receipts.append(receipt)
                advance(1, receipt.source.size)
        return receipts
