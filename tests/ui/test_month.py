"""A curator's month, in Chromium and against real crawls. axe-core inspects every screen on the way."""

import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from archiver.demo.server import serving
from archiver.demo.sites import all_sites
from support.app import PASSWORD
from support.browser import chromium
from support.launch import harvesting
from support.screens import Person
from support.sites import prose
from support.web import Script, Site, links, response

MUSEUM, CLUB = "www.museum-verzinseldam.nl", "www.ijsclub-verzinseldam.nl"
THEATRE, BAKERY = "theater-verzinseldam.nl", "bakkerij-verzinseldam.nl"
SPREADSHEET = f"""Website;Naam;Categorie;Max pagina's;Contactpersoon
http://{MUSEUM}/;Museum Verzinseldam;Heritage;;Ada
http://{CLUB}/;IJsclub Verzinseldam;Sport;;
http://{THEATRE}/;Theater De Kade;Culture;;
http://{BAKERY}/;Bakkerij De Korenaar;Business;3;
nog uitzoeken;;;;
http://{CLUB}/;IJsclub Verzinseldam;Sport;;
"""
SEATS = [f"/seats/{number}" for number in range(600)]  # ten minutes' worth, unless they are excluded
BREADS = [f"/{name}" for name in ("rye", "spelt", "wheat", "barley", "oat")]
ROUTES = {
    f"{THEATRE}/": "<title>De Kade</title><h1>Tonight: the glassblower</h1>" + links(*SEATS),
    **{THEATRE + seat: Script(1, response(prose(seat))) for seat in SEATS},
    f"{BAKERY}/": "<title>De Korenaar</title><h1>Fresh sourdough</h1>" + links(*BREADS),
    **{BAKERY + bread: f"<title>{bread[1:]}</title>{prose(bread)}" for bread in BREADS},
}


@pytest.mark.slow
@pytest.mark.chromium
def test_a_curators_month(tmp_path):
    with serving(all_sites()) as port, Site(ROUTES) as web, chromium() as browser:
        hosts = [f"{host}:80=127.0.0.1:{web.port}" for host in (THEATRE, BAKERY)]
        connect_to = ",".join([*hosts, f"*=127.0.0.1:{port}"])
        with harvesting(tmp_path / "archive", web, ARCHIVER_CONNECT_TO=connect_to) as app:
            curator, reader = Person(browser, app.origin), Person(browser, app.origin)
            first_start(curator, app)
            upload(curator, tmp_path)
            trial(curator)
            harvest_through_a_restart(curator, app, web)
            reader.log_in(app.add_user("reader"))
            assert not finds(reader, "sourdough")
            review(curator)
            second_harvest(curator)
            search_into_replay(reader)
            embargo(curator, reader)
            takedown(curator, reader)
            download(curator)
            dutch = Person(browser, app.origin, locale="nl").log_in("ada")
            tour(dutch)
            people = (curator, reader, dutch)
            assert [trouble for person in people for trouble in person.trouble] == []
            assert [fault for person in people for fault in person.faults] == []


def first_start(curator, app):
    curator.page.goto(re.search(r"http\S+/welcome/\S+", app.output)[0])
    for name, value in {
        "username": "ada",
        "name": "Webarchief Verzinseldam",
        "new_password1": PASSWORD,
    }.items():
        curator.page.fill(f"[name={name}]", value)
    curator.page.fill("[name=contact]", "https://library.example/crawler")
    curator.page.fill("[name=new_password2]", "another password")
    curator.page.keyboard.press("Enter")
    expect(curator.page.locator("[name=new_password2][aria-invalid]")).to_be_focused()
    curator.inspect("welcome")
    for name in ("new_password1", "new_password2"):
        curator.page.fill(f"[name={name}]", PASSWORD)
    curator.page.keyboard.press("Enter")
    curator.sees("Add sites")
    for name in ("Harvests", "Review", "Search", "Takedowns", "Downloads", "Sites"):
        curator.go(name)
        expect(curator.page.locator(".top [aria-current]")).to_have_text(name)
        curator.inspect(f"empty-{name.lower()}")


def upload(curator, folder):
    (path := folder / "selectie.csv").write_text(SPREADSHEET, "cp1252")
    curator.press("Add sites")
    curator.page.fill("[name=new_collection]", "Verzinseldam")
    curator.page.set_input_files("[type=file]", path)
    curator.press("Preview")
    curator.sees("nog uitzoeken")
    curator.inspect("preview")
    curator.press("Add 4 sites")
    curator.sees("Theater De Kade")


def trial(curator):
    open_site(curator, "IJsclub")
    curator.press("Run a trial")
    curator.press("Start the trial")
    curator.sees("Review the results")
    curator.inspect("trial")
    curator.press("Throw away")
    curator.inspect("discard")
    curator.press("Throw away")


def harvest_through_a_restart(curator, app, web):
    def seats():
        return [key for key in web.asked if "/seats/" in key]

    curator.go("Sites")
    curator.page.get_by_label("Select all").check()
    curator.page.locator("#selection").get_by_role("button", name="Harvest").click()
    curator.press("Start the harvest")
    curator.waits_until(lambda: len(seats()) > 2)
    curator.sees("Pause")
    curator.inspect("running")

    assert curator.trouble == []
    app.process.kill()
    app.process.wait()
    expect(curator.page.locator("#trouble")).to_contain_text("The app does not answer")
    before = len(seats())
    curator.waits_until(lambda: len(seats()) > before + 1)
    app.start()
    expect(curator.page.locator("#trouble")).to_be_empty()
    curator.trouble[:] = [trouble for trouble in curator.trouble if not re.search("net::|htmx", trouble)]

    curator.press("Queue")
    curator.sees("/seats/")
    curator.inspect("queue")
    curator.page.get_by_role("row").filter(has_text="/seats/").get_by_role("link", name="Exclude").click()
    curator.sees("In the queue")
    curator.inspect("exclude")
    curator.press("Exclude this pattern")
    curator.sees("Review the results")
    assert len(seats()) == len(set(seats())) < len(SEATS)


def review(curator):
    curator.go("Review")
    expect(curator.page.locator("main li h2").first).to_have_text("Bakkerij De Korenaar")
    curator.inspect("inbox")
    curator.press("Bakkerij De Korenaar")
    curator.sees("A quota kept out 3 URLs.")
    curator.inspect("failed-result")
    curator.press("Raise the limit")
    curator.sees("Every page that was found is held")
    curator.page.fill("[name=note]", "Whole, now that the limit is raised.")
    curator.press("Approve")
    curator.go("Review")
    curator.press("Approve all 2")
    curator.press("IJsclub Verzinseldam")  # its calendar never ends
    curator.page.fill("[name=note]", "We first ask the club how far its calendar goes.")
    curator.press("Reject")
    curator.go("Review")
    curator.sees("Nothing waits for review")


def second_harvest(curator):
    open_site(curator, "Museum")
    curator.press("Harvest now")
    curator.press("Start the harvest")
    curator.press("Review the results")
    curator.press("Museum Verzinseldam")
    for title in ("This harvest", "The previous harvest"):
        curator.page.get_by_title(title).scroll_into_view_if_needed()
    curator.waits_until(lambda: len(curator.replayed("Museum")) == 2)
    curator.inspect("result")
    curator.press("Approve")
    open_site(curator, "Museum")
    expect(curator.page.locator("main img[src*=screenshot]")).to_have_count(2)
    curator.inspect("site")


def search_into_replay(reader):
    reader.waits_until(lambda: finds(reader, "sourdough"))
    reader.inspect("found")
    reader.press("De Korenaar")
    reader.waits_until(lambda: reader.replayed("Fresh sourdough"))
    reader.inspect("replay")


def embargo(curator, reader):
    address = reader.page.url
    open_site(curator, "Bakkerij")
    curator.press("Edit")
    curator.page.fill("[name=embargo_until]", "2099-01-01")
    curator.press("Save")
    assert not finds(reader, "sourdough")
    assert finds(curator, "sourdough")
    is_refused(reader, address)


def takedown(curator, reader):
    assert finds(reader, "glassblower")
    reader.press("De Kade")
    address = reader.page.url
    assert finds(curator, "glassblower")
    curator.press("Take down")
    curator.page.fill("[name=reason]", "The glassblower asked for it.")
    curator.press("Show what it hides")
    curator.inspect("take-down")
    curator.press("Take down now")
    assert not finds(reader, "glassblower")
    is_refused(reader, address)


def download(curator):
    curator.go("Downloads")
    curator.press("Download a collection")
    curator.press("Make the download")
    with curator.page.expect_download() as saved:
        curator.press("Save the file")
    with zipfile.ZipFile(saved.value.path()) as wacz:
        pages = wacz.read("pages/pages.jsonl").decode()
    assert f"http://{MUSEUM}/" in pages
    assert f'"http://{THEATRE}/"' not in pages


def tour(person):
    """Follows the links to every kind of page, which is a path and the names in its query."""
    waiting, seen = ["/", "/nowhere/"], set()
    while waiting:
        url = urlsplit(address := waiting.pop(0))
        names = sorted(
            parse_qs(url.query).keys() - {"collection", "harvest", "page", "sort", "still", "next"}
        )
        kind = "-".join(
            ["nl", *re.findall("[a-z]+", url.path), *["one"] * bool(re.search(r"\d", url.path)), *names]
        )
        if kind in seen:
            continue
        seen.add(kind)
        answer = person.context.request.get(address)
        assert answer.ok or address == "/nowhere/", address
        if (
            "Content-Disposition".lower() in answer.headers
            or "text/html" not in answer.headers["content-type"]
        ):
            continue
        person.page.goto(address)
        person.inspect(kind)
        found = person.page.evaluate("[...document.links].map(link => link.href)")
        waiting += [link for link in found if link.startswith(person.origin + "/")]
    person.trouble[:] = [trouble for trouble in person.trouble if "/nowhere/" not in trouble]
    assert {"nl-sites-edit-one", "nl-settings-audit", "nl-harvests-new-topic", "nl-review-one"} <= seen


def open_site(curator, name):
    curator.go("Sites")
    curator.press(name)


def finds(person, word):
    person.go("Search")
    person.page.fill("[name=q]", word)
    person.press("Search")
    return person.page.locator("mark").count()


def is_refused(reader, address):
    before = len(reader.trouble)
    reader.page.goto(address)
    reader.sees("This page is not available")
    reader.inspect("not-available")
    assert all("404" in trouble for trouble in reader.trouble[before:])
    del reader.trouble[before:]
