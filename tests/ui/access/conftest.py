import pytest

from archiver.collection.layout import Collection
from support.app import App, until
from support.searching import add, page

LETTER = page("Brief van mevrouw Jansen over de sluis", "Brief")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Two collections. Of town's harvests, a reader sees the first."""
    folder = tmp_path_factory.mktemp("access") / "archive"
    town, region = (Collection.create(folder / name) for name in ("town", "region"))
    first = {
        "http://a.nl/": page("de oude sluis <script>alert(1)</script>", "Oud", {"http://weg.nl/": "verslag"}),
        "http://a.nl/nieuws/": page("alle berichten", "Nieuws"),
        "http://a.nl/nieuws/brief": LETTER,
        "http://a.nl/print?id=1": LETTER,
        "http://a.nl/a*b": page("sterretje"),
        **{f"http://b.nl/{n}": page(f"molen nummer {n}") for n in range(30)},
    }
    add(town, "2008-04-01", first, crawl="first")
    second = {"http://a.nl/": page("de geheime sluis", "Nieuw", {"/nieuws/": "verklapt"})}
    add(town, "2012-04-01", second | {"http://c.nl/": page("nog een sluis", "Elders")}, crawl="second")
    elsewhere = {"http://a.nl/nieuws/brief": LETTER, "http://d.nl/kopie": LETTER}
    add(region, "2010-04-01", elsewhere | {f"http://d.nl/{n}": page(f"molen {n}") for n in range(15)})
    with App(folder) as app:
        app.ids = dict(until(lambda: app.sql("SELECT path, id FROM sites_knowncollection")))
        app.curator = app.visitor("curator")
        until(lambda: "being made searchable" not in app.curator.get("/search/").text)
        yield app
