"""Finds and checks the link records that a user names: a collection, a folder of Parquet files, or one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from archiver.collection.access import Access
from archiver.collection.indexes.links import FORMAT_VERSION, Row, UnreadableLinks, read_rows
from archiver.collection.layout import LINKS, Collection
from archiver.collection.unfinished import refuse_unfinished
from archiver.errors import ArchiverError
from archiver.formats import refuse_newer

STUDIED_COLUMNS = ("source_url", "target_url", "anchor_text", "kind", "crawl_time")


@dataclass(frozen=True)
class LinkFiles:
    records: list[Path]
    open_warcs: int = 0  # these have no link records yet
    mixed: bool = False  # the files differ in the types of their columns
    access: Access = field(default_factory=Access)  # which rows may be shown


def collection_at(path: Path) -> Collection | None:
    return Collection.open(path) if os.path.isfile(path / "collection.json") else None  # noqa: PTH113


def find_link_files(path: Path, columns: Sequence[str] = STUDIED_COLUMNS) -> LinkFiles:
    """Refuses a file that is unreadable, is of a newer format, or lacks one of `columns`."""
    if not path.exists():
        raise ArchiverError(f"{path} does not exist")
    if collection := collection_at(path):
        files = LinkFiles(parquet_in(collection.links), len(collection.open_warcs()))
    else:
        files = LinkFiles(parquet_in(path) if path.is_dir() else [path])
        if not files.records:
            raise ArchiverError(f"{path} holds no link records; `archiver links` makes them from WARC files")
    mixed = len({_column_types(file, columns) for file in files.records}) > 1
    return replace(files, mixed=mixed, access=Access.around(path))


def link_rows(collection: Collection, warc: str) -> Iterator[Row]:
    with reading(path := collection.links_path(warc)):
        yield from read_rows(path)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableLinks as error:
        raise ArchiverError(f"cannot read {path}: {error}. `archiver repair` rebuilds it") from error


def parquet_in(folder: Path) -> list[Path]:
    """Without drafts or Spark's _temporary folder. Refuses what `links` or `merge` has yet to finish."""
    if folder.name == "links":
        refuse_unfinished(folder.parent)
        if collection := collection_at(folder.parent):
            _refuse_gaps(collection)
    for inner in folder.glob("**/"):
        refuse_unfinished(inner)
    return sorted(
        path
        for path in folder.rglob(f"*{LINKS}")
        if not path.is_dir()
        and not any(part.startswith((".", "_temporary")) for part in path.relative_to(folder).parts)
    )


def _refuse_gaps(collection: Collection) -> None:
    for warc in collection.sealed_warcs():
        for path in (collection.links_path(warc), collection.index_path(warc)):
            if not path.exists():
                raise ArchiverError(f"{path} is missing: run `archiver repair {collection.root}`")


def check_version(file: Path, schema: Any) -> None:
    """Raises ValueError if the version is no number. The files of other tools state none."""
    version = int((schema.metadata or {}).get(b"archiver.format_version", FORMAT_VERSION))
    refuse_newer(file, version, FORMAT_VERSION)


def unreadable(file: Path, error: Exception) -> ArchiverError:
    hint = "" if file.suffix == LINKS else "; if it is an archive file, run `archiver links` on it first"
    cause = " ".join(str(error).split())
    return ArchiverError(f"cannot read the link records {file}: not a readable Parquet file ({cause}){hint}")


def _column_types(file: Path, columns: Sequence[str]) -> tuple[str, ...]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        schema = pq.read_schema(file)
        check_version(file, schema)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise unreadable(file, error) from error
    if missing := [name for name in columns if name not in schema.names]:
        raise ArchiverError(f"{file} holds no link records: it lacks {', '.join(missing)}")
    return tuple(str(schema.types[schema.names.index(name)]) for name in columns)
