"""The paper's tables, as parts of the JSON. A share is a fraction, and None when it is a share of nothing."""

from collections.abc import Sequence
from typing import Any

from archiver.analysis.database import Database, one, records
from archiver.analysis.topics.datasets import Dataset
from archiver.report.figures import ratio

Json = dict[str, Any]


def fraction(found: float, of: float) -> Json:
    return {"found": found, "of": of, "share": ratio(found, of)}


def sizes(db: Database, dataset: Dataset) -> Json:
    """Table 1, and the counts of tables 3 and 5."""
    tables = {"links": "links", "source_hosts": "sources", "target_hosts": "targets", "anchors": "anchors"}
    counts = {key: one(db, f"SELECT count(*) FROM {dataset.id}.{table}") for key, table in tables.items()}
    return counts | {"repeated_anchors": one(db, f"SELECT count(*) FROM {dataset.id}.anchors WHERE uses > 1")}


def crawled_targets(db: Database, dataset: Dataset) -> Json:
    """The last row of table 3."""
    return _found_in(db, f"{dataset.id}.targets", f"(FROM {dataset.id}.crawled WHERE in_year)", "host")


def overlap(db: Database, reference: Dataset, dataset: Dataset) -> Json:
    """Tables 3 and 5: how much of the reference is also in `dataset`."""
    ours, theirs = reference.id, dataset.id
    repeated = f"(FROM {ours}.anchors WHERE uses > 1)"
    return {
        "source_hosts": _found_in(db, f"{ours}.sources", f"{theirs}.sources", "host"),
        "target_hosts": _found_in(db, f"{ours}.targets", f"{theirs}.targets", "host"),
        "anchors": _found_in(db, f"{ours}.anchors", f"{theirs}.anchors", "anchor"),
        "repeated_anchors": _found_in(db, repeated, f"{theirs}.anchors", "anchor"),
    }


def target_tlds(db: Database, dataset: Dataset, listed: int) -> Json:
    """Table 4."""
    db.execute(f"""
        CREATE OR REPLACE TABLE tlds AS SELECT host_tld(host) AS tld, sum(links) AS links, count(*) AS hosts
        FROM {dataset.id}.targets GROUP BY tld""")
    top = records(
        db,
        """SELECT *, links / (SELECT sum(links) FROM tlds) AS share
           FROM tlds WHERE tld IS NOT NULL ORDER BY links DESC, tld LIMIT ?""",
        listed,
    )
    return {"count": one(db, "SELECT count(tld) FROM tlds"), "top": top}


def anchor_frequencies(db: Database, dataset: Dataset) -> list[Json]:
    """Figure 1."""
    return records(db, f"SELECT uses, count(*) AS anchors FROM {dataset.id}.anchors GROUP BY uses ORDER BY 1")


def rank_anchors(db: Database, dataset: Dataset, most: int) -> None:
    db.execute(f"""
        CREATE TABLE {dataset.id}.ranked AS
        SELECT *, row_number() OVER (ORDER BY uses DESC, anchor) AS rank
        FROM (FROM {dataset.id}.anchors ORDER BY uses DESC, anchor LIMIT {most:d})""")


def top_anchors(db: Database, dataset: Dataset, listed: int) -> list[Json]:
    return records(db, f"SELECT anchor, uses FROM {dataset.id}.ranked WHERE rank <= ? ORDER BY rank", listed)


def match(db: Database, dataset: Dataset, topics: str) -> None:
    """Keeps the rows of the table `topics` that the dataset covers, under the same name in its schema."""
    db.execute(f"""
        CREATE TABLE {dataset.id}.{topics} AS
        FROM main.{topics} SEMI JOIN {dataset.id}.anchors ON anchor = topic""")


def coverage(db: Database, dataset: Dataset, topics: str) -> Json:
    """Table 6, and coverage by popularity."""
    found, found_weight = _count_and_weight(db, f"{dataset.id}.{topics}")
    of, weight = _count_and_weight(db, f"main.{topics}")
    result = fraction(found, of) | {"weighted": fraction(found_weight, weight)}
    if dataset.parent:
        before = one(db, f"SELECT count(*) FROM {dataset.parent.id}.{topics}")
        result["lost"] = {"topics": before - found, "of": before, "share": ratio(before - found, before)}
    return result


def only_in(db: Database, dataset: Dataset, other: Dataset, topics: str, listed: int) -> Json:
    """One side of table 7: the topics that `dataset` covers and `other` does not."""
    only = f"FROM {dataset.id}.{topics} a ANTI JOIN {other.id}.{topics} b USING (topic)"
    found = one(db, f"SELECT count(*) {only}")
    examples = records(db, f"SELECT label {only} ORDER BY weight DESC, topic LIMIT ?", listed)
    of = one(db, f"SELECT count(*) FROM {dataset.id}.{topics}")
    return fraction(found, of) | {"examples": [row["label"] for row in examples]}


def top_matches(db: Database, dataset: Dataset, topics: str, cutoffs: Sequence[int]) -> Json:
    """Tables 8 and 9: how many of the most used anchors are topics."""
    covered = f"(SELECT topic AS anchor FROM {dataset.id}.{topics})"
    tops = {str(cutoff): f"(FROM {dataset.id}.ranked WHERE rank <= {cutoff:d})" for cutoff in cutoffs}
    tops["all"] = f"{dataset.id}.anchors"
    return {name: _found_in(db, anchors, covered, "anchor") for name, anchors in tops.items()}


def _found_in(db: Database, these: str, those: str, key: str) -> Json:
    of = one(db, f"SELECT count(*) FROM {these}")
    if these == those:
        return fraction(of, of)
    return fraction(one(db, f"SELECT count(*) FROM {these} a SEMI JOIN {those} b USING ({key})"), of)


def _count_and_weight(db: Database, table: str) -> tuple[int, float]:
    """Sums in decimals, since a sum of floats depends on the order in which threads finish."""
    [(count, weight)] = db.execute(f"SELECT count(*), sum(weight::DECIMAL(38, 12)) FROM {table}").fetchall()
    return count, float(weight or 0)
