"""The output folder: for each source a Parquet file, and a receipt that is written after it.

Whoever reads a source writes its receipt, so no finished work depends on the main process staying alive.
Readers of Parquet folders leave out the names that start with an underscore.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, Self, cast

from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.archives.reading import DamagedPlace, FileResult, Reading
from archiver.analysis.captures.listed import LISTS
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.hiding import takedowns_of
from archiver.collection.access import Access
from archiver.errors import ArchiverError
from archiver.files import (
    remove_abandoned_drafts,
    sync_folder,
    try_lock,
    wait_for_lock,
    write_atomically,
    write_json,
)
from archiver.formats import read_document, refuse_newer

FORMAT_VERSION = 1
LONGEST_STEM = 100
OWN_TEXT = "text"  # the folder in a collection

_UNFILTERED = ".unfiltered"
_OUR_PARQUET = re.compile(r".*-[0-9a-f]{16}\.parquet")


_PRODUCTS = {"links": "archiver.analysis.linking.product", "text": "archiver.analysis.text.product"}


class Product(Protocol):
    """What a command makes of each archive file. Workers load it by its name."""

    NOUN: str
    MAKER: str  # what another one made is made again
    REUSES_PAYLOADS: bool

    def companions(self, written: Path) -> list[Path]:
        """The files that belong to a Parquet file."""

    def read(self, source: str, target: Path, ledger: Ledger, index: Index | None) -> FileResult: ...

    def complete(
        self, reading: Reading, output_of: Callable[[str], Path], target: Path, ledger: Ledger, index: Index
    ) -> FileResult: ...

    def hide(self, access: Access, result: FileResult, written: Path, target: Path) -> tuple[FileResult, int]:
        """Move the file to `target`, which may be where it is, without what is taken down. Counts that."""


@dataclass(frozen=True)
class OutputReceipt:
    source: ArchiveFile
    result: FileResult
    output_size: int | None  # None after a failure that another run may not meet
    sample: str = ""
    takedowns: str = ""  # the digest of the lists that were applied
    taken_down: int = 0  # rows that they removed
    maker: str = ""
    ledger_size: int = 0

    @classmethod
    def of_failure(cls, source: ArchiveFile, cause: str) -> Self:
        return cls(source, FileResult(damaged=(DamagedPlace(source.path, None, cause),)), None)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        document: dict[str, Any] = json.loads(text)
        refuse_newer("a receipt in the output folder", document["format_version"], FORMAT_VERSION)
        damaged = tuple(DamagedPlace(**damage) for damage in document["result"]["damaged"])
        result = FileResult(**{**document["result"], "damaged": damaged})
        hidden = (
            document.get("takedowns", ""),
            document.get("taken_down", 0),
            document.get("maker", ""),
            document.get("ledger_size", 0),
        )
        return cls(
            ArchiveFile.of(document["source"]), result, document["output_size"], document["sample"], *hidden
        )

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})


class Output:
    def __init__(
        self, root: Path, command: str = "links", is_in_collection: bool = False, is_second_pass: bool = False
    ) -> None:
        self.root, self.command = root, command
        self.is_in_collection, self.is_second_pass = is_in_collection, is_second_pass
        self.damage_path = root / "_damaged.json"
        self.state = root / "_state"
        self.index_path = self.state / "captures.sqlite"
        self.paired_path = self.state / "paired"  # is there while a second pass would find nothing to do
        self._receipts, self._ledgers = self.state / "receipts", self.state / "ledgers"

    @property
    def product(self) -> Product:
        return cast(Product, import_module(_PRODUCTS[self.command]))

    def second_pass(self) -> "Output":
        return Output(self.root, self.command, self.is_in_collection, is_second_pass=True)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder, and keep other runs out of it. In a collection they wait for their turn."""
        is_reserved = self.root.name == OWN_TEXT and (self.root.parent / "collection.json").exists()
        if is_reserved and not self.is_in_collection:
            raise ArchiverError(
                f"{self.root} is where the collection keeps its text for search: choose another --out"
            )
        marker = self.state / "format.json"
        if not (found := read_document(marker, FORMAT_VERSION)):
            self._refuse_other_parquet()
        elif (owner := found.get("command", "links")) != self.command:
            raise ArchiverError(f"{self.root} holds the output of `archiver {owner}`: choose another --out")
        for folder in (self._receipts, self._ledgers):
            folder.mkdir(parents=True, exist_ok=True)
        if not (lock := (wait_for_lock if self.is_in_collection else try_lock)(self.state / "lock")):
            raise ArchiverError(f"another `archiver {self.command}` is writing to {self.root}")
        with lock:
            write_json(marker, {"format_version": FORMAT_VERSION, "command": self.command})
            try:
                yield
            finally:
                for path in self.state.glob(f"*{_UNFILTERED}"):
                    path.unlink()
                shutil.rmtree(self.state / LISTS, ignore_errors=True)
                for folder in (self.root, self.root / LISTS, self.state, self._receipts, self._ledgers):
                    remove_abandoned_drafts(folder)

    def path_of(self, source: str) -> Path:
        return self.root / f"{_stem(source)}.parquet"

    def unfiltered_path(self, source: ArchiveFile) -> Path:
        """Where no reader looks, for the rows of a source before its takedowns are applied."""
        return self.state / f"{_stem(source.path)}{_UNFILTERED}"

    def ledger_path(self, source: ArchiveFile) -> Path:
        return self._ledgers / f"{_stem(source.path)}.sqlite"

    def publish(self, receipt: OutputReceipt, written: Path, ledger: Ledger | None = None) -> OutputReceipt:
        """Put a file in its place, without what is taken down now, and record that."""
        target, takedowns = self.path_of(receipt.source.path), takedowns_of(receipt.source.collections)
        if ledger:  # until all three agree again, a crash means that the source is read anew
            self.record(replace(receipt, output_size=None))
            ledger.save(self.ledger_path(receipt.source))
            receipt = replace(receipt, ledger_size=self.ledger_path(receipt.source).stat().st_size)
        result, removed = self.product.hide(takedowns.access, receipt.result, written, target)
        sync_folder(self.root)
        receipt = replace(
            receipt,
            result=result,
            output_size=target.stat().st_size,
            takedowns=takedowns.digest,
            taken_down=receipt.taken_down + removed,
        )
        self.record(receipt)
        return receipt

    def receipt_of(self, source: ArchiveFile) -> OutputReceipt:
        return OutputReceipt.from_json(self._receipt_path(source).read_bytes())

    def is_current(self, receipt: OutputReceipt) -> bool:
        return (
            receipt.maker == self.product.MAKER
            and self.is_whole(receipt)
            and all(map(Path.exists, self._files(receipt.source)))
            and self.ledger_path(receipt.source).stat().st_size == receipt.ledger_size
        )

    def receipts(self) -> dict[str, OutputReceipt]:
        """By the source's path. A damaged receipt is as good as none: its source is read again."""
        receipts = {}
        for path in self._receipts.glob("*.json"):
            with suppress(ValueError, LookupError, TypeError):
                receipt = OutputReceipt.from_json(path.read_bytes())
                receipts[receipt.source.path] = receipt
        return receipts

    def is_whole(self, receipt: OutputReceipt) -> bool:
        try:
            return self.path_of(receipt.source.path).stat().st_size == receipt.output_size
        except FileNotFoundError:
            return False

    def record(self, receipt: OutputReceipt) -> None:
        write_atomically(self._receipt_path(receipt.source), receipt.to_json())

    def forget(self, source: ArchiveFile) -> None:
        for path in (*self._files(source), self._receipt_path(source)):
            path.unlink(missing_ok=True)

    def record_damage(self, damaged: Iterable[DamagedPlace]) -> None:
        document = {"format_version": FORMAT_VERSION, "damaged": [asdict(damage) for damage in damaged]}
        write_json(self.damage_path, document)

    def _files(self, source: ArchiveFile) -> list[Path]:
        written = self.path_of(source.path)
        return [written, *self.product.companions(written), self.ledger_path(source)]

    def _receipt_path(self, source: ArchiveFile) -> Path:
        return self._receipts / f"{_stem(source.path)}.json"

    def _refuse_other_parquet(self) -> None:
        for path in self.root.rglob("*.parquet"):
            if not _OUR_PARQUET.fullmatch(path.name):
                raise ArchiverError(
                    f"{path} would be mixed up with the {self.product.NOUN}: choose another --out"
                )


def _stem(source: str) -> str:
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", Path(source).name).lstrip("._-")[:LONGEST_STEM]
    return f"{name or 'archive'}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:16]}"
