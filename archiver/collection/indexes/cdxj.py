"""The CDXJ index of one WARC, as pywb writes and reads it."""

import heapq
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from json.encoder import encode_basestring_ascii as _quoted
from pathlib import Path
from typing import IO

from archiver.collection.times import timestamp
from archiver.files import Draft
from archiver.web.http.head import Head
from archiver.web.urls.surt import surt

RUN_SIZE = 4 << 20  # bytes of lines that are sorted in memory


def index_line(
    url: str,
    micros: int,
    head: Head,
    digest: str,
    warc: str,
    offset: int,
    length: int,
    is_revisit: bool = False,
) -> bytes:
    mime = head.get("content-type").partition(";")[0].partition(" ")[0] or "unk"
    # What json.dumps gives for a dict of these, in a third of the time.
    return (
        f'{surt(url)} {timestamp(micros)} {{"url": {_quoted(url)}, '
        f'"mime": {_quoted("warc/revisit" if is_revisit else mime)}, "status": "{head.status}", '
        f'"digest": {_quoted(digest.removeprefix("sha1:"))}, "length": "{length}", "offset": "{offset}", '
        f'"filename": {_quoted(warc)}}}\n'
    ).encode()


def stand_in_line(url: str, micros: int, digest: str, place: str) -> bytes:
    """A CDX line that offers the original, at `place`, for the time of a 304.

    pywb would replay the revisit as it is: a 304 without a page. Of two lines for one time it takes this
    one first, as "unk" sorts before "warc/revisit".
    """
    warc, _, offset = place.partition(" ")
    digest = digest.removeprefix("sha1:")
    return f"{surt(url)} {timestamp(micros)} {url} unk 200 {digest} - - - {offset} {warc}\n".encode()


class SortedLines:
    """Takes lines in any order and gives them back sorted, in flat memory.

    Sorted runs wait in files without a name in `scratch`, so that a crash leaves nothing behind.
    """

    def __init__(self, scratch: Path | None = None) -> None:
        self._scratch = scratch
        self._lines: list[bytes] = []
        self._size = 0
        self._runs: list[IO[bytes]] = []

    def add(self, line: bytes) -> None:
        self._lines.append(line)
        self._size += len(line)
        if self._size >= RUN_SIZE:
            run = tempfile.TemporaryFile(dir=self._scratch)  # noqa: SIM115
            self._runs.append(run)
            run.writelines(sorted(self._lines))
            run.flush()
            self._lines, self._size = [], 0

    def __iter__(self) -> Iterator[bytes]:
        for run in self._runs:
            run.seek(0)
        return iter(heapq.merge(sorted(self._lines), *self._runs))

    def __bool__(self) -> bool:
        return bool(self._lines or self._runs)

    def publish(self, path: Path) -> None:
        draft = Draft(path)
        try:
            lines = iter(self)
            while batch := b"".join(islice(lines, 1000)):
                draft.file.write(batch)
            draft.publish()
        finally:
            draft.discard()

    def close(self) -> None:
        for run in self._runs:
            with suppress(OSError):
                run.close()
