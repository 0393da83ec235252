"""The hosts that an archive links to and never crawled, as rankings and as a seed list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from archiver.analysis.database import Database, one, stream
from archiver.analysis.topics.datasets import Dataset, scan
from archiver.analysis.topics.plan import Plan
from archiver.analysis.topics.tables import Json

DESCRIBING = 3  # anchors, and topics, that describe a host
LONGEST_DESCRIPTION = 100  # characters of each

Ranking = Literal["domains", "topics"]
_ORDERS = {
    "domains": "linking_domains DESC, uncovered_topics DESC, links DESC, host",
    "topics": "uncovered_topics DESC, linking_domains DESC, links DESC, host",
}


@dataclass(frozen=True)
class SeedOutput:
    path: Path
    ranking: Ranking = "domains"
    most: int | None = None


class Gaps:
    """A topic is otherwise uncovered if it is the anchor of no link to a host that the archive holds."""

    def __init__(self, db: Database, dataset: Dataset, topics: Sequence[str]) -> None:
        self._db, self._links = db, f"{dataset.id}.links"
        self._archive = dataset
        while self._archive.parent:  # a subset hides hosts that were crawled all the same
            self._archive = self._archive.parent
        crawled = f"{self._archive.id}.crawled"
        covered = [f"SELECT topic FROM {dataset.id}.{table}" for table in topics]
        db.execute(f"""
            CREATE TABLE uncovered AS
            SELECT DISTINCT target AS host, anchor AS topic FROM {self._links}
            SEMI JOIN ({" UNION ".join(covered) or "SELECT '' AS topic LIMIT 0"}) ON topic = anchor
            ANTI JOIN (SELECT anchor FROM {self._archive.id}.links SEMI JOIN {crawled} ON host = target)
                USING (anchor);
            CREATE TABLE source_domains AS
            SELECT host AS source, registered_domain(host) AS domain FROM {dataset.id}.sources;
            CREATE TABLE gaps AS
            SELECT host, linking_domains, links, coalesce(uncovered_topics, 0) AS uncovered_topics
            FROM {dataset.id}.targets ANTI JOIN {crawled} USING (host)
            JOIN (
                SELECT target AS host, count(*) AS linking_domains
                FROM (SELECT DISTINCT target, domain FROM {self._links} JOIN source_domains USING (source))
                GROUP BY target
            ) USING (host)
            LEFT JOIN (SELECT host, count(*) AS uncovered_topics FROM uncovered GROUP BY host) USING (host)
        """)

    def summary(self, listed: int) -> Json:
        by_topics = [gap for gap in self._ranked("topics", listed) if gap["uncovered_topics"]]
        return {
            "hosts": one(self._db, "SELECT count(*) FROM gaps"),
            "uncovered_topics": one(self._db, "SELECT count(*) FROM (SELECT DISTINCT topic FROM uncovered)"),
            "by_domains": list(self._ranked("domains", listed)),
            "by_topics": by_topics,
        }

    def seeds(self, output: SeedOutput, plan: Plan) -> Iterator[Json]:
        """Each host with a `url`: its root, with the scheme, "www." and port that most links use."""
        self._choose(output.ranking, output.most)
        query, parameters = scan(self._db, self._archive.files)
        self._db.execute(
            f"""
            INSERT INTO descriptions SELECT rank, 'url', origin || '/', n FROM (
                SELECT url_origin(target_url) AS origin, count(*) AS n
                FROM ({query}) WHERE kind = 'a' GROUP BY origin
            ) JOIN chosen ON host = {plan.host("origin")}""",
            parameters,
        )
        return self._described()

    def _ranked(self, ranking: Ranking, most: int) -> Iterator[Json]:
        self._choose(ranking, most)
        return self._described()

    def _choose(self, ranking: Ranking, most: int | None) -> None:
        order, limit = _ORDERS[ranking], "" if most is None else f"LIMIT {most:d}"
        self._db.execute(f"""
            CREATE OR REPLACE TABLE chosen AS
            SELECT *, row_number() OVER (ORDER BY {order}) AS rank FROM (FROM gaps ORDER BY {order} {limit});
            CREATE OR REPLACE TABLE descriptions AS
            SELECT rank, 'anchors' AS kind, trim(text)[:{LONGEST_DESCRIPTION}] AS value, count(*) AS n
            FROM {self._links} JOIN chosen ON host = target WHERE trim(text) <> '' GROUP BY ALL;
            INSERT INTO descriptions
            SELECT rank, 'topics', topic[:{LONGEST_DESCRIPTION}], 1 FROM uncovered JOIN chosen USING (host)
        """)

    def _described(self) -> Iterator[Json]:
        """Sorted rows are gathered here, since DuckDB cannot spill a list that it is building."""
        rows = stream(
            self._db,
            f"""
            SELECT host, linking_domains, links, uncovered_topics, kind, value FROM chosen LEFT JOIN (
                FROM descriptions
                QUALIFY row_number() OVER (PARTITION BY rank, kind ORDER BY n DESC, value) <= {DESCRIBING}
            ) USING (rank) ORDER BY rank, n DESC, value""",
        )
        for (host, domains, links, topics), group in groupby(rows, lambda row: row[:4]):
            gap = {"host": host, "linking_domains": domains, "links": links, "uncovered_topics": topics}
            gap |= {"anchors": [], "topics": []}
            for *_, kind, value in group:
                if kind == "url":
                    gap.setdefault(kind, value)
                elif kind:
                    gap[kind].append(value)
            yield gap
