"""Who sees what, at every address that gives a capture."""

import io
import os
import shutil
import signal
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from warcio import ArchiveIterator, WARCWriter

from support.app import App, until
from support.command import printed
from support.sites import image
from support.viewing import approve, enter, harvest_id, settled, view
from support.web import links, redirect, response

pytestmark = pytest.mark.slow

A, B, C = "http://a.nl/", "http://b.nl/", "http://c.nl/"
SHARED, FONT = "http://cdn.nl/shared.css", "http://cdn.nl/font.woff"
STYLE = f'<link rel="stylesheet" href="{SHARED}">'
POWERS = ["Set-Cookie: replay=x", "Refresh: 0; url=http://live.example/", "Service-Worker-Allowed: /"]
WEB = {
    "a.nl/": "<p>aardbei"
    + STYLE
    + image("http://cdn.nl/a.png")
    + links("/old", "/away", "/headers", "/gone"),
    "a.nl/old": "<p>only the first time",
    "a.nl/away": redirect("/old"),
    "a.nl/headers": response("<p>x", headers=[*POWERS, "X-Accel-Redirect: /x", "X-Total-Count: 7"]),
    "a.nl/gone": response("<p>their own error", 410),
    "b.nl/": "<p>banaan" + STYLE + image("http://cdn.nl/b.png") + '<p><a href="http://a.nl/">geheimpje</a>',
    "c.nl/": redirect("http://moved.nl/"),
    "moved.nl/": "<p>citroen",
    "cdn.nl/shared.css": response(f"@font-face {{ src: url({FONT}) }}", mime="text/css"),
    "cdn.nl/font.woff": response("font", mime="font/woff"),
    "cdn.nl/a.png": response("a", mime="image/png"),
    "cdn.nl/b.png": response("b", mime="image/png"),
}
OF_A, OF_B = {A, "http://cdn.nl/a.png", SHARED, FONT}, {B, "http://cdn.nl/b.png", SHARED, FONT}
OF_C = {"http://moved.nl/"}
ALL = OF_A | OF_B | OF_C
FIRST = [("first", seed) for seed in (A, B, C)]


@pytest.fixture(scope="module")
def served(new_module_job):
    job = new_module_job(dict(WEB), [A, B, C])
    job.run(crawl="first")
    job.site.routes |= {"a.nl/old": response("", 404), "a.nl/patched": "<p>patched"}
    options = [f"-s{name}={value}" for name, value in job.options.items() if name.isupper()]
    more = job.write("more.txt", [A + "patched"])
    printed("patch", job.collection, "--crawl", "first", "--list", more, *options)
    job.run(crawl="second")
    with App(job.folder) as app:
        settled(app, "first", "second")
        until(lambda: len(app.sql("SELECT 1 FROM sites_site")) == 3)
        yield app


@pytest.fixture
def app(served):
    served.sql("UPDATE sites_site SET permission = '', embargo_until = NULL, reading_room_only = 0")
    served.sql("UPDATE base_installation SET reading_room = '', time_zone = 'UTC'")
    (served.folder / "collection/takedown.txt").unlink(missing_ok=True)
    approve(served)
    return served


class Viewer:
    def __init__(self, app, role):
        self.visitor = app.visitor(role)
        self.origin = enter(self.visitor)

    def get(self, path, **options):
        return self.visitor.get(self.origin + path, **options)

    def sees(self, source="c1"):
        """Every way to ask has to agree."""
        return {url for url in ALL if self._sees(url, source)}

    def finds(self):
        words = ("aardbei", "banaan", "citroen", "geheimpje")
        hits = "//a[starts-with(@href, '/view/')]"
        return {word for word in words if self.visitor.get(f"/search/?q={word}").tree.xpath(hits)}

    def _sees(self, url, source):
        held = {"harvest": source[1:]} if source[0] == "h" else {}
        answers = {
            *(self.get(f"/{source}/2030{mode}/{url}").status == 200 for mode in ("id_", "mp_", "")),
            url in self.get(f"/{source}/cdx?url={url}").response.text,
            url in self.get(f"/{source}/cdx?url={url.split('/')[2]}&matchType=domain").response.text,
            'rel="memento"' in self.get(f"/{source}/timemap/link/{url}").response.text,
            "A new version" in self.get(f"/{source}/*/{url}").text,
            "Archived on" in self.visitor.get(view(url, **held)).text,
        }
        assert len(answers) == 1, url
        return answers.pop()


@pytest.fixture(scope="module")
def reader(served):
    return Viewer(served, "reader")


@pytest.fixture(scope="module")
def curator(served):
    return Viewer(served, "curator")


def test_approval_is_by_seed_and_takes_shared_embeds_along(app, reader, curator):
    assert (reader.sees(), curator.sees()) == (set(), ALL)
    for seed, shown in ((A, OF_A), (B, OF_B)):
        approve(app, ("first", seed))
        assert reader.sees() == shown
        assert (reader.get(f"/c1/id_/{A}patched").status == 200) == (seed == A)


def test_a_revisit_shows_without_its_original(app, reader):
    approve(app, ("second", A))
    (line,) = reader.get(f"/c1/cdx?url={A}").response.text.splitlines()
    assert "warc/revisit" in line
    assert "aardbei" in reader.get(f"/c1/2000id_/{A}").text
    assert "only the first time" not in reader.get(f"/c1/2000id_/{A}old").response.text


@pytest.mark.parametrize(
    "change",
    [
        "permission = 'refused'",
        "permission = 'asked'",
        f"embargo_until = '{date.today() + timedelta(2)}'",
        "reading_room_only = 1",
    ],
)
def test_rights_close_a_site_at_once(app, reader, change):
    approve(app, *FIRST)
    assert reader.get(f"/c1/id_/{B}").status == 200
    app.sql(f"UPDATE sites_site SET {change} WHERE url != ?", A)
    assert reader.sees() == OF_A


def test_the_reading_room_and_an_ended_embargo(app, reader):
    approve(app, *FIRST)
    app.sql("UPDATE sites_site SET reading_room_only = 1, embargo_until = '2001-01-01'")
    app.sql("UPDATE base_installation SET reading_room = '192.0.2.0/24'")
    assert reader.get(f"/c1/id_/{A}", headers={"X-Forwarded-For": "192.0.2.1"}).status == 404
    app.sql("UPDATE base_installation SET reading_room = '127.0.0.0/8'")
    assert reader.sees() == ALL


@pytest.mark.parametrize("zone", ["Etc/GMT+12", "Pacific/Kiritimati"])  # one has another date than UTC
def test_an_embargo_ends_at_the_archives_midnight(app, reader, zone):
    approve(app, *FIRST)
    app.sql("UPDATE base_installation SET time_zone = ?", zone)
    for days, shown in ((0, ALL), (1, set())):
        app.sql(
            "UPDATE sites_site SET embargo_until = ?",
            str(datetime.now(ZoneInfo(zone)).date() + timedelta(days)),
        )
        assert reader.sees() == shown


def test_rights_and_takedowns_in_another_collection_hold_too(app, reader, curator):
    approve(app, *FIRST)
    until(lambda: len(reader.finds()) == 4, 60)
    curator.visitor.get("/collections/new/").submit("Make", name="Other")
    ((other,),) = app.sql("SELECT id FROM sites_knowncollection WHERE name = 'Other'")
    move = "UPDATE sites_site SET collection_id = ?, url = replace(url, ?, ?), permission = ? WHERE url != ?"
    app.sql(move, other, "http://", "https://www.", "refused", A)
    seen = reader.sees(), reader.finds()
    app.sql(move, 1, "https://www.", "http://", "", A)
    assert seen == (OF_A, {"aardbei"})

    (listed := app.folder / "collections/other/takedown.txt").write_text("b.nl\n")
    seen = reader.sees(), reader.finds(), curator.sees()
    listed.write_text("/damaged/\n")
    unknown = reader.get(f"/c1/id_/{A}").status, reader.finds()
    listed.unlink()
    assert (seen, unknown) == ((ALL - {B}, {"aardbei", "citroen"}, ALL), (404, set()))
    assert len(reader.finds()) == 4


def test_search_follows_the_same_rule(app, reader):
    approve(app, *FIRST)
    until(lambda: len(reader.finds()) == 4, 60)
    approve(app, ("first", A), ("second", C))
    assert reader.finds() == {"aardbei", "citroen"}
    app.sql("UPDATE sites_site SET permission = 'refused' WHERE url = ?", C)
    assert reader.finds() == {"aardbei"}
    (app.folder / "collection/catalog.sqlite").unlink()
    approve(app)
    assert reader.finds() == set()


def test_a_takedown_holds_for_curators_too(app, curator):
    (app.folder / "collection/takedown.txt").write_text("b.nl\n")
    assert curator.sees(f"h{harvest_id(app, 'first')}") == ALL - {B}
    assert "Taken down" in curator.visitor.get(view(B)).text


def test_readers_are_held_to_pywbs_own_rules(app, reader):
    approve(app, *FIRST)
    until(lambda: len(reader.finds()) == 4, 60)
    (rules := app.folder / "collection/acl/rules.aclj").parent.mkdir()
    rules.write_text('nl,cdn)/a.png### - {"access": "allow"}\nnl,cdn) - {"access": "block"}\n')
    found = [reader.get(f"/c1/id_/http://cdn.nl/{name}").status for name in ("a.png", "b.png")]
    rules.write_text('nl,b)/ - {"access": "exclude"}\n')
    found.append(reader.finds())
    rules.write_text("damaged")
    found += [reader.get(f"/c1/id_/{A}").status, reader.finds()]
    rules.unlink()
    assert found == [200, 404, {"aardbei", "citroen"}, 404, set()]


def test_only_a_curator_can_be_held_to_one_harvest(app, reader, curator):
    first, second = (harvest_id(app, crawl) for crawl in ("first", "second"))
    assert [curator.get(f"/h{each}/id_/{A}patched").status for each in (first, second)] == [200, 404]
    missing = curator.visitor.get(view(A + "patched", harvest=second))
    assert "Why is it missing?" in missing.text
    assert "Take this page down" in missing.follow("Look in all harvests").text
    approve(app, *FIRST)
    assert reader.get(f"/h{first}/id_/{A}").status == reader.visitor.get(view(A, harvest=first)).status == 404


def test_an_archived_answer_loses_its_powers(app, curator):
    headers = curator.get(f"/c1/id_/{A}headers").response.headers
    assert not {"set-cookie", "refresh", "service-worker-allowed", "x-accel-redirect"} & set(
        map(str.lower, headers)
    )
    assert (headers["X-Total-Count"], headers["Cache-Control"]) == ("7", "no-store")
    away = curator.get(f"/c1/2000id_/{A}away", allow_redirects=False).response
    assert away.headers["Location"].removeprefix(curator.origin).startswith("/c1/")
    assert "their own error" in curator.get(f"/c1/id_/{A}gone").text
    for url in (A, A + "gone"):  # in a window of its own, no sandbox would hold its scripts
        alone = curator.get(f"/c1/id_/{url}", headers={"Sec-Fetch-Dest": "document"}).response
        assert alone.headers["Content-Disposition"] == "attachment"
    assert curator.get(f"/c1/id_/{A}", headers={"Service-Worker": "script"}).status == 404


def test_the_credential_reads_only_replay_and_ends_with_the_session(app):
    viewer = Viewer(app, "administrator")
    assert app.visitor().get(f"{viewer.origin}/c1/id_/{A}").status == 403
    assert app.visitor().get(f"{viewer.origin}/_/enter?ticket=é").status == 403
    assert viewer.get("/sites/", allow_redirects=False).response.headers["Location"] == f"{app.origin}/"
    cookies = viewer.visitor.session.cookies
    assert "/login/" in app.visitor().get("/sites/", cookies={f"session{app.port}": cookies["replay"]}).url
    assert viewer.get(f"/c1/id_/{A}").status == 200
    viewer.visitor.get(view(A)).submit("Log out")
    assert viewer.get(f"/c1/id_/{A}").status == 403


def test_odd_addresses_get_a_calm_page(app, curator):
    for url in (
        "http://[",
        "http://",
        "javascript:alert(1)",
        "a.nl:x/",
        "http://a.nl/é \0%zz{x}",
        "x" * 5000,
    ):
        assert curator.visitor.get(view(url)).status == 404
        assert curator.get(f"/c1/2020id_/{url}").status == 404
        assert curator.get(f"/c1/timemap/link/{url}").status in (200, 404)
    for more in ({"time": "x"}, {"collection": "9" * 30}, {"harvest": "²"}, {"collection": 7}):
        assert curator.visitor.get(view(A, **more)).status == 404
    for time in ("0000", "99999999", "20201"):
        assert curator.visitor.get(view(A, time=time)).status in (200, 404)


def test_a_missing_page_is_in_the_visitors_language(app):
    viewer = Viewer(app, "reader")
    viewer.visitor.get(view(A)).submit("Nederlands")
    enter(viewer.visitor)
    assert "Deze pagina is niet beschikbaar" in viewer.get(f"/c1/id_/{A}").text


def test_pywb_is_started_again(app, curator):
    tasks = Path(f"/proc/{app.process.pid}/task").glob("*/children")
    children = [pid for path in tasks for pid in path.read_text().split()]
    (pywb,) = (pid for pid in children if b"wayback" in Path(f"/proc/{pid}/cmdline").read_bytes())
    os.kill(int(pywb), signal.SIGKILL)
    until(lambda: "pywb ended" in app.output)
    until(lambda: curator.get(f"/c1/id_/{A}").status == 200)


def test_a_national_crawl_withholds_a_closed_site_but_not_those_it_led_to(new_job):
    web = {
        "a.nl/": "<p>aardbei<p>" + links(B, "/more"),
        "a.nl/more": "<p>x" + image("http://cdn.nl/a.png"),
        "b.nl/": "<p>banaan" + image("http://cdn.nl/b.png"),
    }
    job = new_job(WEB | web, [A], spider="nl_broad")
    job.run(crawl="national")
    with App(job.folder) as app:
        settled(app, "national")
        approve(app, ("national", ""))
        reader, curator = Viewer(app, "reader"), app.visitor("curator")
        until(lambda: reader.finds() == {"aardbei", "banaan"}, 60)
        assert reader.sees() == {A, B, "http://cdn.nl/a.png", "http://cdn.nl/b.png"}
        curator.get("/collections/new/").submit("Make", name="Other")
        curator.get("/sites/add/?collection=2").submit("Preview", urls=A).submit("Add")
        assert app.sql("UPDATE sites_site SET reading_room_only = 1 RETURNING collection_id") == [(2,)]
        assert (reader.sees(), reader.finds()) == ({B, "http://cdn.nl/b.png"}, {"banaan"})


@pytest.mark.parametrize("kind", ["crawled", "refreshed", "imported"])
def test_what_was_fetched_for_a_closed_site_is_withheld_with_it(new_job, kind):
    """The closed site is no seed: the crawl found it by a link."""
    frame = '<iframe src="{}"></iframe>'.format
    web = {
        "a.nl/": "<p>aardbei<p>" + links(B, "/1"),
        "a.nl/1": "<p>one" + links("/2"),
        "a.nl/2": "<p>two" + links("/3"),
        "a.nl/3": "<p>three" + frame("http://cdn.com/shared") + frame("http://cdn.com/own") + links(C),
        "b.nl/": "<p>banaan"
        + "".join(frame(f"http://cdn.com/{name}") for name in ("frame", "moved", "shared"))
        + links("/download", "/out"),
        "b.nl/download": redirect("http://cdn.com/download"),
        "b.nl/out": redirect(C),
        "c.nl/": "<p>citroen",
        "cdn.com/frame": "<p>frame" + frame("/nested"),
        "cdn.com/moved": redirect("http://other.com/target"),
        "other.com/target": "<p>target",
        **{f"cdn.com/{word}": f"<p>{word}" for word in ("nested", "download", "shared", "own")},
    }
    closed = {word: f"http://cdn.com/{word}" for word in ("frame", "nested", "download")}
    closed |= {"banaan": B, "target": "http://other.com/target"}
    pages = closed | {"aardbei": A, "own": "http://cdn.com/own"}
    shared = {"http://cdn.com/shared", C}
    job = new_job(web, [A], spider="nl_broad")
    job.run(crawl="national")
    harvest = "national"
    if kind == "refreshed":
        job.spider, job.options["seeds"] = "refresh", None
        job.run(crawl=(harvest := "again"), budget=10**7, max_interval=1)
    elif kind == "imported":
        harvest = _import_without_metadata(job)
    with App(job.folder) as app:
        settled(app, harvest)
        approve(app, (harvest, ""))
        reader, curator = Viewer(app, "reader"), app.visitor("curator")

        def found():
            hits = "//a[starts-with(@href, '/view/')]"
            return {word for word in pages if reader.visitor.get(f"/search/?q={word}").tree.xpath(hits)}

        def seen():
            return {url for url in {*pages.values(), *shared} if reader._sees(url, "c1")}

        until(lambda: found() == set(pages), 60)
        assert seen() == {*pages.values(), *shared}
        curator.get("/collections/new/").submit("Make", name="Other")
        curator.get("/sites/add/?collection=2").submit("Preview", urls=B).submit("Add")
        app.sql("UPDATE sites_site SET permission = 'refused' WHERE url = ?", B)
        assert (seen(), found()) == ({A, pages["own"], *shared}, {"aardbei", "own"})


def _import_without_metadata(job):
    """As another crawler would have written it."""
    with (other := job.folder / "other.warc.gz").open("wb") as file:
        for path in sorted(job.collection.glob("archive/*.warc.gz")):
            for record in ArchiveIterator(io.BytesIO(path.read_bytes())):
                if record.rec_type == "response":
                    WARCWriter(file).write_record(record)
    shutil.rmtree(job.collection)
    printed("import", other, "--into", job.collection)
    return next((job.collection / "crawls").iterdir()).name


def test_a_failed_set_up_says_why(new_job, tmp_path):
    (job := new_job(WEB, [A])).run()
    (cache := tmp_path / "a-file").touch()
    with App(job.folder, env={"XDG_CACHE_HOME": str(cache), "PATH": os.defpath}) as app:
        curator, reader = app.visitor("curator"), app.visitor("reader")
        until(lambda: "cannot set up pywb" in curator.get(view(A, "frame/")).text)
        text = reader.get(view(A, "frame/")).text
        assert "cannot be shown just now" in text
        assert str(cache) not in text
