import pytest

from archiver.collection.layout import Collection
from support.app import until


@pytest.fixture(scope="session")
def register():
    """Adds a site to the collection `web`, and gives its id."""

    def add(app, url, **fields):
        Collection.create(app.folder / "web")
        query = "SELECT id FROM sites_knowncollection WHERE path = 'web'"
        empty = dict.fromkeys(("name", "category", "notes", "scope", "exclude", "robots", "frequency"), "")
        row = {
            **empty,
            "permission": "",
            "render": "never",
            "metadata": "{}",
            "bare": 0,
            "reading_room_only": 0,
        }
        row |= {"collection_id": until(lambda: app.sql(query))[0][0], "url": url, **fields}
        marks = ", ".join("?" * len(row))
        return app.sql(
            f"INSERT INTO sites_site ({', '.join(row)}) VALUES ({marks}) RETURNING id", *row.values()
        )[0][0]

    return add
