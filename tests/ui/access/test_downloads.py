"""Downloads, from the button to the file."""

from io import BytesIO
from zipfile import ZipFile

import bagit
import pytest

from support.app import until
from support.rows import harvest_row, insert

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_downloads(app):
    app.sql("DELETE FROM access_download")


def ended(app):
    def page():
        shown = app.curator.get("/downloads/")
        return None if shown.tree.xpath("//tr[@hx-get]") else shown

    return until(page)


def order(app, kind="wacz", **part):
    app.curator.get("/downloads/new/", params=part).submit("Make the download", format=kind)
    return ended(app)


def pages_in(downloads):
    with ZipFile(BytesIO(downloads.follow("Save the file").response.content)) as package:
        return package.read("pages/pages.jsonl").decode() + "".join(
            package.read(name).decode() for name in package.namelist() if name.endswith("extraPages.jsonl")
        )


def test_a_wacz_from_before_a_takedown_is_not_handed_out(app):
    ready = order(app, collection=app.ids["region"])
    assert "d.nl/kopie" in pages_in(ready)
    (app.folder / "region" / "takedown.txt").write_text("d.nl/kopie\n")
    refused = ready.follow("Save the file")
    assert "Withdrawn" in refused.text
    refused.submit("Make again")
    pages = pages_in(ended(app))
    assert ("d.nl/kopie" in pages, "d.nl/1" in pages) == (False, True)


def test_a_bag_is_valid_and_can_be_fetched_in_parts(app, tmp_path):
    saved = order(app, "bag", collection=app.ids["town"]).follow("Save the file").response
    assert saved.headers["Content-Disposition"] == 'attachment; filename="town.zip"'
    ZipFile(BytesIO(saved.content)).extractall(tmp_path)
    bagit.Bag(str(tmp_path / "town")).validate()
    rest = app.curator.get(saved.url, headers={"Range": "bytes=100-"}).response
    assert (rest.status_code, rest.content) == (206, saved.content[100:])
    assert app.visitor("reader").get(saved.url).status == 403


def test_a_harvest_or_a_site_alone(app):
    pages = pages_in(order(app, harvest=harvest_row(app, app.ids["town"], "second")))
    assert ("c.nl" in pages, "b.nl" in pages) == (True, False)
    site = insert(app, "sites_site", collection_id=app.ids["town"], url="http://c.nl/", metadata="{}")
    assert f"/downloads/new/?site={site}" in app.curator.get(f"/sites/{site}/").response.text
    pages = pages_in(order(app, site=site))
    assert ("c.nl" in pages, "a.nl" in pages) == (True, False)


def test_a_failure_gives_its_reason(app):
    site = insert(app, "sites_site", collection_id=app.ids["town"], url="http://nooit.nl/", metadata="{}")
    assert "nothing was captured for the seed http://nooit.nl/" in order(app, site=site).text.lower()


def test_one_that_a_kill_cut_short_is_made_after_the_restart(app):
    order(app, collection=app.ids["town"])
    app.process.kill()
    app.process.wait()
    app.sql("UPDATE access_download SET state = 'making'")
    for path in app.folder.glob("var/downloads/*/town.wacz"):
        path.write_bytes(b"half")
    app.start()
    assert "b.nl" in pages_in(ended(app))


def test_removal_and_expiry_free_the_disk(app):
    order(app, collection=app.ids["town"])
    app.sql("UPDATE access_download SET made = '2020-01-01 00:00:00'")
    left = order(app, collection=app.ids["region"]).submit("Remove")
    assert ("Expired" in left.text, "Save the file" in left.text) == (True, False)
    until(lambda: not list(app.folder.glob("var/downloads/*")))
