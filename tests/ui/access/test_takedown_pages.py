"""Takedowns in the app, which are those of the collection's own list."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from archiver.collection.layout import Collection
from archiver.collection.takedown_edits import take_down

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def listed(app):
    yield app.folder / "town" / "takedown.txt"
    for path in app.folder.glob("*/takedown.txt"):
        path.unlink()


def preview(app, url, extent="page", visitor=None, reason="Klacht 12"):
    form = (visitor or app.curator).get("/takedowns/new/", params={"collection": app.ids["town"]})
    return form.submit("Show what it hides", url=url, extent=extent, reason=reason)


def found(app, query):
    return app.curator.get("/search/", params={"q": query}).tree.xpath("//p[@class='address']/text()")


def test_a_page_goes_at_once_with_its_copies_and_comes_back(app, listed):
    shown = preview(app, "a.nl/nieuws/brief")
    assert "http://a.nl/nieuws/brief" in shown.text
    assert not listed.exists()
    done = shown.submit("Take down now")
    assert len(found(app, "Jansen")) == 3
    assert sorted(done.tree.xpath("//input[@name='offer']/@value")) == sorted(
        [
            f"{app.ids['town']} http://a.nl/print?id=1",
            f"{app.ids['region']} https://a.nl/nieuws/brief",
            f"{app.ids['region']} http://d.nl/kopie",
        ]
    )
    assert "No exact copy" in done.submit("Tick all").submit("Take down the ticked ones").text
    assert found(app, "Jansen") == found(app, "http://d.nl/kopie") == []

    entries = app.curator.get("/takedowns/")
    assert entries.text.count("Klacht 12 curator,") == 4
    entries.follow("d.nl/kopie").follow("Show again").submit("Show again", reason="Ingetrokken")
    assert found(app, "Jansen") == ["http://d.nl/kopie"]
    [(details,)] = app.sql("SELECT details FROM accounts_auditentry WHERE action = 'Undid a takedown'")
    assert "Ingetrokken" in details


@pytest.mark.parametrize(
    ("url", "extent", "hidden"),
    [
        ("http://a.nl/", "page", ["/"]),
        ("http://a.nl/nieuws/", "page", ["/nieuws/"]),
        ("http://a.nl/a*b", "page", ["/a*b"]),
        ("{app}/view/?collection=1&url=http%3A//a.nl/print%3Fid%3D1", "page", ["/print?id=1"]),
        ("http://a.nl/nieuws/brief", "folder", ["/nieuws/", "/nieuws/brief"]),
        ("https://web.archive.org/web/2008/http://a.nl/nieuws/", "folder", ["/nieuws/", "/nieuws/brief"]),
        ("a.nl/x", "site", ["/", "/a*b", "/nieuws/", "/nieuws/brief", "/print?id=1"]),
        ("www.a.nl", "domain", ["/", "/a*b", "/nieuws/", "/nieuws/brief", "/print?id=1"]),
    ],
)
def test_the_preview_is_what_gets_hidden(app, url, extent, hidden):
    shown = preview(app, url.format(app=app.origin), extent)
    for each in (shown, shown.submit("Take down now")):
        assert each.tree.xpath("//ul[@class='addresses']/li/text()") == [f"http://a.nl{p}" for p in hidden]


def test_what_was_changed_after_the_preview_is_previewed_again(app, listed):
    again = preview(app, "http://a.nl/nieuws/brief").submit("Take down now", extent="site")
    assert "This will be hidden" in again.text
    assert not listed.exists()


@pytest.mark.parametrize("url", ["geen adres", "/etc/passwd", "file:///etc/passwd", "http://[", "^.*$"])
def test_what_is_no_address_is_refused_beside_its_field(app, url):
    refused = preview(app, url)
    assert "Give one web address" in refused.text
    assert "Klacht 12" in refused.text


def test_entries_written_by_hand_are_listed_and_kept(app, listed):
    listed.write_text("# Lijst\nb.nl  # vonnis van 3 mei\nc.nl\n")
    entries = app.curator.get("/takedowns/")
    assert "vonnis van 3 mei Added outside the app" in entries.text
    entries.follow("c.nl").follow("Show again").submit("Show again", reason="Vergissing")
    assert listed.read_text() == "# Lijst\nb.nl  # vonnis van 3 mei\n"


def test_undoing_says_when_another_entry_still_hides_the_page(app, listed):
    listed.write_text("a.nl\nhttp://a.nl/nieuws/brief\n")
    form = app.curator.get("/takedowns/").follow("nieuws/brief").follow("Show again")
    (app.folder / "region/takedown.txt").write_text("a.nl/nieuws/\n")
    assert (
        "still hides it: a.nl, a.nl/nieuws/ (region)" in form.submit("Show again", reason="Vergissing").text
    )


def test_a_list_that_cannot_be_read_hides_its_collection_and_says_so(app, listed):
    assert "http://c.nl/" in found(app, "sluis")
    listed.write_text("a.nl/x\n/nieuws/\n")
    for _ in range(2):
        assert sorted(found(app, "sluis")) == ["http://a.nl/nieuws/brief", "http://d.nl/kopie"]
    assert "list of town cannot be read" in app.curator.get("/takedowns/").text


def test_curators_and_the_command_at_once_lose_nothing(app, listed):
    listed.write_text("".join(f"http://b.nl/old{n}\n" for n in range(8)))

    def work(n):
        visitor = app.visitor("curator", f"curator{n}")
        preview(app, f"http://b.nl/{n}", visitor=visitor).submit("Take down now")
        take_down(Collection.open(listed.parent), [f"http://b.nl/1{n}"])
        address = {"collection": app.ids["town"], "entry": f"http://b.nl/old{n}"}
        visitor.get("/takedowns/undo/", params=address).submit("Show again", reason="Verlopen")

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(8)))
    assert sorted(listed.read_text().split()) == sorted(
        f"http://b.nl/{n}" for n in (*range(8), *range(10, 18))
    )
