"""A second harvest stores only what changed."""

import gzip
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from support import captures
from support.crawl import ARCHIVER, environment
from support.sites import closed_port, in_turn, leaf, prose
from support.web import Script, links, response

SEEDS = ["http://a.nl/"]
MONDAY = "Mon, 03 Mar 2025 10:00:00 GMT"
PAGES = (
    "same",
    "changes",
    "etag",
    "dated",
    "rechunked",
    "unchunked",
    "moved",
    "cut",
    "style.css",
    "copy",
    "file",
)


def chunked(body, size):
    pieces = [body[at : at + size] for at in range(0, len(body), size)] + [b""]
    framed = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    return b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n" + framed


def conditional(header, value, full):
    name = "ETag" if header == "if-none-match" else "Last-Modified"
    return lambda visit: (
        not_modified("X-New: 1", f"{name}: {value}") if visit.header(header) == value else full
    )


def not_modified(*headers):
    return "\r\n".join(["HTTP/1.1 304 Not Modified", *headers, "", ""]).encode()


def prove_validators(job, *pages):
    """Gives the collection an older version of these pages, with other validators."""
    head = b"HTTP/1.1 200 OK\r\nETag: old\r\nLast-Modified: Sat, 01 Mar 2025 10:00:00 GMT\r\n\r\n"
    older = [captures.exchange(f"http://a.nl/{page}", b"old", head) for page in pages]
    captures.harvest(Collection.create(job.collection), older, crawl="older")


def edition(number):
    packed = gzip.compress(
        (prose("etag") + links("/below-etag") + "<img src=/in-etag.png>").encode(), mtime=0
    )
    cut = b"HTTP/1.1 200 OK\r\nETag: c\r\nContent-Length: 99\r\n\r\nbegin"
    return {
        "a.nl/": links(*PAGES),
        "a.nl/same": response(prose("same") + links("/below-same"), headers=[f"X-Edition: {number}"]),
        "a.nl/copy": prose("same") + links("/below-same") if number > 1 else prose("not yet"),
        "a.nl/changes": prose(number),
        "a.nl/etag": conditional(
            "if-none-match", '"v1"', response(packed, headers=['ETag: "v1"', "Content-Encoding: gzip"])
        ),
        "a.nl/dated": conditional(
            "if-modified-since", MONDAY, response(prose("d"), headers=[f"Last-Modified: {MONDAY}"])
        ),
        "a.nl/style.css": conditional(
            "if-none-match",
            "s",
            response("p{background:url(in-css.png)}", mime="text/css", headers=["ETag: s"]),
        ),
        "a.nl/file": response(bytes(range(256)) * 8000, mime="application/pdf"),
        "a.nl/rechunked": chunked(prose("chunks").encode(), 5 + number),
        "a.nl/unchunked": chunked(prose("plain").encode(), 9) if number == 1 else prose("plain"),
        "a.nl/moved": response("moved", 302, headers=[f"Location: /target{number}"]),
        "a.nl/cut": Script(cut, close=True) if number == 1 else response("begin"),
        "a.nl/robots.txt": response("", 404),
        "*": lambda visit: leaf(visit) + prose(number),
    }


def damage(job, record):
    with (job.collection / "archive" / record.file).open("r+b") as file:
        file.seek(record.offset + 30)
        file.write(bytes(40))


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def assert_sound(run):
    assert run.code == 0 and "Traceback" not in run.output, run.output
    indexed = {(line["url"], f"sha1:{line['digest']}") for line in run.index}
    assert {(line.url, line.digest) for line in run.log if line.status > 0} <= indexed
    assert verify(Collection.open(run.collection)).problems == []


def harvest(job, number, **options):
    job.site.routes.update(edition(number))
    run = job.run(crawl=f"h{number}", **options)
    assert_sound(run)
    run.own = {
        key: record
        for key, records in run.captures.items()
        for record in records
        if record.file.startswith(f"h{number}-")
    }
    return run


@pytest.fixture(scope="module")
def harvests(new_module_job):
    job = new_module_job(edition(1), SEEDS)
    prove_validators(job, "etag", "dated", "style.css")
    first = harvest(job, 1)
    second = harvest(job, 2, ARCHIVER_PROCESSES=2)
    (job.collection / "catalog.sqlite").unlink()
    return first, second, harvest(job, 3)


@pytest.mark.parametrize(
    ("page", "original", "profile"),
    [
        *((page, page, "identical-payload-digest") for page in ("same", "rechunked", "moved", "file")),
        *((page, page, "server-not-modified") for page in ("etag", "dated", "style.css")),
        ("copy", "same", "identical-payload-digest"),
    ],
)
def test_a_revisit_names_its_original(harvests, page, original, profile):
    old = harvests[0].own[f"a.nl/{original}"]
    for run in harvests[1:]:
        new = run.own[f"a.nl/{page}"]
        assert new.header("WARC-Type") == "revisit" and new.header("WARC-Profile").endswith(profile)
        assert (new.header("WARC-Truncated") == "length") == (profile == "identical-payload-digest")
        assert new.block.endswith(b"\r\n\r\n") and new.block.count(b"\r\n\r\n") == 1
        assert [
            new.header(f"WARC-{name}")
            for name in ("Refers-To-Target-URI", "Refers-To-Date", "Payload-Digest")
        ] == [old.header(f"WARC-{name}") for name in ("Target-URI", "Date", "Payload-Digest")]


def test_a_revisit_keeps_the_new_headers(harvests):
    own = harvests[1].own
    assert b"X-Edition: 2" in own["a.nl/same"].block and b"/target2" in own["a.nl/moved"].block
    assert b"X-New: 1" in own["a.nl/etag"].block


@pytest.mark.parametrize("page", ["changes", "cut", "unchunked", "robots.txt"])
def test_what_is_new_or_has_no_fit_original_is_stored_whole(harvests, page):
    assert harvests[1].own[f"a.nl/{page}"].header("WARC-Type") == "response"


def test_an_unchanged_pages_links_are_followed_and_recorded(harvests):
    behind = {f"a.nl/{page}" for page in ("below-same", "below-etag", "in-etag.png", "in-css.png")}
    assert all(behind <= run.own.keys() for run in harvests)
    assert sum(row["target_url"] == "http://a.nl/below-etag" for row in harvests[2].links) == 3
    assert harvests[2].summary["totals"]["revisits"] >= 9


def test_a_304_has_a_stand_in_for_replay_that_repair_and_merge_keep(harvests, tmp_path):
    old, collection = harvests[0].own["a.nl/etag"], harvests[2].collection
    [path] = collection.glob("indexes/h3-*.304.cdx")
    lines = path.read_text().splitlines()
    assert [line.split()[0] for line in lines] == ["nl,a)/dated", "nl,a)/etag", "nl,a)/style.css"]
    assert lines[1].split()[-2:] == [str(old.offset), old.file]
    path.unlink()
    assert not harvests[2].verify()["ok"] and harvests[2].archiver("repair")["ok"]
    subprocess.run([*ARCHIVER, "merge", collection, "--out", tmp_path / "m"], env=environment(), check=True)
    assert (tmp_path / "m/indexes" / path.name).read_text().splitlines() == lines


def test_fastwarc_accepts_revisits(harvests):
    [path] = harvests[2].collection.glob("archive/h3-*.warc.gz")
    result = subprocess.run(
        [Path(sys.executable).with_name("fastwarc"), "check", "-p", path], capture_output=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_verify_finds_dangling_revisits_and_a_lost_original_is_stored_again(harvests, new_job):
    job = new_job(edition(4), SEEDS)
    shutil.copytree(harvests[2].collection, job.collection)
    for path in job.collection.glob("*/h1-*"):
        path.unlink()
    run = job.run(crawl="h4")
    assert not any(visit.header("if-none-match") for visit in run.visits)
    assert run.captures["a.nl/same"][-1].header("WARC-Type") == "response"
    problems = [each for each in run.verify()["problems"] if "WARC is missing" not in each["cause"]]
    assert problems and all("dangling" in problem["cause"] for problem in problems)


def test_a_304_whose_original_cannot_be_read_is_asked_again_in_full(new_job):
    job = new_job(edition(1), ["http://a.nl/etag"])
    prove_validators(job, "etag")
    damage(job, job.run(crawl="h1").captures["a.nl/etag"][0])
    second = job.run(crawl="h2")
    assert [bool(visit.header("if-none-match")) for visit in second.visits_to("a.nl/etag")] == [True, False]
    assert "a.nl/below-etag" in second.asked
    [index] = job.collection.glob("indexes/h2-*")
    assert '/etag", "mime": "text/html"' in index.read_text()


def test_odd_304s_lose_nothing(new_job):
    def tagged(full, *headers):
        return lambda visit: not_modified(*headers) if visit.header("if-none-match") else full

    def twin(name):
        return tagged(
            response(prose("twin"), headers=["ETag: t", f"Link: </{name}.css>; rel=stylesheet"]), "ETag: t"
        )

    web = {
        "a.nl/": links("/a.png", "/s.css", "/stray", "/first", "/second"),
        "a.nl/a.png": tagged(response(b"\x89PNG", mime="image/png", headers=["ETag: p"]), "ETag: p"),
        "a.nl/s.css": tagged(
            response("p{background:url(in.png)}", mime="text/css", headers=["ETag: c"]),
            "Content-Type: text/html",
            "ETag: c",
        ),
        "a.nl/stray": in_turn(not_modified("ETag: x"), response(prose("stray"))),
        "a.nl/first": twin("first"),
        "a.nl/second": twin("second"),
        "a.nl/robots.txt": response("", 404),
        "*": leaf,
    }
    job = new_job(web, SEEDS)
    prove_validators(job, "a.png", "s.css", "first", "second")
    for number in range(3):
        run = job.run(crawl=f"h{number}")
        assert_sound(run)
        assert {"a.nl/in.png", "a.nl/first.css", "a.nl/second.css"} <= set(run.asked)
    assert any("not-modified" in str(each.header("WARC-Profile")) for each in run.captures["a.nl/a.png"])
    assert not any(visit.header("if-none-match") for visit in job.site.visits if visit.key == "a.nl/stray")


@pytest.mark.parametrize("named", [(), ('ETag: "2"',)])
def test_a_304_that_does_not_name_our_version_is_not_believed(new_job, named):
    def page(visit):
        full = response(leaf(visit) + version + links("/1", "/2"), headers=[f'ETag: "{version}"'])
        return not_modified(*named) if visit.header("if-none-match") else full

    job, version = new_job({"*": page}, SEEDS), "1"
    prove_validators(job, "", "1", "2")
    job.run(crawl="h1")
    version = "2"
    run = job.run(crawl="h2")
    assert sum(bool(visit.header("if-none-match")) for visit in run.visits) == 1
    assert all(b'ETag: "2"' in run.captures[f"a.nl/{page}"][1].block for page in ("", "1", "2"))


def test_a_stuck_validator_costs_no_version(new_job):
    def stuck(validator):
        return lambda visit: (
            not_modified(validator)
            if visit.header("if-none-match") or visit.header("if-modified-since")
            else response(leaf(visit) + version + links("/dated"), headers=[validator])
        )

    job = new_job({"a.nl/": stuck('ETag: "1"'), "a.nl/dated": stuck(f"Last-Modified: {MONDAY}")}, SEEDS)
    for number, version in enumerate(("first", "first", "second")):
        run = job.run(crawl=f"h{number}")
        assert all(
            any(version.encode() in one.block for one in run.captures[key]) for key in ("a.nl/", "a.nl/dated")
        )


@pytest.mark.parametrize("is_baseline", [False, True])
def test_a_ruined_original_is_stored_again(new_job, is_baseline):
    job = new_job(edition(1), [f"http://a.nl/{page}" for page in ("same", "file", "changes", "unchunked")])
    first = job.run(crawl="h1")
    for record in [first.capture("a.nl/same"), first.capture("a.nl/file")]:
        damage(job, record)
    job.site.routes["a.nl/unchunked"] = prose("plain")
    options = {"collection": job.folder / "next", "ARCHIVER_BASELINE": job.collection} if is_baseline else {}
    [index] = job.run(crawl="h2", **options).collection.glob("indexes/h2-*")
    revisits = {line.split()[0] for line in index.read_text().splitlines() if "warc/revisit" in line}
    assert revisits - {"nl,a)/below-same"} == {"nl,a)/changes"}


def test_a_site_in_another_crawlers_baseline_is_asked_without_compression(new_job):
    def page(visit):
        body = prose(visit.host).encode()
        is_packed = "gzip" in visit.header("accept-encoding")
        return (
            response(gzip.compress(body), headers=["Content-Encoding: gzip"]) if is_packed else response(body)
        )

    job = new_job({"a.nl/": page, "b.nl/": page}, ["http://a.nl/", "http://b.nl/"])
    digest = captures.digest(prose("a.nl").encode())[5:]
    line = f"nl,a)/ 20080430204825 http://www.a.nl:80/ text/html 200 {digest} - - 9 0 IAH-2008-00000.warc.gz"
    run = job.run(ARCHIVER_BASELINE=job.write("old.cdx", [line]))
    assert run.capture("a.nl/").header("WARC-Type") == "revisit"
    assert b"Content-Encoding: gzip" in run.capture("b.nl/").block


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("wayback"), reason="needs pywb's wayback on the PATH")
def test_pywb_replays_both_harvests(harvests, tmp_path):
    (tmp_path / "collections").mkdir()
    (tmp_path / "collections/c").symlink_to(harvests[1].collection)
    with closed_port() as address:
        port = int(address.rpartition(":")[2])

    def replay(run, page):
        stamp = re.sub(r"\D", "", run.own[f"a.nl/{page}"].header("WARC-Date"))[:14]
        return requests.get(f"http://127.0.0.1:{port}/c/{stamp}mp_/http://a.nl/{page}", allow_redirects=False)

    with subprocess.Popen(["wayback", "--bind", "127.0.0.1", "-p", str(port)], cwd=tmp_path) as pywb:
        try:
            while not is_listening(port):
                assert pywb.poll() is None
                time.sleep(0.1)
            for number, run in enumerate(harvests[:2], 1):
                assert all(prose(page)[3:30] in replay(run, page).text for page in ("same", "etag"))
                assert replay(run, "moved").headers["Location"].endswith(f"/target{number}")
        finally:
            pywb.terminate()


def test_it_can_be_switched_off(harvests, new_job):
    job = new_job(edition(4), SEEDS)
    shutil.copytree(harvests[2].collection, job.collection)
    run = harvest(job, 4, ARCHIVER_DEDUP=False)
    assert {record.header("WARC-Type") for record in run.own.values()} == {"response"}
    assert not any(visit.header("if-none-match") for visit in run.visits)


def test_a_baseline_of_cdx_or_cdxj_counts_as_held(harvests, new_job):
    job = new_job(edition(4), SEEDS)
    digest = harvests[0].own["a.nl/file"].header("WARC-Payload-Digest")[5:]
    line = f"nl,oud)/x.pdf 20080430204825 http://oud.nl/x.pdf application/pdf 200 {digest} - - 9 0 x.arc.gz"
    cdx = job.write("old.cdx.gz", gzip.compress(f" CDX N b a m s k r M S V g\n{line}\n".encode()))
    run = harvest(job, 4, ARCHIVER_BASELINE=f"{cdx},{harvests[0].collection}")
    assert run.own["a.nl/file"].header("WARC-Refers-To-Date").startswith("2008-04-30T20:48:25")
    assert run.own["a.nl/etag"].header("WARC-Type") == "revisit" and "a.nl/below-etag" in run.own
    assert not any(visit.header("if-none-match") for visit in run.visits)
    assert "baseline" in run.verify()["notes"][0]
    refused = job.run(crawl="bad", ARCHIVER_BASELINE=job.write("not.cdx", ["hello"]))
    assert (refused.code, refused.visits) == (1, []) and "no CDX or CDXJ line" in refused.output
