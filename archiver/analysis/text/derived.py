"""A collection's own copy of its text. It has what is taken down too: whoever shows it asks `Access`."""

import os
from pathlib import Path
from typing import NamedTuple

from archiver.analysis.archives.reading import DamagedPlace
from archiver.analysis.extras import require
from archiver.analysis.linking.finding import ArchiveFile, Found
from archiver.analysis.linking.local import LocalEngine
from archiver.analysis.linking.output import OWN_TEXT, Output
from archiver.analysis.linking.run import update
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError


class TextFile(NamedTuple):
    warc: str
    path: Path
    stamp: str  # changes when the file does
    damaged: tuple[DamagedPlace, ...] = ()  # where text is missing, and why


def update_text(collection: Collection, jobs: int | None = None) -> list[TextFile]:
    """For each sealed or imported WARC. The text of one that is out of reach stays as it was."""
    require("py3langid")
    root = Path(os.path.realpath(collection.root))
    output = Output(root / OWN_TEXT, "text", is_in_collection=True)
    warcs = {str(Collection(root).warc_path(warc)): warc for warc in collection.sealed_warcs()}
    found = Found()
    for path in warcs:
        try:
            status = Path(path).stat()
            found.sources.append(ArchiveFile(path, status.st_size, status.st_mtime_ns))
        except OSError as error:
            found.unreachable.append(DamagedPlace(path, None, f"cannot read it: {error.strerror}"))
    try:
        with output.claimed():
            for path, receipt in output.receipts().items():
                if path not in warcs:
                    output.forget(receipt.source)
            update(found, output, LocalEngine(jobs), force=False)
            return [
                TextFile(warcs[path], file := output.path_of(path), _stamp(file), receipt.result.damaged)
                for path, receipt in sorted(output.receipts().items())
                if output.is_whole(receipt)
            ]
    except OSError as error:
        raise ArchiverError(
            f"cannot keep the collection's text in {output.root}: {error.strerror or error}"
        ) from error


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}"
