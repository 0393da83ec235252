"""Rows for harvests that a test only has the WARCs of, or nothing at all."""

from datetime import UTC, datetime


def now():
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"


def insert(app, table, **values):
    """Each other column that needs a value gets an empty one."""
    columns = app.sql(f"SELECT name, type FROM pragma_table_info('{table}') WHERE \"notnull\" AND NOT pk")
    row = {name: "" if kind.lower().startswith(("text", "varchar")) else 0 for name, kind in columns} | values
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING id"
    return app.sql(statement, *row.values())[0][0]


def harvest_row(app, collection, crawl, **values):
    usual = {"kind": "sites", "state": "finished", "started": now(), "urls": 1}
    return insert(app, "harvests_harvest", collection_id=collection, crawl=crawl, **usual | values)


def approve(app, harvest):
    insert(app, "harvests_seedresult", harvest_id=harvest, failures="[]", decision="approved")
