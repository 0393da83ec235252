"""The mark on a folder that a command has yet to fill. It is written first, and removed last.

While it is there, no reader takes the folder.
"""

from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError
from archiver.files import sync_folder, write_json
from archiver.formats import read_document
from archiver.terminal import counted

FORMAT_VERSION = 1
UNFINISHED = "_unfinished.json"  # readers of Parquet folders leave out such a name


def left_to_do(folder: Path) -> dict[str, Any]:
    """By the path of each source that is not all there, what the command has noted of it."""
    return dict(read_document(folder / UNFINISHED, FORMAT_VERSION).get("sources", {}))


def mark(folder: Path, command: str, sources: dict[str, Any]) -> None:
    """Without `sources` the folder is finished."""
    if sources:
        document = {"format_version": FORMAT_VERSION, "command": command, "sources": sources}
        write_json(folder / UNFINISHED, document)
    else:
        (folder / UNFINISHED).unlink(missing_ok=True)
        sync_folder(folder)


def why_unfinished(folder: Path) -> str:
    """Empty if it is finished."""
    if not (document := read_document(folder / UNFINISHED, FORMAT_VERSION)):
        return ""
    first, *others = document.get("sources") or ["its sources"]
    more = f" and {counted(len(others), 'other source')}" if others else ""
    return (
        f"`archiver {document.get('command')}` has not finished with {first}{more}: "
        "wait for it, or run the same command again"
    )


def refuse_unfinished(folder: Path) -> None:
    if why := why_unfinished(folder):
        raise ArchiverError(f"{folder} is incomplete. {why}")
