"""The second pass of a run: for the files whose revisits, duplicates or pages find something in another."""

import sqlite3
from collections.abc import Collection
from contextlib import closing

from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt


def update_index(output: Output, receipts: Collection[OutputReceipt]) -> None:
    ledgers = {
        receipt.source.path: (output.ledger_path(receipt.source), f"{receipt.source[1:3]} {receipt.maker}")
        for receipt in receipts
    }
    try:
        Index.update(output.index_path, ledgers)
    except sqlite3.DatabaseError:  # it is only a copy of the ledgers
        output.index_path.unlink(missing_ok=True)
        Index.update(output.index_path, ledgers)


def to_complete(output: Output, receipts: Collection[OutputReceipt]) -> list[ArchiveFile]:
    has_renderings = any(receipt.result.renderings for receipt in receipts)
    sources = [
        receipt.source
        for receipt in receipts
        if has_renderings or receipt.result.revisits_without_original or receipt.result.duplicates
    ]
    if not sources:
        return []
    update_index(output, receipts)
    with closing(Index.open(output.index_path)) as index:
        return [source for source in sources if _has_news(output, source, index)]


def _has_news(output: Output, source: ArchiveFile, index: Index) -> bool:
    with closing(Ledger(output.ledger_path(source))) as ledger:
        return ledger.has_news(index, source.path)
