"""The paper's pipeline: from link records to distinct (source host, target host, anchor text)."""

from dataclasses import dataclass, field

import pyarrow as pa

from archiver.analysis.captures.crawled import captures_behind, unlisted
from archiver.analysis.captures.period import ALWAYS
from archiver.analysis.captures.span import Span, mixed_years
from archiver.analysis.database import Database, cause, literal_paths, one, records, shown
from archiver.analysis.extras import require
from archiver.analysis.topics.plan import Plan
from archiver.collection.indexes.link_files import LinkFiles
from archiver.errors import ArchiverError
from archiver.terminal import counted


@dataclass
class Dataset:
    """Its tables are in the schema `id`, so that no name of the user's gets into SQL.

    links(source, target, text, anchor): the triples; `anchor` is `text` normalised, and may be ""
    crawled(host, in_year), sources(host), targets(host, links), anchors(anchor, uses)
    """

    name: str
    id: str
    files: LinkFiles
    span: Span  # its period, and when its links in that period were captured
    parent: "Dataset | None" = None
    stages: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def load_dataset(db: Database, dataset: Dataset, plan: Plan) -> None:
    duckdb = require("duckdb")
    db.execute(f"CREATE SCHEMA {dataset.id}")
    try:
        _reduce(db, dataset, plan)
        _find_crawled(db, dataset, plan)
    except duckdb.OutOfMemoryException:
        raise  # no fault of the files
    except (duckdb.Error, UnicodeDecodeError) as error:  # DuckDB's message may quote the damaged bytes
        raise ArchiverError(f"cannot read the dataset {dataset.name}: {cause(error)}") from error
    if plan.external == "domain":
        db.execute("""
            CREATE OR REPLACE TABLE domains AS SELECT host, registered_domain(host) AS domain
            FROM (SELECT source AS host FROM reduced WHERE stage = 3
                  UNION SELECT target FROM reduced WHERE stage = 3);
            CREATE TABLE by_domain AS
            SELECT reduced.* REPLACE (CASE WHEN s.domain = t.domain THEN 2 ELSE stage END AS stage)
            FROM reduced LEFT JOIN domains s ON s.host = source LEFT JOIN domains t ON t.host = target;
            DROP TABLE reduced; DROP TABLE domains; ALTER TABLE by_domain RENAME TO reduced""")
    [dataset.stages] = records(
        db,
        """SELECT coalesce(sum(n), 0) AS records,
                   coalesce(sum(n) FILTER (stage >= 1), 0) AS anchor_links,
                   coalesce(sum(n) FILTER (stage >= 2), 0) AS in_year,
                   coalesce(sum(n) FILTER (stage = 3), 0) AS external FROM reduced""",
    )
    db.execute(f"""
        CREATE TABLE {dataset.id}.links AS
        SELECT source, target, text, normalise(text) AS anchor FROM reduced WHERE stage = 3;
        DROP TABLE reduced""")
    summarise(db, dataset)
    if dataset.files.open_warcs:
        unsealed = counted(dataset.files.open_warcs, "open WARC")
        dataset.notes.append(f"{unsealed} left out: let the crawl end, or run `archiver repair`")
    if dataset.stages["anchor_links"] and not dataset.stages["in_year"]:
        dataset.notes.append(f"none of its links was crawled in {plan.year or 'this period'}")
    dataset.notes += filter(None, [mixed_years(dataset.span.document())])


def summarise(db: Database, dataset: Dataset) -> None:
    """The tables that follow from `links`."""
    schema = dataset.id
    db.execute(f"""
        CREATE TABLE {schema}.sources AS SELECT DISTINCT source AS host FROM {schema}.links;
        CREATE TABLE {schema}.targets AS
            SELECT target AS host, count(*) AS links FROM {schema}.links GROUP BY target;
        CREATE TABLE {schema}.anchors AS
            SELECT anchor, count(*) AS uses FROM {schema}.links WHERE anchor <> '' GROUP BY anchor""")


def scan(db: Database, files: LinkFiles) -> tuple[str, list[object]]:
    """A query for the link records in `files` that are not taken down, and its parameters."""
    if not files.records:
        texts = "'' AS source_url, '' AS target_url, '' AS anchor_text, '' AS kind"
        return f"SELECT {texts}, now() AS crawl_time LIMIT 0", []
    # Uniting schemas keeps each file's footer in memory, which is too much for a whole archive.
    query = f"""SELECT source_url::VARCHAR AS source_url, target_url::VARCHAR AS target_url,
                      anchor_text::VARCHAR AS anchor_text, kind::VARCHAR AS kind, crawl_time
               FROM read_parquet(?, hive_partitioning = false, union_by_name = {files.mixed})"""
    return f"{query} WHERE {shown(db, files.access, 'source_url', 'target_url')}", [
        literal_paths(files.records)
    ]


def _reduce(db: Database, dataset: Dataset, plan: Plan) -> None:
    """One pass. A record's `stage` is how many filters it passed: a link, in the period, to another host."""
    query, parameters = scan(db, dataset.files)
    period = dataset.span.period
    bounds = {">=": period.start, "<": period.end}
    tests = [f"epoch_us(moment) {sign} {bound:d}" for sign, bound in bounds.items() if bound is not None]
    in_year = f"coalesce({' AND '.join(tests) or 'true'}, false)"
    cast = "CAST" if tests else "TRY_CAST"  # without a period, another tool's odd times do no harm
    spelt = "{}" if plan.keep_www else "without_www({})"
    db.execute(
        f"""
        CREATE TABLE reduced AS
        WITH hosts AS (
            SELECT url_host(source_url) AS s, url_host(target_url) AS t, anchor_text, kind,
                   {cast}(crawl_time AS TIMESTAMPTZ) AS moment, {in_year} AS in_year FROM ({query})
        ), spelt AS (
            SELECT {spelt.format("s")} AS source, {spelt.format("t")} AS t, anchor_text, kind, moment, in_year
            FROM hosts
        ), staged AS (
            SELECT *, CASE WHEN kind IS DISTINCT FROM 'a' OR source IS NULL OR t IS NULL THEN 0
                           WHEN NOT in_year THEN 1 WHEN source = t THEN 2 ELSE 3 END::TINYINT AS stage
            FROM spelt
        )
        SELECT stage, in_year, source, CASE WHEN stage = 3 THEN t END AS target,
               CASE WHEN stage = 3 THEN coalesce(anchor_text, '') END AS text, count(*) AS n,
               min(moment) AS first, max(moment) AS last
        FROM staged GROUP BY ALL""",
        parameters,
    )
    dataset.span.add(
        pa.table(db.sql("SELECT unnest([min(first), max(last)]) FROM reduced WHERE stage >= 2"))[0]
    )


def _find_crawled(db: Database, dataset: Dataset, plan: Plan) -> None:
    """A host that gave nothing but its robots.txt was not crawled."""
    db.execute("CREATE TABLE seen AS SELECT DISTINCT source AS host, in_year FROM reduced")
    path, files, period = plan.links[dataset.name], dataset.files, dataset.span.period
    # A host that another harvest or year holds is no gap in the archive, so those count as crawled too.
    for part in {period, ALWAYS}:
        for batch in captures_behind(path, files.records, files.access, part, typed=False):
            db.register("batch", pa.table({"url": batch["url"]}))
            db.execute(f"""
                INSERT INTO seen SELECT DISTINCT {plan.host("url")}, {part == period} FROM batch
                WHERE NOT regexp_full_match(url, 'https?://[^/]*/robots[.]txt')""")
            db.unregister("batch")
    dataset.notes += filter(None, [unlisted(path, files.records)])
    if one(db, "SELECT count(*) FROM seen WHERE host IS NULL"):
        dataset.notes.append("records without an http(s) URL for their page were left out")
    db.execute(f"""
        CREATE TABLE {dataset.id}.crawled AS
        SELECT host, bool_or(in_year) AS in_year FROM seen WHERE host IS NOT NULL GROUP BY host;
        DROP TABLE seen""")
