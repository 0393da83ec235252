"""What is taken down or private stays in the collection, and comes out of it nowhere."""

import gzip
import json
import shutil
from zipfile import ZipFile

import pytest

from archiver.collection.layout import Collection
from archiver.collection.warc import records
from archiver.collection.warc.records import Original, Provenance, Revisit
from archiver.curation.integrity.verify import verify
from archiver.errors import ArchiverError
from archiver.focus.judgements import Judgement, JudgementWriter
from archiver.focus.providers import AnchorSearch, Backlinks
from support.captures import NOON, exchange, harvest, writer_for
from support.curator import answer
from support.harvested import RecordedCrawl
from support.validators import assert_valid_bag, assert_valid_wacz
from support.web import links, redirect, response

SECRET = (
    "<title>zztitel</title><a href=/verder>zzanker</a><a href=http://b.nl/>zzanker</a>" + " zztekst" * 300
)
PAGES = {
    "a.nl/": links("/een", "/oud", "/prive/x", "/weg") + "<a href=http://b.nl/zzklacht>zzverwijzing</a>",
    "a.nl/een": "<a href=/kopie>kopie</a><a href=http://b.nl/>buren</a><img src=//cdn.com/i.gif>",
    "a.nl/oud": redirect("/nieuw"),
    "a.nl/nieuw": "nieuw",
    "a.nl/prive/x": "x",
    "a.nl/weg": redirect("/zzklacht"),
    "a.nl/zzklacht": SECRET,
    "a.nl/verder": "<a href=/later>later</a>",
    "a.nl/later": SECRET,
    "a.nl/kopie": "kopie",
    "b.nl/": "<title>zzbuur</title><img src=//cdn.com/i.gif>",
    "cdn.com/i.gif": response("GIF89a", mime="image/gif"),
}
SEEDS = ["url,note,max_pages", "http://a.nl/,eigen,99", "http://b.nl/,zzgeschil,", "http://a.nl/zzklacht,,"]
LIST = "http://localhost:8080/c/2025/http://a.nl/zzklacht,\na.nl/oud  # zzreden\nb.nl/zzklacht\nc.nl/typo\n"


def everything(path):
    if path.is_file():
        with ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    else:
        files = {file.name + str(n): file.read_bytes() for n, file in enumerate(path.rglob("*.*"))}
    return b"".join(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data for data in files.values())


@pytest.fixture(scope="module")
def harvested(new_module_job, tmp_path_factory):
    exclusions = tmp_path_factory.mktemp("takedowns") / "out.txt"
    exclusions.write_text("b.nl/zzmap/  # zzreden\na.nl/agenda/\n")
    job = new_module_job(PAGES, SEEDS, exclusions=exclusions)
    job.run(crawl="one").assert_sound()
    answer("control", job.collection, "exclude", "a.nl/prive/", "b.nl/zzhoek/", "--reason", "zzreden")
    assert "a.nl/prive/x" not in job.run(crawl="two").asked
    (job.collection / "takedown.txt").write_text(LIST)
    return job.collection


@pytest.fixture
def copy(harvested, tmp_path):
    return shutil.copytree(harvested, tmp_path / "copy")


@pytest.mark.parametrize("choice", [(), ("--crawl", "two"), ("--seed", "http://a.nl/")])
def test_a_wacz_has_no_trace_of_a_hidden_page(harvested, tmp_path, choice):
    (more := tmp_path / "more.txt").write_text("a.nl/later")
    result = answer("export", harvested, "--out", out := tmp_path / "a.wacz", "--takedown", more, *choice)
    assert_valid_wacz(out)
    content = everything(out)
    assert b"URI: http://a.nl/een" in content
    assert not [word for word in (b"zztitel", b"zztekst", b"zzanker", b"a.nl/zzklacht") if word in content]
    with ZipFile(out) as archive:
        for line in archive.read("indexes/index.cdx").splitlines():
            entry = json.loads(line[line.index(b"{") :])
            member = archive.read(f"archive/{entry['filename']}")[int(entry["offset"]) :]
            assert f"URI: {entry['url']}\r\n".encode() in gzip.decompress(member[: int(entry["length"])])
    assert result["taken_down"] >= 3 and any("c.nl/typo" in note for note in result["notes"])


def test_a_wacz_keeps_what_shares_its_payload_with_a_hidden_capture(tmp_path):
    """Servers give every redirect the same body, so one that is hidden may be the original of all."""

    def moved(name, target, referer=""):
        head = f"HTTP/1.1 301 Moved\r\nLocation: {target}\r\n\r\n".encode()
        request = f"GET / HTTP/1.1\r\nReferer: http://a.nl/{referer}\r\n\r\n".encode()
        return exchange(f"http://a.nl/{name}", b"<h1>Moved</h1>", head, request=request, started=NOON)

    collection, first = Collection.create(tmp_path / "c"), moved("zzweg", "/zzklacht")
    harvest(collection, [first])
    writer = writer_for(collection, "two")
    original = Original(first.url, round(NOON * 1e6), first.payload_digest)
    for capture in (moved("een", "/1"), moved("twee", "/2")):
        position = writer.write(capture, Provenance(None, "", None, "page"), Revisit(original, []))
        writer.add_links(position, capture, [])
    writer.close({position.warc: position.end})
    harvest(collection, [moved("drie", "/3", referer="zzklacht")], crawl="three")
    answer("takedown", collection.root, "a.nl/zzklacht")
    result = answer("export", collection.root, "--out", out := tmp_path / "a.wacz")
    assert_valid_wacz(out)
    content = everything(out)
    assert (result["captures"], result["taken_down"]) == (3, 1)
    assert all(b"Location: /%d" % n in content for n in (1, 2, 3))
    assert b"zzweg" not in content and b"zzklacht" not in content
    assert content.count(b"<h1>Moved") == 2  # the second copy is a revisit of the first


def test_an_entry_hides_its_page_with_any_tracking_argument_or_session(tmp_path):
    hidden = ["x", "x?utm_source=a", "x;jsessionid=A1", "x/;jsessionid=A1?fbclid=1"]
    hidden += ["y?a=1&z=2", "y?z=2&a=1&gclid=3", "y;jsessionid=A1?a=1&z=2"]
    shown = ["x?p=2&utm_source=a", "x2?utm_source=a", "y?a=1&utm_source=a", "y?a=1&b=2", "?utm_source=a"]
    collection = Collection.create(tmp_path / "c")
    pages = {"zztekst": hidden, "gewoon": shown}
    harvest(collection, [exchange(f"http://a.nl/{u}", f"{w} {u}".encode()) for w in pages for u in pages[w]])
    found = answer("takedown", collection.root, "a.nl/x", "a.nl/y?a=1&amp;z=2&amp;utm_medium=mail")
    assert [entry["captures"] for entry in found["entries"]] == [4, 3]
    result = answer("export", collection.root, "--out", out := tmp_path / "a.wacz")
    assert result["captures"] == len(shown) and b"zztekst" not in everything(out)


def test_the_command_shows_what_the_list_misses_and_adds_to_it(copy):
    found = answer("takedown", copy)
    assert "c.nl/typo" in found["unmatched"] and found["entries"][0]["captures"] == 2
    assert found["copies"] == [{"url": "http://a.nl/later", "hidden": "http://a.nl/zzklacht"}]
    assert found["redirects"] == [{"url": "http://a.nl/nieuw", "hidden": "http://a.nl/oud"}]
    with pytest.raises(ArchiverError, match="cannot take down"):
        answer("takedown", copy, "a.nl/een", "/later")
    with pytest.raises(ArchiverError, match="UTF-8"):
        answer("takedown", copy, "a.nl/cafÃ©")
    assert not answer("takedown", copy, "<http://a.nl/later>", "a.nl/oud")["copies"]
    assert (copy / "takedown.txt").read_text() == LIST + "<http://a.nl/later>\n"
    reply = answer("why", copy, "a.nl/weg")
    assert reply["details"]["takedown"]["url"] == "http://a.nl/zzklacht"


def test_derived_data_leaves_it_out(copy, tmp_path):
    answer("takedown", copy, "a.nl/later")
    writer = JudgementWriter(copy / "crawls/two")
    writer.write(Judgement(1, "http://a.nl/zzklacht", "zztitel", 1, True, ["zztekst"]))
    writer.write(Judgement(2, "http://a.nl/een", "Eerste", 1, True, ["buren"]))
    writer.close()
    answer("graph", "export", copy / "links", "--out", tmp_path / "arcs.csv")
    answer("report", copy, "--out", tmp_path / "report.html")
    made = [
        (tmp_path / "arcs.csv").read_text(),
        str(answer("graph", "rank", copy, "--top", 99)),
        str(answer("topics", "--links", f"all={copy}")),
        str(answer("changes", copy)).replace("a.nl/prive/x", "buren"),
    ]
    assert all("zz" not in text and ("buren" in text or "a.nl/een" in text) for text in made)
    report = (tmp_path / "report.html").read_text()
    assert "Eerste" in report and "zztitel" not in report and "zztekst" not in report
    assert set(Backlinks(copy)("http://b.nl/")) == {"http://a.nl/een"}
    assert AnchorSearch(copy)("zzanker zzverwijzing buren") == ["http://b.nl/"]
    assert answer("census", copy, "--crawl", "one")["graphs"]["page"]["edges"] == len(made[0].split()) - 1


def test_a_bag_keeps_everything_and_the_lists(harvested, tmp_path):
    answer("export", harvested, "--out", bag := tmp_path / "bag", "--crawl", "one")
    assert b"zztekst" in everything(bag) and (bag / "data/takedown.txt").read_text() == LIST
    assert "a.nl/prive/\n" in (bag / "data/opt-outs.txt").read_text()


def test_one_seeds_bag_has_nothing_about_others(harvested, tmp_path):
    answer("export", harvested, "--out", bag := tmp_path / "bag", "--seed", "http://a.nl/")
    assert_valid_bag(bag)
    content, data = everything(bag), bag / "data"
    assert not [
        w for w in (b"zzgeschil", b"zzreden", b"zzbuur", b"zzmap", b"zzhoek", b"c.nl") if w in content
    ]
    assert answer("verify", data)["ok"]
    assert b"GIF89a" in content and b"seed: http://b.nl" not in content and b"seed: http://a.nl/" in content
    assert b"via: http://b.nl" not in content and b"Referer: http://b.nl" not in content
    assert (data / "crawls/one/seeds.csv").read_text() == "url,max_pages,note\nhttp://a.nl/,99,eigen\n"
    assert (data / "crawls/one/exclusions.txt").read_text() == "a.nl/agenda/\n"
    assert "a.nl/oud\n" in (data / "takedown.txt").read_text()
    assert answer("control", data, "log")["commands"][0]["details"]["patterns"] == ["a.nl/prive/"]
    whole, own = (answer("report", place, "--out", tmp_path / "r.html") for place in (harvested, data))
    assert own["state"] == "finished" and own["seeds"] == whole["seeds"][:1]
    assert (data / "crawls/one/report.html").exists()
    assert answer("census", data)["crawl"] == answer("status", data)["crawl"] == "two"


def test_passwords_that_an_earlier_version_stored_stay_out_of_a_report_and_a_bag(copy, tmp_path):
    folder = copy / "crawls/one"
    rows = "url,wachtwoord\nhttp://a.nl/,zzwoord\nhttp://ik:zzwoord@c.nl/,\nfout,zzwoord\n"
    (folder / "seeds.txt").write_text(rows, "utf-16")
    summary = json.loads((folder / "summary.json").read_text())
    summary["seeds"][0]["metadata"] = {"wachtwoord": "zzwoord"}
    summary["rejected_seeds"] = [
        {"line": 3, "text": "http://ik:zzwoord@c.nl/", "reason": "a URL with a user name"},
        {"line": 4, "text": "fout | zzwoord", "reason": "not a URL"},
    ]
    (folder / "summary.json").write_text(json.dumps(summary))
    (folder / "report.html").write_text("fout | zzwoord")
    shown = str(answer("report", copy, "--crawl", "one", "--out", report := tmp_path / "report.html"))
    assert "***@c.nl" in report.read_text() and "zzwoord" not in shown + report.read_text()
    for name, choice in (("all", ()), ("one", ("--seed", "a.nl"))):
        answer("export", copy, "--out", bag := tmp_path / name, *choice)
        assert b"zzwoord" not in everything(bag).replace(b"\0", b"")
        assert (bag / "data/crawls/one/report.html").exists()


def test_an_export_warns_of_a_password_in_an_earlier_versions_seed(tmp_path):
    collection, seed = Collection.create(tmp_path / "old"), "http://a.nl/?user=ik&password=zzwoord"
    writer, capture = writer_for(collection, "one"), exchange(seed, b"x")
    position = writer.write(capture, Provenance(None, "", seed, "page"))
    writer.add_links(position, capture, [])
    writer.close({position.warc: position.end})
    for name in ("a.wacz", "bag"):
        [note] = answer("export", collection.root, "--out", tmp_path / name)["notes"]
        assert "holds a password" in note and "a.nl/?user=ik" in note and "zzwoord" not in note


def test_a_refused_seed_is_named_without_its_password(harvested):
    with pytest.raises(ArchiverError, match=r"\*\*\*@c.nl") as refusal:
        answer("control", harvested, "add-seeds", "http://ik:zzwoord@c.nl/")
    assert "zzwoord" not in str(refusal.value)


def test_keys_that_an_earlier_version_stored_are_blanked(tmp_path, monkeypatch):
    collection = Collection.create(tmp_path / "old")
    request = b"GET / HTTP/1.1\r\nAuthorization: zzkey\r\nCookie: theirs=1; ours=zzkey\r\n\r\n"
    with monkeypatch.context() as earlier:
        earlier.setattr(records, "blank_request", lambda sent, _: (sent, []))
        harvest(collection, [exchange(f"http://a.nl/{n}", b"%d" % n, request=request) for n in range(3)])
    (collection.crawls / "test").mkdir()
    runs = [{"headers": {"Authorization": "zzkey", "Cookie": "ours=zzkey"}}]
    (collection.crawls / "test/settings.json").write_text(json.dumps({"format_version": 1, "runs": runs}))
    for name in ("a.wacz", "bag"):
        answer("export", collection.root, "--out", tmp_path / name)
        assert b"zzkey" not in everything(tmp_path / name) and b"theirs=1" in everything(tmp_path / name)
    assert_valid_wacz(tmp_path / "a.wacz")
    assert_valid_bag(tmp_path / "bag")
    assert not verify(Collection.open(tmp_path / "bag/data")).problems
    assert len(RecordedCrawl(tmp_path / "bag/data").responses) == 3 and b"zzkey" in everything(
        collection.root
    )


def test_an_opt_out_holds_for_other_spiders_until_it_is_lifted(new_job):
    job = new_job({"a.nl/": links("/x", "/y", "/z"), "a.nl/x": "x", "a.nl/y": "y", "a.nl/z": "z"}, ["a.nl"])
    job.run(crawl="one").assert_sound()
    answer("control", job.collection, "exclude", "a.nl/x", "a.nl/y")
    (job.collection / "opt-outs.txt").write_text("a.nl/z  # by letter\n")  # the others are only commands
    job.spider = "nl_broad"
    run = job.start(crawl="two", DOWNLOAD_DELAY=600).wait_until(lambda: job.runs[-1].asked, 20)
    assert answer("control", job.collection, "exclude", "a.nl/y", "--undo", "--crawl", "one")["taken_up"]
    answer("control", job.collection, "delay", "0")
    assert {"a.nl/x", "a.nl/y", "a.nl/z"} & set(run.wait(20).asked) == {"a.nl/y"}
    answer("merge", job.collection, "--out", merged := job.folder / "merged")
    answer("control", merged, "exclude", "a.nl/z", "--undo")
    assert (merged / "opt-outs.txt").read_text().count("a.nl/") == 1
    assert (job.collection / "opt-outs.txt").read_text() == "a.nl/z  # by letter\na.nl/x\n"
