"""The output folder: for each source a Parquet file, and a receipt that is written after it.

Whoever reads a source writes its receipt, so no finished work depends on the main process staying alive.
Readers of Parquet folders leave out the names that start with an underscore.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from archiver.analysis.archives.extract import DamagedPlace, FileResult
from archiver.analysis.captures.listed import LISTS, list_path
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.hiding import takedowns_of
from archiver.errors import ArchiverError
from archiver.files import remove_abandoned_drafts, sync_folder, try_lock, write_atomically, write_json
from archiver.formats import read_document, refuse_newer

FORMAT_VERSION = 1
LONGEST_STEM = 100

_UNFILTERED = ".unfiltered"
_OUR_PARQUET = re.compile(r".*-[0-9a-f]{16}\.parquet")


@dataclass(frozen=True)
class OutputReceipt:
    source: ArchiveFile
    result: FileResult
    output_size: int | None  # None after a failure that another run may not meet
    sample: str = ""
    takedowns: str = ""  # the digest of the lists that were applied
    taken_down: int = 0  # links that they removed

    @classmethod
    def of_failure(cls, source: ArchiveFile, cause: str) -> Self:
        return cls(source, FileResult(damaged=(DamagedPlace(source.path, None, cause),)), None)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        document: dict[str, Any] = json.loads(text)
        refuse_newer("a receipt in the output folder", document["format_version"], FORMAT_VERSION)
        damaged = tuple(DamagedPlace(**damage) for damage in document["result"]["damaged"])
        result = FileResult(**{**document["result"], "damaged": damaged})
        hidden = document.get("takedowns", ""), document.get("taken_down", 0)
        return cls(
            ArchiveFile.of(document["source"]), result, document["output_size"], document["sample"], *hidden
        )

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})


class Output:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.damage_path = root / "_damaged.json"
        self.state = root / "_state"
        self._receipts = self.state / "receipts"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder, and keep other runs out of it."""
        marker = self.state / "format.json"
        if not read_document(marker, FORMAT_VERSION):
            self._refuse_other_parquet()
        self._receipts.mkdir(parents=True, exist_ok=True)
        if not (lock := try_lock(self.state / "lock")):
            raise ArchiverError(f"another `archiver links` is writing to {self.root}")
        with lock:
            write_json(marker, {"format_version": FORMAT_VERSION})
            try:
                yield
            finally:
                for path in self.state.glob(f"*{_UNFILTERED}"):
                    path.unlink()
                shutil.rmtree(self.state / LISTS, ignore_errors=True)
                for folder in (self.root, self.root / LISTS, self.state, self._receipts):
                    remove_abandoned_drafts(folder)

    def links_path(self, source: ArchiveFile) -> Path:
        return self.root / f"{_stem(source)}.parquet"

    def unfiltered_path(self, source: ArchiveFile) -> Path:
        """Where no reader looks, for the links of a source before its takedowns are applied."""
        return self.state / f"{_stem(source)}{_UNFILTERED}"

    def publish(self, receipt: OutputReceipt, links: Path) -> OutputReceipt:
        """Put a file of links in its place, without what is taken down now, and record that."""
        target, takedowns = self.links_path(receipt.source), takedowns_of(receipt.source.collections)
        removed, old = takedowns.apply(links, target), receipt.result
        sync_folder(self.root)
        receipt = replace(
            receipt,
            result=replace(old, links=old.links - removed.links, anchors=old.anchors - removed.anchors),
            output_size=target.stat().st_size,
            takedowns=takedowns.digest,
            taken_down=receipt.taken_down + removed.links,
        )
        self.record(receipt)
        return receipt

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
            return self.links_path(receipt.source).stat().st_size == receipt.output_size
        except FileNotFoundError:
            return False

    def record(self, receipt: OutputReceipt) -> None:
        write_atomically(self._receipt_path(receipt.source), receipt.to_json())

    def forget(self, source: ArchiveFile) -> None:
        self.links_path(source).unlink(missing_ok=True)
        list_path(self.links_path(source)).unlink(missing_ok=True)
        self._receipt_path(source).unlink(missing_ok=True)

    def record_damage(self, damaged: Iterable[DamagedPlace]) -> None:
        document = {"format_version": FORMAT_VERSION, "damaged": [asdict(damage) for damage in damaged]}
        write_json(self.damage_path, document)

    def _receipt_path(self, source: ArchiveFile) -> Path:
        return self._receipts / f"{_stem(source)}.json"

    def _refuse_other_parquet(self) -> None:
        for path in self.root.rglob("*.parquet"):
            if not _OUR_PARQUET.fullmatch(path.name):
                raise ArchiverError(f"{path} would be mixed up with the link records: choose another --out")


def _stem(source: ArchiveFile) -> str:
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", Path(source.path).name).lstrip("._-")[:LONGEST_STEM]
    return f"{name or 'archive'}-{hashlib.sha256(os.fsencode(source.path)).hexdigest()[:16]}"
