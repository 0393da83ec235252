import json

import pytest

from archiver.collection.layout import Collection
from support.app import App, until

SCHEDULE = """
[jobs.weekly]
cron = "0 3 29 2 *"
timezone = "UTC"
spider = "seeds_deep"
nodes = ["http://127.0.0.1:1"]
arguments = {{ seeds = "seeds.csv", collection = "{}" }}
"""


def past_crawl(root, name, spider, seeds):
    folder = Collection.create(root).crawl_dir(name)
    folder.mkdir()
    state = {"format_version": 1, "seed_rules": 3, "started": f"{name}-01-01T00:00:00Z", "finished": True}
    (folder / "crawl.json").write_text(json.dumps(state | {"job": {"spider": spider, "store": "sqlite"}}))
    (folder / "seeds.csv").write_text(seeds)


@pytest.mark.slow
def test_a_new_curator_gets_from_the_first_screen_to_a_site(tmp_path):
    with App(tmp_path / "archive") as app:
        form = app.visitor("curator").get("/").follow("Add sites")
        page = form.submit("Preview", new_collection="../Lokaal nieuws", urls="krant.example")
        assert "Visit the live site" in page.submit("Add 1 site").text
        Collection.open(app.folder / "collections" / "lokaal-nieuws")

        collections = page.visitor.get("/collections/")
        assert (
            "already a collection" in collections.follow("New").submit("Make", name="../lokaal NIEUWS").text
        )
        assert "krant.example" in collections.follow("Rename").submit("Rename", name="Kranten").text
        collections.follow("New").submit("Make", name="Lokaal nieuws")
        assert app.sql("SELECT name, path FROM sites_knowncollection ORDER BY id") == [
            ("Kranten", "collections/lokaal-nieuws"),
            ("Lokaal nieuws", "collections/lokaal-nieuws-2"),
        ]


@pytest.mark.slow
def test_existing_collections_open_with_their_sites_and_start_no_harvest(tmp_path):
    folder, outside = tmp_path / "archive", tmp_path / "disk" / "selective"
    past_crawl(outside, "2020", "seeds_deep", "url,scope\nold.example,page\nboth.example,page\n")
    past_crawl(
        outside, "2021", "seeds_deep", "url,scope,frequency,embargo\nboth.example,host,weekly,2099-01-01\n"
    )
    past_crawl(folder / "collections" / "broad", "2020", "nl_broad", "national.example\n")
    (folder / "schedule.toml").write_text(SCHEDULE.format(outside))
    sites = "SELECT url, scope, frequency, embargo_until FROM sites_site ORDER BY url"
    with App(folder) as app:
        curator = app.visitor("curator")
        assert until(lambda: app.sql(sites)) == [
            ("https://both.example/", "host", "", "2099-01-01"),
            ("https://old.example/", "page", "", None),
        ]
        assert "own schedule (weekly)" in curator.get("/sites/").follow("both.example").follow("Edit").text
        curator.get("/sites/").submit("Remove", all="1").submit("Remove")

        outside.rename(away := tmp_path / "away")
        until(lambda: "Its folder is gone" in curator.get("/collections/").text)
        (away / "collection.json").write_text("{")
        away.rename(outside)
        until(lambda: "is damaged" in curator.get("/sites/").text)
        (outside / "collection.json").write_text('{"format_version": 2}')
        until(lambda: "cannot be opened" not in curator.get("/sites/").text)
        assert app.sql(sites) == []
        assert app.sql("SELECT name FROM sites_knowncollection ORDER BY name") == [("broad",), ("selective",)]

        administrator = app.visitor("administrator")
        outside.rename(away)
        until(lambda: "Remove from the list" in administrator.get("/collections/").text)
        question = administrator.get("/collections/").follow("Remove from the list")
        away.rename(outside)
        assert "stays in the list" in question.submit("Remove").text
        outside.rename(away)
        assert "is removed from the list" in question.submit("Remove").text
        assert app.sql("SELECT name FROM sites_knowncollection") == [("broad",)]
