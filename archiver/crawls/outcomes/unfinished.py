"""The seeds and domains of a broad crawl that had URLs left at its end. Its summary has no row for each.

The first line has the number of captures until then, so a list that the logs have outgrown is not believed.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from archiver.crawls.folder import FORMAT_VERSION, UNFINISHED
from archiver.files import replacing


class Unfinished:
    """Spills to disk. Close it after use."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE names (name TEXT PRIMARY KEY) WITHOUT ROWID")

    @classmethod
    def read(cls, folder: Path, captures: int) -> "Unfinished | None":
        """None if what is left after that many captures is not known."""
        with suppress(FileNotFoundError), (folder / UNFINISHED).open(errors="replace") as lines:
            if lines.readline() == _first_line(captures):
                (unfinished := cls()).update(line.rstrip("\n") for line in lines)
                return unfinished
        return None

    def write(self, folder: Path, captures: int) -> None:
        with replacing(folder / UNFINISHED) as file:
            file.write(_first_line(captures))
            file.writelines(f"{name}\n" for (name,) in self._db.execute("SELECT name FROM names") if name)

    def update(self, names: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO names VALUES (?)", zip(names))

    def has_any(self, names: Collection[str]) -> bool:
        query = "SELECT 1 FROM json_each(?) WHERE value IN names"
        return bool(self._db.execute(query, (json.dumps([*names]),)).fetchone())

    def close(self) -> None:
        self._db.close()


def _first_line(captures: int) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, "captures": captures}) + "\n"
