"""A curator's commands on harvests that other tools made."""

import gzip
import json
import shutil
import subprocess
from zipfile import ZipFile

import pytest
from warcio.archiveiterator import ArchiveIterator

from archiver.collection.layout import Collection
from archiver.curation.export.exporter import export
from archiver.curation.integrity.verify import verify
from archiver.curation.replay.captures import Captures
from archiver.curation.replay.records import plain_response
from archiver.errors import ArchiverError
from support.browser import chromium
from support.captures import digest
from support.command import invoke, printed
from support.curator import answer
from support.programs import need
from support.readers import fetch, opened_in_replaywebpage, own_wayback, replaying, replaywebpage
from support.validators import assert_valid_bag, assert_valid_wacz
from support.web import response

pytestmark = pytest.mark.slow

A, CDN, B = "http://a.nl/", "http://cdn.nl/", "http://b.nl/"
HOME = (
    f"<title>Home</title><link rel=stylesheet href={CDN}s.css><img src=lost.png><a href=news>n</a><p>Styled"
)
CSS = "p { color: rgb(1, 2, 3) }"
OLD = {
    A: response(HOME),
    A + "news": response("<p>Old news <a href=unfetched>more</a>"),
    A + "secret": response("<p>zzsecret"),
    CDN + "s.css": response(CSS, mime="text/css"),
    B: response("<p>Another site"),
}


def arc(url, block):
    return f"{url} 192.0.2.1 20080501120000 text/html {len(block)}\n".encode() + block + b"\n"


def warc(kind, url, block, **more):
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:test:{digest(url.encode())}>",
        "WARC-Date": "2015-05-01T12:00:00Z",
        "WARC-Target-URI": f"<{url}>",
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
        **more,
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def revisit(url, body):
    profile = "http://netpreserve.org/warc/1.0/revisit/identical-payload-digest"
    return warc(
        "revisit", url, b"", **{"WARC-Payload-Digest": digest(body.encode()), "WARC-Profile": profile}
    )


def take_in(root, path, name):
    printed("import", path, "--into", root, "--crawl", name)


@pytest.fixture
def collection(tmp_path):
    """A plain ARC of 2008 and a plain WARC of 2015, both in place. The revisits have no HTTP heads."""
    header = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    start = b"filedesc://old.arc 0.0.0.0 20080501120000 text/plain %d\n%s\n" % (len(header), header)
    (tmp_path / "old.arc").write_bytes(start + b"".join(arc(*pair) for pair in OLD.items()))
    records = [
        revisit(A, HOME),
        warc("response", A + "news", response("<p>Fresh news")),
        revisit(A + "orphan", "never imported"),
    ]
    (tmp_path / "new.warc").write_bytes(b"".join(records))
    for file in ("new.warc", "old.arc"):
        take_in(tmp_path / "collection", tmp_path / file, file[:3])
    return Collection.open(tmp_path / "collection")


def shown(collection, url, time="2030"):
    match = Captures(collection, print).answer(url, time)
    return match and b"".join(plain_response(match.head, match.content)[2]).decode()


def held(wacz):
    """By URL and year, the payload that a reader finds at the place in each index line."""
    assert_valid_wacz(wacz)
    found = {}
    with ZipFile(wacz) as package:
        for line in package.read("indexes/index.cdx").decode().splitlines():
            _, time, entry = line.split(" ", 2)
            entry = json.loads(entry)
            with package.open(f"archive/{entry['filename']}") as file:
                file.seek(int(entry["offset"]))
                record = next(ArchiveIterator(file, check_digests="raise"))
                assert record.rec_headers["WARC-Target-URI"] == entry["url"]
                found[entry["url"], int(time[:4])] = record.content_stream().read().decode()
    return found


def test_replay_shows_arc_records_and_revisits_of_other_files(collection, tmp_path):
    assert [shown(collection, A + "news", year)[:6] for year in ("2008", "2015")] == ["<p>Old", "<p>Fre"]
    assert shown(collection, A, "2015") == HOME
    assert shown(collection, A + "orphan") is None
    printed("takedown", collection.root, A + "secret")
    assert shown(collection, A + "secret") is None
    (tmp_path / "old.arc").unlink()
    assert (shown(collection, B), shown(collection, A + "news", "2008")) == (None, "<p>Fresh news")


def test_why_tells_what_the_files_show_and_what_they_cannot(collection):
    found = answer("why", collection.root, A + "news")
    assert [capture["crawl"] for capture in found["captures"]] == ["old", "new"]
    assert "does not replay" in printed("why", collection.root, A + "orphan")
    unseen = printed("why", collection.root, A + "unfetched")
    assert f"{A}news links to it" in unseen and "has no log" in unseen and "archiver patch" not in unseen


def test_no_verdict_is_made_up(collection):
    root = collection.root
    checked = answer("qa", root, "--crawl", "old", code=2)
    assert (checked["verdict"], checked["totals"]["urls"]) == ("unknown", 5)
    assert checked["gaps"]["missing"] == [{"url": A + "lost.png", "via": A}]
    assert answer("report", root)["gaps"]["revisits_without_original"] == 1
    assert "no verdict" in (root / "crawls/new/report.html").read_text()
    assert answer("status", root)["state"] == "imported"
    for words in (["patch", root], ["control", root, "pause"]):
        with pytest.raises(ArchiverError, match="was imported"):
            invoke(*words)


def test_an_opt_out_can_be_given_before_any_crawl_of_our_own(collection):
    assert "-a crawl=" not in printed("control", collection.root, "exclude", "b.nl")
    assert "b.nl" in (collection.root / "opt-outs.txt").read_text()


def test_a_payload_that_is_taken_down_stays_under_another_url_that_served_it(collection, tmp_path):
    (tmp_path / "copy.warc").write_bytes(revisit(B + "copy", "<p>zzsecret"))
    take_in(collection.root, tmp_path / "copy.warc", "copy")
    assert f"{B}copy has the same content" in invoke("takedown", collection.root, A + "secret").output
    export(collection, tmp_path / "a.wacz")
    assert held(tmp_path / "a.wacz")[B + "copy", 2015] == shown(collection, B + "copy") == "<p>zzsecret"
    with ZipFile(tmp_path / "a.wacz") as package:
        files = [(name, package.read(name)) for name in package.namelist()]
    assert not any(b"a.nl/secret" in (gzip.decompress(d) if name.endswith(".gz") else d) for name, d in files)


def test_changes_census_and_the_plan_count_the_captures(collection):
    between = answer("changes", collection.root)["between"]
    assert (between["first"], between["changed"], between["unchanged"]) == ("old", [A + "news"], 1)
    census = answer("census", collection.root, "--crawl", "old", "--compare", "new")
    assert (census["statuses"], census["crawled"]["pages"]) == ({"200": 5}, 4)
    assert census["bytes"]["total"] == sum(len(each.partition(b"\r\n\r\n")[2]) for each in OLD.values())
    assert [census[key] for key in ("funnel", "time", "dns", "depth")] == [None] * 4
    assert "was imported" in printed("census", collection.root)
    assert invoke("refresh", "plan", collection.root, "--budget", 5).exit_code == 0


def test_a_wacz_has_the_originals_from_other_files_and_nothing_that_is_taken_down(collection, tmp_path):
    result = export(collection, tmp_path / "new.wacz", crawls=["new"])
    assert (result.originals, result.outside_revisits) == (1, 1)
    assert held(tmp_path / "new.wacz")[A, 2008] == HOME
    printed("takedown", collection.root, A + "secret")
    export(collection, tmp_path / "a.wacz", seeds=["a.nl"])
    assert {url for url, _ in held(tmp_path / "a.wacz")} == {A, A + "news", A + "orphan", CDN + "s.css"}
    with ZipFile(tmp_path / "a.wacz") as package:
        warcs = [gzip.decompress(package.read(name)) for name in package.namelist() if name.endswith(".gz")]
    assert b"zzsecret" not in b"".join(warcs)
    hit = answer("why", collection.root, A)["captures"][-1]
    export(collection, tmp_path / "hit.wacz", captures=[(hit["warc"], hit["offset"])])
    assert held(tmp_path / "hit.wacz") == {(A, 2008): HOME, (A, 2015): "", (CDN + "s.css", 2008): CSS}


@pytest.mark.parametrize("choice", [{}, {"crawls": ["new"]}, {"seeds": ["a.nl"]}])
def test_a_bag_stands_on_its_own(collection, tmp_path, choice):
    export(collection, tmp_path / "bag", as_bag=True, **choice)
    sources = {(tmp_path / name).read_bytes() for name in ("old.arc", "new.warc")}
    (tmp_path / "old.arc").unlink()
    (tmp_path / "new.warc").unlink()
    assert_valid_bag(tmp_path / "bag")
    data = Collection.open(tmp_path / "bag/data")
    assert verify(data).problems == []
    assert shown(data, A, "2015") == HOME
    assert bool(shown(data, B)) == (not choice)
    assert choice or {path.read_bytes() for path in data.archive.iterdir()} == sources
    with pytest.raises(ArchiverError, match="cannot be reached"):
        export(collection, tmp_path / "again", as_bag=True, **choice)


@pytest.mark.parametrize("seeds", [None, [A]])
def test_a_refresh_starts_from_an_import(collection, new_job, seeds):
    web = {url.removeprefix("http://"): block for url, block in OLD.items()}
    job = new_job(web | {"a.nl/unfetched": "<p>New"}, seeds, spider="refresh", budget=1000)
    run = job.run(collection=collection.root)
    assert run.code == 0, run.output
    asked = {key for key in run.asked if not key.endswith(("robots.txt", "sitemap.xml"))}
    assert asked == {"a.nl/", "a.nl/news", "a.nl/secret", "a.nl/orphan", "a.nl/lost.png", "cdn.nl/s.css"} | (
        {"a.nl/unfetched"} if seeds else {"b.nl/"}
    )
    assert verify(collection).problems == []
    checked = answer("qa", collection.root)
    assert [seed["url"] for seed in checked["seeds"]] == (seeds or [A, B, CDN])
    current = Captures(collection, print, view=collection.root / "current").answer(A, "2030")
    assert b"".join(plain_response(current.head, current.content)[2]).decode() == HOME


def test_a_new_crawl_does_not_store_again_what_wget_stored(new_job, tmp_path):
    def compressed_if_asked(visit):
        if "gzip" in (visit.header("accept-encoding") or ""):
            return response(gzip.compress(HOME.encode()), headers=["Content-Encoding: gzip"])
        return response(HOME)

    need(shutil.which("wget"), "wget")
    job = new_job({"*": compressed_if_asked, "a.nl/news": "<p>News"}, [A], crawl="ours")
    proxy = job.site.connect_to.partition(",")[0].partition("=")[2]
    wget = ["wget", "-q", "--no-config", "-e", f"http_proxy={proxy}", "-e", "no_proxy=", "--warc-file=w", A]
    subprocess.run(wget, cwd=tmp_path, check=True)
    take_in(job.collection, tmp_path / "w.warc.gz", "wget")
    assert job.run().code == 0
    collection = Collection.open(job.collection)
    assert [each["revisit"] for each in answer("why", collection.root, A)["captures"]] == [False, True]
    assert (shown(collection, A), verify(collection).problems) == (HOME, [])
    export(collection, tmp_path / "ours.wacz", crawls=["ours"])
    with ZipFile(tmp_path / "ours.wacz") as package:
        assert any(
            HOME.encode() in gzip.decompress(package.read(n)) for n in package.namelist() if ".gz" in n
        )


def test_pywb_and_replaywebpage_show_a_revisit_of_an_arc_record(collection, tmp_path):
    with replaying(collection, own_wayback()) as (_, port, said):
        assert A in said
        assert fetch(f"http://127.0.0.1:{port}/collection/2015id_/{A}").read().decode() == HOME
    export(collection, tmp_path / "all.wacz")
    with replaywebpage(tmp_path / "all.wacz") as address, chromium() as browser:
        text = opened_in_replaywebpage(browser, address, A, "20150501120000").get_by_text("Styled")
        assert text.evaluate("p => getComputedStyle(p).color") == "rgb(1, 2, 3)"
