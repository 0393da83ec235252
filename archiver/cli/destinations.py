"""Where a reporting command may write."""

import os
from collections.abc import Iterable
from pathlib import Path

from archiver.errors import ArchiverError


def check_outputs(inputs: Iterable[Path], *files: Path | None, folder: Path | None = None) -> None:
    """No file takes the place of a folder, an input, another output or a part of any collection.

    Call it before the long work. `folder` is one that will get more files.
    """
    from archiver.collection.indexes.link_files import collection_at
    from archiver.collection.layout import LINKS

    read = {_real(collection.links if (collection := collection_at(path)) else path) for path in inputs}
    written = set()
    if folder:
        if folder.is_file():
            raise ArchiverError(f"cannot write CSV files into {folder}: it is a file")
        _spare_collections(folder)
    for file in filter(None, files):
        place = _real(file)
        if file.is_dir():
            raise ArchiverError(f"cannot write {file}: it is a folder")
        if place in read or (place.exists() and any(path.exists() and place.samefile(path) for path in read)):
            raise ArchiverError(f"{file} is the input, and will not be overwritten")
        _spare_collections(file)
        if place.suffix == LINKS and (searched := read.intersection(place.parents)):
            raise ArchiverError(f"{file} would be part of the input: write it outside {min(searched)}")
        if place in written:
            raise ArchiverError(f"{file} is named for two outputs")
        written.add(place)


def _spare_collections(output: Path) -> None:
    """Both spellings count: a link may lead into a collection, or from one to another disk."""
    for place in (Path(os.path.normpath(output.absolute())), _real(output)):
        for root in place.parents:
            if (root / "collection.json").is_file() and _is_own(root, place.relative_to(root).parts[0]):
                raise ArchiverError(f"{output} is among the collection's own files: write it elsewhere")


def _is_own(root: Path, name: str) -> bool:
    from archiver.analysis.search.storage import manifest
    from archiver.collection.access import OPT_OUTS, TAKEDOWNS
    from archiver.collection.indexes import catalog
    from archiver.collection.layout import Collection
    from archiver.refresh import state as refresh_state
    from archiver.refresh import view

    collection = Collection(root)
    folders = [folder.name for folder in (*collection.warc_folders, collection.crawls, collection.imports)]
    is_database = name.startswith((catalog.NAME, refresh_state.NAME))  # SQLite keeps more files beside each
    return is_database or name in (
        *folders,
        view.FOLDER,
        manifest.FOLDER,
        TAKEDOWNS,
        OPT_OUTS,
        "collection.json",
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
