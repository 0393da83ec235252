"""How much of the web a crawl fetched, and how much it saw."""

from typing import Any

from archiver.analysis.census.tables import counts
from archiver.analysis.database import Database, one, records, shown
from archiver.analysis.graphs.sources.reader import NOT_BETWEEN_PAGES
from archiver.collection.access import Access
from archiver.web.link import SITEMAPS

ADDRESS = "(address)"  # stands for the TLD of a host that has none

_ARCS = """
CREATE TABLE arcs AS SELECT DISTINCT source_url AS source, target_url AS target FROM links
WHERE NOT list_contains($1, kind) AND NOT ends_with(source_url, '/robots.txt')
"""
# A page may have only embeds, or no links at all. A style sheet has embeds too, and is no page.
_NODES = """
CREATE TABLE nodes AS
SELECT source AS url FROM arcs UNION SELECT target FROM arcs UNION (
    SELECT url FROM log WHERE is_page
    UNION SELECT source_url FROM links
        WHERE NOT list_contains($1, kind) AND NOT ends_with(source_url, '/robots.txt')
    EXCEPT SELECT target_url FROM links WHERE kind = 'stylesheet')
"""
_LEVELS = """
CREATE TABLE hosts AS
    SELECT host, registered_domain(host) AS pld FROM (SELECT DISTINCT url_host(url) AS host FROM nodes);
CREATE TABLE host_arcs AS
    SELECT DISTINCT url_host(source) AS a, url_host(target) AS b FROM arcs WHERE a <> b;
"""
_PLD_EDGES = """
SELECT count(*) FROM (
    SELECT DISTINCT s.pld, t.pld FROM host_arcs JOIN hosts s ON s.host = a JOIN hosts t ON t.host = b
    WHERE s.pld <> t.pld)
"""


def describe_coverage(db: Database, access: Access) -> dict[str, Any]:
    """The graphs are those of `archiver graph`, without what is taken down."""
    db.execute(f"{_ARCS} AND {shown(db, access, 'source_url', 'target_url')}", [list(NOT_BETWEEN_PAGES)])
    db.execute(_NODES, [list(SITEMAPS)])
    db.execute(f"DELETE FROM nodes WHERE NOT {shown(db, access, 'url')}")
    db.execute(_LEVELS)
    [crawled] = records(
        db,
        """
        SELECT coalesce(sum(pages), 0) AS pages, count(*) AS hosts,
            count(DISTINCT registered_domain(host)) AS plds, count(DISTINCT host_tld(host)) AS tlds
        FROM (SELECT host, count(DISTINCT url) AS pages FROM log WHERE is_page GROUP BY host)
        """,
    )
    queries = {
        "page": ("SELECT count(*) FROM nodes", "SELECT count(*) FROM arcs"),
        "host": ("SELECT count(*) FROM hosts", "SELECT count(*) FROM host_arcs"),
        "pld": ("SELECT count(DISTINCT pld) FROM hosts", _PLD_EDGES),
    }
    graphs = {level: {"nodes": one(db, n), "edges": one(db, e)} for level, (n, e) in queries.items()}
    db.execute("DROP TABLE arcs; DROP TABLE nodes; DROP TABLE hosts; DROP TABLE host_arcs")
    return {"crawled": crawled, "graphs": graphs}


def pages_by_tld(db: Database) -> dict[str, int]:
    return counts(
        db,
        f"""SELECT coalesce(host_tld(host), '{ADDRESS}') AS tld, count(*)
        FROM (SELECT DISTINCT host, url FROM log WHERE is_page) GROUP BY tld""",
    )


def shares_of(pages: dict[str, int]) -> dict[str, float]:
    total = sum(pages.values())
    return {tld: number / total for tld, number in pages.items()}


def tld_table(pages: dict[str, int], others: dict[str, dict[str, float]]) -> list[dict[str, Any]]:
    """A row for each TLD that any side has: first the crawl's by size, then the others'."""
    shares = shares_of(pages)
    tlds = set(pages).union(*others.values())
    in_order = sorted(
        tlds, key=lambda tld: (-pages.get(tld, 0), [-table.get(tld, 0) for table in others.values()], tld)
    )
    return [
        {
            "tld": tld,
            "pages": pages.get(tld, 0),
            "share": shares.get(tld, 0.0),
            "compared": {name: table.get(tld) for name, table in others.items()},
        }
        for tld in in_order
    ]
