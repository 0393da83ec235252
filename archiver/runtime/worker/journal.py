"""What a worker has to put on record at its next commit: log lines, and how far its WARCs reach."""

import json
from typing import NamedTuple

from archiver.crawls.log import format_line
from archiver.frontier import keys, reasons, render_notes
from archiver.frontier.entry import RENDER, Entry
from archiver.frontier.pauses import RETRIES
from archiver.frontier.recorder import Fetch

NOTE_PREFIX = "worker/"


class Checkpoint(NamedTuple):
    """Committed with the frontier's changes, so that recovery can bring the files into line with them."""

    warcs: dict[str, int]
    log: str = ""  # lines that are appended after the commit
    log_size: int = 0  # before them

    def encode(self) -> str:
        return json.dumps(self)

    @classmethod
    def decode(cls, note: str) -> "Checkpoint":
        return cls(*json.loads(note))


class WorkerJournal:
    def __init__(self, number: int) -> None:
        self._number = number
        self._lines: list[str] = []
        self._warcs: dict[str, int] = {}

    def captured(self, entry: Entry, fetch: Fetch, now: float) -> None:
        self._warcs[fetch.warc] = max(fetch.warc_end, self._warcs.get(fetch.warc, 0))
        self._fetched(entry, fetch, fetch.status, (), now)

    def left_out(self, entry: Entry, fetch: Fetch, now: float) -> None:
        """Only a capture has a positive code, so the response's status becomes a note."""
        code = reasons.STATUS.get(reasons.cause_of(entry.reason), reasons.USER_STATUS)
        self._fetched(entry, fetch, code, (entry.reason, f"status:{fetch.status}"), now)

    def _fetched(self, entry: Entry, fetch: Fetch, code: int, notes: tuple[str, ...], now: float) -> None:
        self._lines.append(
            format_line(
                time=now,
                status=code,
                size=fetch.size,
                url=entry.url,
                hop_path=entry.path,
                via=entry.via,
                mime=fetch.mime,
                worker=self._number,
                started=fetch.started,
                duration=fetch.duration,
                digest=fetch.digest,
                seed=entry.seed,
                annotations=(*notes, *fetch.notes, _tries(entry)),
            )
        )

    def held(self, entry: Entry, now: float) -> None:
        cause = reasons.cause_of(entry.reason)
        is_spent = cause in reasons.NETWORK and entry.attempts >= RETRIES
        self._lines.append(
            format_line(
                time=now,
                status=reasons.RETRIES_SPENT if is_spent else reasons.STATUS.get(cause, reasons.USER_STATUS),
                url=entry.url,
                hop_path=entry.path,
                via=entry.via,
                worker=self._number,
                seed=entry.seed,
                annotations=(
                    entry.reason,
                    *(render_notes.of_entry(entry) if entry.role == RENDER else ()),
                    _tries(entry),
                    "other-scheme" if entry.get(keys.REPLACED) else "",
                ),
            )
        )

    def drain(self, log_size: int) -> Checkpoint:
        text, self._lines = "".join(self._lines), []
        return Checkpoint(dict(self._warcs), text, log_size)


def _tries(entry: Entry) -> str:
    return f"{entry.attempts + 1}t" if entry.attempts else ""
