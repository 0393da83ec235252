"""Pages that a refresh has found a link to, and that wait for their share of the budget.

They outlast a crawl, so that the next batch takes what this one had no budget for. One that does not become
a live page may be found again and again, and then waits twice as long each time.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.refresh.state import RefreshState

LEAST_PAUSE = 600.0


class Finds:
    def __init__(self, refresh_state: RefreshState) -> None:
        self._refresh_state = refresh_state

    def offer(self, leads: Iterable[Entry], now: float) -> None:
        if rows := [(_name(lead), lead.encode(), now) for lead in leads]:
            with self._refresh_state.transaction() as db:
                db.executemany(
                    "INSERT INTO finds VALUES (?, ?, ?, 0, 1) ON CONFLICT (name) DO UPDATE "
                    "SET lead = excluded.lead, is_waiting = 1 "
                    "WHERE NOT is_waiting AND not_before <= excluded.first",
                    rows,
                )

    def count(self) -> int:
        return int(
            self._refresh_state.db.execute("SELECT count(*) FROM finds WHERE is_waiting").fetchall()[0][0]
        )

    def oldest(self, count: int) -> list[Entry]:
        query = "SELECT lead FROM finds WHERE is_waiting ORDER BY first LIMIT ?"
        return [Entry.decode(lead) for (lead,) in self._refresh_state.db.execute(query, (count,))]

    def remove(self, leads: Collection[Entry], now: float) -> None:
        """These have had their turn."""
        if leads:
            with self._refresh_state.transaction() as db:
                db.executemany(
                    "UPDATE finds SET is_waiting = 0, not_before = :now + max(:now - first, :pause) "
                    "WHERE name = :name",
                    [{"now": now, "pause": LEAST_PAUSE, "name": _name(lead)} for lead in leads],
                )

    def rows(self) -> list[Sequence[Any]]:
        return self._refresh_state.db.execute("SELECT * FROM finds").fetchall()

    def merge(self, rows: Iterable[Sequence[Any]]) -> None:
        """Take in another machine's `rows`. Of two for one page, that with the later turn counts."""
        with self._refresh_state.transaction() as db:
            db.executemany(
                "INSERT INTO finds VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
                "lead = excluded.lead, not_before = excluded.not_before, is_waiting = excluded.is_waiting "
                "WHERE (excluded.not_before, excluded.is_waiting) > (not_before, is_waiting)",
                rows,
            )

    def forget(self, live: Collection[str]) -> None:
        names = self._refresh_state.db.execute("SELECT name FROM finds").fetchall()
        if settled := [(name,) for (name,) in names if name in live]:
            with self._refresh_state.transaction() as db:
                db.executemany("DELETE FROM finds WHERE name = ?", settled)


def _name(lead: Entry) -> str:
    """URLs that differ only in a session id are one page."""
    return str(lead.get(keys.ALIAS, lead.url))
