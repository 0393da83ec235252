"""Topics from lists, tables, Google Trends exports, Wikimedia dumps and query logs."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from archiver.analysis.database import Database, one
from archiver.analysis.extras import require
from archiver.analysis.topics.sources.files import find_files
from archiver.analysis.topics.sources.options import KEYS, SourceOptions, split_spec
from archiver.analysis.topics.sources.reading import read_file
from archiver.analysis.topics.sources.tally import Reading, TopicTally
from archiver.errors import ArchiverError

__all__ = ["SourceInfo", "SourceOptions", "load_topics"]

REPEATS_IN_A_LOG = 0.1  # the share of lines that repeat another; a list has a few by accident


@dataclass(frozen=True)
class SourceInfo:
    format: str
    rows: int  # that passed the filters, before summing and the threshold
    topics: int
    weighted: bool


def load_topics(db: Database, table: str, spec: str, options: SourceOptions) -> SourceInfo:
    """Create `table`(topic, label, weight) from a file, folder or glob. Call `define_normalise` first."""
    name, options = split_spec(spec, options)
    with closing(TopicTally(db)) as tally:
        readings = {path: found for path in find_files(name) if (found := _read(tally, path, options))}
        if not tally.rows:
            raise ArchiverError(f"{spec} has no topics{_filters_of(options)}")
        tally.merge()
        format, weighted = _kind(tally, readings, options)
        if format == "table" and weighted:
            tally.drop_total()
        has_threshold = "min_views" in options.own or all(found.has_views for found in readings.values())
        if "min_views" in options.own and not weighted:
            raise ArchiverError(f"{spec}: min_views= needs a popularity, which this {format} does not have")
        least = options.min_views if has_threshold else 0
        weight = "sum(views)" if weighted else "1"
        [(topics,)] = db.execute(f"""
            CREATE OR REPLACE TABLE {table} AS
            SELECT topic, min((-views, label))[2] AS label, {weight}::DOUBLE AS weight
            FROM (
                SELECT normalise(label) AS topic, label, sum(weight) AS views
                FROM topic_tally GROUP BY label HAVING views >= {least:d}
            ) GROUP BY topic
        """).fetchall()
        # As a filter above, this would normalise every label twice.
        topics -= one(db, f"DELETE FROM {table} WHERE topic = ''")
    if not topics:
        popular = f"a popularity of {least:,} or more and " if least else ""
        raise ArchiverError(f"{spec} has no topics with {popular}more than stop words and short terms")
    return SourceInfo(format, tally.rows, topics, weighted)


def _read(tally: TopicTally, path: Path, options: SourceOptions) -> Reading | None:
    try:
        return read_file(tally, path, options)
    except (ValueError, require("duckdb").InvalidInputException) as error:
        cause = " ".join(str(error).removeprefix("Invalid Input Error: ").split())
        raise ArchiverError(f"{path}: {cause}") from error


def _kind(tally: TopicTally, readings: dict[Path, Reading], options: SourceOptions) -> tuple[str, bool]:
    """The name of the source's format, and whether it has a popularity."""
    format = ", ".join(sorted({found.format for found in readings.values()}))
    if options.popularity == "none":
        return format, False
    if options.popularity == "repeats":
        return "query log", True
    examples = {found.weighted: path for path, found in readings.items()}
    if True in examples and len(examples) > 1:
        raise ArchiverError(
            f"{examples[True]} has a popularity and {examples.get(False) or examples[None]} has none: "
            "make them two sources, or add ?popularity=none"
        )
    if set(examples) != {None}:
        return format, True in examples
    distinct = one(tally.db, "SELECT count(*) FROM topic_tally")
    is_log = tally.rows - distinct >= max(2, REPEATS_IN_A_LOG * tally.rows)
    return "query log" if is_log else format, is_log


def _filters_of(options: SourceOptions) -> str:
    keys = [key for key in KEYS if key not in ("min_views", "column", "popularity")]
    given = [f"{key}={value}" for key in keys if (value := getattr(options, key))]
    return f" for {' and '.join(given)}" if given else ""
