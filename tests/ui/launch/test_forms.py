"""What the forms refuse. No crawl starts here."""

import pytest

from support.launch import harvesting, scrapyd_pid
from support.web import Site


@pytest.fixture(scope="module")
def app(tmp_path_factory, register):
    folder = tmp_path_factory.mktemp("forms") / "folder"
    with Site() as web, harvesting(folder, web, ARCHIVER_CONTACT=None) as app:
        for number in range(21):
            register(app, f"http://site{number}.nl/")
        yield app
        assert not app.sql("SELECT 1 FROM harvests_harvest") and not list(folder.glob("var/launches/*"))
        assert not scrapyd_pid(folder) and not (folder / "schedule.toml").exists()


@pytest.fixture(scope="module")
def curator(app):
    return app.visitor("curator")


def test_a_harvest_needs_a_contact(curator):
    page = curator.get("/harvests/new/").submit("Harvest the collection")
    assert "Harvest 21 sites" in page.text
    assert page.submit("Start the harvest").text.count("Site owners must be able to reach you") == 1


def test_a_trial_is_of_a_few_sites(curator):
    page = curator.get("/harvests/new/sites/?all=1&trial=1").submit("Start the trial")
    assert "at most 20 sites" in page.text


@pytest.mark.parametrize("query", ["", "?site=x", "?site=999", "?all=1&collection=999"])
def test_an_empty_selection_starts_nothing(curator, query):
    assert "There is nothing to harvest" in curator.get(f"/harvests/new/sites/{query}").text


@pytest.mark.parametrize(
    ("form", "values", "error"),
    [
        ("national", {}, "Paste some addresses"),
        ("national", {"addresses": "a.nl", "tlds": "http://nl/"}, "Write only the endings"),
        ("national", {"addresses": "a.nl\nb.nl\nftp://c.nl/"}, "Line 3, ftp://c.nl/"),
        ("national", {"addresses": "/etc/hosts"}, "The list holds no seeds"),
        ("national", {"addresses": "a.nl", "content": "x.Y"}, "Select a valid choice"),
        ("topic", {"addresses": "a.nl", "keywords": "de, het"}, "Give words that set the topic apart"),
        ("topic", {"addresses": "a.nl", "keywords": "schaatsen"}, "must be able to reach you"),
    ],
)
def test_a_mistake_is_named_and_the_input_kept(app, curator, form, values, error):
    page = curator.get(f"/harvests/new/{form}/").submit("Start the harvest", **values)
    assert error in page.text and str(app.folder) not in page.text
    assert page.tree.get_element_by_id("id_addresses").text.strip() == values.get("addresses", "")
