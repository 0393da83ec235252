"""The sum of all that is read of a source, kept in DuckDB."""

from typing import Any, NamedTuple

from archiver.analysis.database import Database

FIRST_MERGE_AT_ROWS = 5_000_000


class Reading(NamedTuple):
    """What one file turned out to be."""

    format: str
    weighted: bool | None  # None: that depends on how often its lines repeat
    has_views: bool = False


class TopicTally:
    """The table `topic_tally`(label, weight, search). Rows with the same `search` count once."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.rows = 0
        self._held = 0
        self._merge_at = FIRST_MERGE_AT_ROWS
        db.execute("CREATE OR REPLACE TEMP TABLE topic_tally (label VARCHAR, weight DOUBLE, search UBIGINT)")

    def add(self, query: str, parameters: dict[str, Any]) -> None:
        [(added,)] = self.db.execute(f"INSERT INTO topic_tally {query}", parameters).fetchall()
        self.rows += added
        self._held += added
        if self._held > self._merge_at:  # so that a year of dumps takes the room of its distinct titles
            self.merge()

    def merge(self) -> None:
        [(self._held,)] = self.db.execute("""
            CREATE OR REPLACE TEMP TABLE topic_tally AS
            SELECT label, CASE WHEN search IS NULL THEN sum(weight) ELSE max(weight) END AS weight, search
            FROM topic_tally GROUP BY label, search
        """).fetchall()
        self._merge_at = max(FIRST_MERGE_AT_ROWS, 2 * self._held)

    def drop_total(self) -> None:
        """A spreadsheet's last row, known by its name and by being the sum of the others."""
        self.db.execute("""
            DELETE FROM topic_tally WHERE regexp_full_match(label, '((grand |eind)?totaa?l|sum|som):?', 'i')
                AND abs(2 * weight - (SELECT sum(weight) FROM topic_tally)) < 0.001
        """)

    def close(self) -> None:
        self.db.execute("DROP TABLE IF EXISTS topic_tally")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def is_among(expression: str, values: list[str]) -> str:
    return f"list_contains([{', '.join(map(quoted, values))}], {expression})"
