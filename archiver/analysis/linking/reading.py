"""Reads archive files in worker processes. Both engines do, so a crash costs only the file in hand."""

import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import as_completed
from contextlib import ExitStack, closing
from dataclasses import replace

from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.archives.reading import FileResult, Reading
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.cores import Cores, WorkerDied
from archiver.errors import ArchiverError

ATTEMPTS = 2  # a worker may be killed for memory that another one took


def read_files(cores: Cores, output: Output, sources: Iterable[ArchiveFile]) -> Iterator[OutputReceipt]:
    """In the order in which they are finished."""
    for attempt in range(1, ATTEMPTS + 1):
        calls = {cores.submit(_read_or_refuse, output, source): source for source in sources}
        sources = []
        for call in as_completed(calls):
            try:
                yield call.result()
            except WorkerDied as death:
                sources.append(calls[call])
                if attempt == ATTEMPTS:
                    yield _fail(output, calls[call], f"the process that read it died ({death.ending})")


def cannot_write(output: Output, cause: object) -> ArchiverError:
    return ArchiverError(f"cannot write to {output.root}: {cause}; mend that, and the same command continues")


def _fail(output: Output, source: ArchiveFile, cause: str) -> OutputReceipt:
    receipt = OutputReceipt.of_failure(source, cause)
    output.path_of(source.path).unlink(missing_ok=True)
    output.record(receipt)
    return receipt


def _read_or_refuse(output: Output, source: ArchiveFile) -> OutputReceipt:
    try:
        return _read(output, source)
    except (OSError, ArchiverError, sqlite3.OperationalError) as error:
        raise cannot_write(output, getattr(error, "strerror", None) or error) from error


def _read(output: Output, source: ArchiveFile) -> OutputReceipt:
    product, target = output.product, output.unfiltered_path(source)
    if output.is_second_pass:
        receipt = output.receipt_of(source)
    else:
        try:
            receipt = OutputReceipt(source, FileResult(), None, source.sample(), maker=product.MAKER)
        except OSError as error:
            return _fail(output, source, f"cannot read it: {error.strerror}")
    with ExitStack() as stack:
        index = (
            stack.enter_context(closing(Index.open(output.index_path)))
            if output.index_path.exists()
            else None
        )
        try:
            ledger = stack.enter_context(
                closing(Ledger(output.ledger_path(source) if output.is_second_pass else None))
            )
            if index and output.is_second_pass:
                result = product.complete(
                    Reading(source.path, receipt.result), output.path_of, target, ledger, index
                )
            else:
                result = product.read(source.path, target, ledger, index)
        except (OSError, ArchiverError, sqlite3.OperationalError):
            raise  # a damaged source raises nothing, so this is about the output
        except Exception as error:
            return _fail(output, source, f"reading it failed: {error!r:.300}")
        return output.publish(replace(receipt, result=result), target, ledger)
