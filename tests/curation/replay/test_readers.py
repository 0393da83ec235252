"""What a visitor sees: asked of the endpoint alone, of pywb, and of ReplayWeb.page."""

import gzip
import json
import random
import shutil
import subprocess
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

from archiver.collection.layout import Collection
from archiver.collection.warc.records import Original, Provenance, Revisit
from archiver.curation.replay import index
from archiver.curation.replay.captures import Captures
from archiver.curation.replay.endpoint import serving
from archiver.refresh.view import publish_view
from archiver.web.http.codings import zstd
from support.browser import chromium
from support.captures import NOON, contents, exchange, flip, harvest, index_entries, writer_for
from support.command import printed
from support.readers import (
    fetch,
    frame_of,
    opened_in_replaywebpage,
    own_wayback,
    pywb_alone,
    replaying,
    replaywebpage,
)
from support.validators import assert_valid_wacz

A = "http://a.example/"
DAY_ONE, DAY_TWO, LATER = "20250301120000", "20250302120000", "2999"
CSS, CHUNKED = "Content-Type: text/css", "Transfer-Encoding: chunked"
FILM = random.Random(1).randbytes(5 << 20)
STYLED = b"".join(b"<link rel=stylesheet href=/%d.css>" % n for n in range(4)) + b"<p>Styled"
COLOURS = {"color": 0, "background-color": 1, "border-top-color": 2, "outline-color": 3}


def head(*fields, status="200 OK"):
    if not any(field.startswith("Content-Type") for field in fields) and status[0] != "3":
        fields += ("Content-Type: text/html",)
    return "\r\n".join([f"HTTP/1.1 {status}", *fields, "\r\n"]).encode("latin-1")


def sent(url, body=b"", start=None, day=0, **more):
    return exchange(
        url if "://" in url else A + url, body, start or head(), started=NOON + day * 86400, **more
    )


def moved(url, target):
    return sent(url, b"", head(f"Location: {target}", status="301 Moved"))


def style(number):
    return b"p { %s: rgb(1, 2, 3) }" % list(COLOURS)[number].encode()


def revisit(collection, pairs, *, is_elsewhere=False):
    """Each pair is an exchange and that of its original. The head of a third is what a 304 confirms."""
    places = {entry["url"]: f"{entry['filename']} {entry['offset']}" for entry in index_entries(collection)}
    writer = writer_for(collection, "again")
    for capture, first, *confirmed in pairs:
        place = places[first.url] if capture.head.status == 304 else ""
        original = Original(first.url, round(first.started * 1e6), first.payload_digest, place, is_elsewhere)
        inherited = {"content-type": (*confirmed, first)[0].head.get("content-type")} if place else {}
        provenance = Provenance(None, "", A, "page")
        position = writer.write(capture, provenance, Revisit(original, [], inherited))
        writer.add_links(position, capture, [])
    writer.close({position.warc: position.end})


def write_styled_page(collection):
    """A second day on which nothing has changed, in the ways that a server can say so."""
    unchanged = head(status="304 Not Modified")
    first = [
        sent("styled", STYLED),
        sent("0.css", style(0), head(CSS)),
        sent("1.css", brotli.compress(style(1)), head(CSS, "Content-Encoding: br")),
        sent("2.txt", style(2), head("Content-Type: text/plain")),
        sent("3.css", style(3), head(CSS, f"Content-Length: {len(style(3))}")),
    ]
    copy = sent("2.css", b"", head(CSS))
    harvest(collection, first, crawl="styled")
    revisit(
        collection,
        [
            *((sent(each.url, b"", unchanged, day=1), each) for each in first[:3]),
            (copy, first[3]),
            (sent("2.css", b"", unchanged, day=1), first[3], copy),
            (sent("3.css", b"", head(CSS, CHUNKED), day=1), first[4]),
        ],
    )


TWINS = [
    *(f"{scheme}://{host}.example/" for scheme in ("http", "https") for host in ("t", "www.t", "www2.t")),
    *(A + path for path in ("Kaart", "kaart", "kaart/", "q?a=1&b=2", "q?b=2&a=1", "q?a=X", "q?a=x")),
    *(A + path for path in ("caf%C3%A9", "a+b?c=d%26e+f", "%7Bx%7D*")),
]
SEEN = [
    *((url, LATER, url.encode()) for url in TWINS),
    ("https://www.a.example/Kaart", LATER, (A + "Kaart").encode()),
    *((A + name, LATER, b"<p>Packed") for name in ("br", "zstd", "gzip", "twice", "chunks", "not-packed")),
    *((A + name, LATER, b"<p>Odd") for name in ("no-version", "icy", "no-head", "bare", "wrong-length")),
    *((url, LATER, b"Arrived") for url in ("http://r.example/", "https://r.example/", A + "Old", A + "gate")),
    (A + "cut", LATER, b"Whole"),
    (A + "cut", DAY_TWO, b"Who"),  # the calendar offers it
    (A + "retried", DAY_ONE, b"Whole"),
    (A + "only-cut", LATER, b"Who"),
    (A + "versions", DAY_ONE, b"First"),
    (A + "versions", LATER, b"Second"),
    (A + "damaged", LATER, b"Sound"),
    (A + "logo", LATER, b"Logo"),
    (A + "far", LATER, b"Far"),
    (A + "styled", DAY_TWO, STYLED),
    *((f"{A}{number}.css", DAY_TWO, style(number)) for number in range(4)),
    (A + "film", LATER, FILM),
    (A + "hidden", LATER, None),
    (A + "never", LATER, None),
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    collection = Collection.create(tmp_path_factory.mktemp("readers") / "site")
    packed, hidden, far = b"<p>Packed", sent("hidden", b"Logo"), sent("far", b"Far")
    first = [
        *(sent(url, url.encode()) for url in TWINS),
        sent("br", brotli.compress(packed), head("Content-Encoding: br")),
        sent("zstd", zstd.compress(packed), head("Content-Encoding: zstd")),
        sent("gzip", gzip.compress(packed), head("Content-Encoding: gzip")),
        sent("twice", brotli.compress(gzip.compress(packed)), head("Content-Encoding: gzip, br")),
        sent("not-packed", packed, head("Content-Encoding: gzip")),
        sent("chunks", b"3\r\n<p>\r\n6\r\nPacked\r\n0\r\n\r\n", head(CHUNKED), payload=packed),
        sent("no-version", b"<p>Odd", b"HTTP 200\r\nContent-Type: text/html\r\n\r\n"),
        sent("icy", b"<p>Odd", b"ICY 200 OK\r\nBad name: \xe9\r\nX-Name: \xe9\r\n\r\n"),
        sent("no-head", b"Odd", b"<p>"),
        sent("bare", b"<p>Odd", b"\nHTTP/1.0 200\nContent-Type: text/html\n\n"),
        sent("wrong-length", b"<p>Odd", head("Content-Length: 900")),
        moved("http://r.example/", "https://r.example/"),
        moved("https://r.example/", "https://www2.r.example/"),
        sent("https://www.r.example/", b"Another site"),
        sent("https://www2.r.example/", b"Arrived"),
        *(moved("Old", "/old"), sent("old", b"Arrived")),
        *(sent("gate", b"Arrived", day=-1), moved("gate", "/gate")),
        *(sent("cut", b"Whole"), sent("cut", b"Who", day=1, truncated="disconnect")),
        *(sent("retried", b"Who", truncated="time"), sent("retried", b"Whole", day=0.001)),
        *(
            sent("only-cut", b"Gone", head(status="404 No")),
            sent("only-cut", b"Who", day=1, truncated="time"),
        ),
        *(sent("versions", b"First"), sent("versions", b"Second", day=1), sent("damaged", b"Sound")),
        sent("film", FILM, head("Content-Type: video/mp4")),
        sent(
            "module", b"<p></p><script type=module src=/m.js></script>", head("Cache-Control: max-age=9999")
        ),
        sent("m.js", b"import {text} from '/n.js'; document.querySelector('p').append(text)", script()),
        sent("n.js", b"export const text = 'From a module'", script()),
        sent("v.js?v=1", b"Guessed", script()),
        sent("refused", b"<p>No entry<script src=/lost.js></script>", head(status="403 Forbidden")),
        sent("lost.js", b"document.querySelector('p').append(' at all')", script(status="500 Error")),
        hidden,
    ]
    harvest(collection, first)
    [position] = harvest(collection, [sent("damaged", b"Ruined", day=1)], crawl="ruined")
    [entry] = (entry for entry in index_entries(collection) if entry["filename"] == position.warc)
    flip(collection.warc_path(position.warc), int(entry["offset"]) + int(entry["length"]) - 6)
    revisit(collection, [(sent("logo", day=1), hidden)])
    revisit(collection, [(sent("far", day=1), far)], is_elsewhere=True)
    write_styled_page(collection)
    harvest(Collection.create(collection.root.parent / "baseline"), [far])
    (collection.root / "takedown.txt").write_text(A + "hidden\n")
    return collection


def script(**more):
    return head("Content-Type: text/javascript", "Cache-Control: max-age=9999", **more)


@pytest.fixture
def collection(source, tmp_path):
    return Collection.open(shutil.copytree(source.root, tmp_path / "site"))


def read(address, **headers):
    with suppress(HTTPError), fetch(Request(address, headers=headers), timeout=60) as response:
        return response.read()
    return None


@contextmanager
def endpoint(captures):
    """Asks for a URL and a time as pywb does, and gives the body."""
    with serving(captures) as source:

        def show(url, time=LATER):
            query = urlencode({"url": url, "closest": time, "mode": "resource"})
            line = read(source["index"]["api_url"].partition("?")[0] + "?" + query)
            if not line:
                return None
            with fetch(source["archive_paths"] + json.loads(line.split(b" ", 2)[2])["filename"]) as response:
                record = next(ArchiveIterator(response, verify_http=True))
                assert record.http_headers.get_statuscode() == "200" and record.rec_type == "response"
                assert url[-4:] != ".css" or record.http_headers["Content-Type"] == "text/css"
                return record.raw_stream.read()

        yield show


def test_the_endpoint_gives_what_was_captured(source):
    before, baseline = contents(source), Collection.open(source.root.parent / "baseline")
    with endpoint(Captures(source, pytest.fail, baselines=[baseline])) as show:
        assert [(url, time) for url, time, body in SEEN if show(url, time) != body] == []
    assert contents(source) == before


def test_a_changed_list_holds_at_once_and_a_bad_one_hides_all(collection):
    said, path = [], collection.root / "takedown.txt"
    with endpoint(Captures(collection, said.append)) as show:
        path.write_text("a.example/versions\n")
        assert (show(A + "versions"), show(A + "hidden")) == (None, b"Logo")
        path.write_text("a.example/versions\nre:[\n")
        assert (show(A + "versions"), show(A + "hidden")) == (None, None)
        assert sum("Nothing is shown" in line and str(path) in line for line in said) == 1
        path.unlink()
        assert show(A + "versions") == b"Second"
        harvest(collection, [sent("versions", b"Third", day=2)], crawl="new")
        assert show(A + "versions") == b"Third"


def test_the_current_view_has_whole_pages_and_nothing_that_is_taken_down(collection):
    odd = sent("versions", b"Odd but whole", b"HTTP/1.0 200\n\n", day=2)
    harvest(collection, [odd], crawl="new")
    (collection.root / "current").mkdir()
    (collection.root / "current/config.yaml").write_text("collections: {}")
    view = publish_view(collection)
    assert not (view / "config.yaml").exists() and "/hidden" not in (view / "current.cdxj").read_text()
    assert f"example,a)/cut {DAY_ONE} " in (view / "current.cdxj").read_text()
    with endpoint(Captures(collection, print, view=view)) as show:
        bodies = [show(A + name, DAY_ONE) for name in ("cut", "only-cut", "versions", "logo", "2.css")]
        assert bodies == [b"Whole", b"Who", b"Odd but whole", b"Logo", style(2)]
        (collection.root / "takedown.txt").write_text("a.example/cut\n")
        assert (show(A + "cut"), show(A + "hidden")) == (None, b"Logo")


@pytest.mark.parametrize("is_merged", [False, True])
def test_many_indexes_are_searched_as_one(tmp_path, monkeypatch, is_merged):
    monkeypatch.setattr(index, "MERGED_AT_ONCE", 20)
    chance, lines = random.Random(2), {}

    def write(name):
        keys = (f"nl,a)/{chance.randrange(300)}{'x' * chance.choice([0, 0, 0, 3000])}" for _ in range(60))
        place = (
            {"url": key, "filename": name, "offset": str(n), "length": "1"} for n, key in enumerate(keys)
        )
        lines[name] = sorted(f"{each['url']} {DAY_ONE} {json.dumps(each)}\n".encode() for each in place)
        (tmp_path / "draft").write_bytes(b"".join(lines[name]))
        (tmp_path / "draft").replace(tmp_path / f"{name}.cdxj")

    def check():
        everything = sorted(line for some in lines.values() for line in some)
        for start in ("", "nl,a)/1", "nl,a)/0 ", "nl,a)/99", "nl,a)/150 ", "nl,b"):
            found = [capture.line() for capture in searched.between(start, start + "~")]
            assert found == [line for line in everything if line.startswith(start.encode())]

    for number in range(45):
        write(str(number))
    searched = index.Index(tmp_path)
    if is_merged:
        searched.merge()
    check()
    write("3")
    write("new")
    (tmp_path / "damaged.cdxj").write_bytes(b"nl,a)/1 2025 {\nnl,a)/1 2025 []\n\xff")
    check()


@pytest.mark.slow
def test_pywbs_own_rules_hide_more_but_open_nothing(collection):
    (collection.root / "acl").mkdir()
    rules = {"example,a)/versions": "exclude", "example,a)/hidden": "allow"}
    lines = (f'{key} - {{"access": "{access}"}}\n' for key, access in rules.items())
    (collection.root / "acl/rules.aclj").write_text("".join(lines))
    with replaying(collection, own_wayback()) as (_, port, _):
        shown = [
            read(f"http://127.0.0.1:{port}/site/id_/{A}{name}") for name in ("versions", "hidden", "logo")
        ]
    assert shown == [None, None, b"Logo"]


@pytest.mark.slow
def test_pywb_shows_what_was_captured(source):
    with replaying(source, own_wayback(), "--baseline", source.root.parent / "baseline") as (_, port, _):
        address = f"http://127.0.0.1:{port}/site/"
        assert [(url, time) for url, time, body in SEEN if read(f"{address}{time}id_/{url}") != body] == []
        assert b"<p>Packed" in read(f"{address}mp_/{A}br")
        assert read(f"{address}id_/{A}film", Range="bytes=3000000-3000009") == FILM[3000000:3000010]
        assert read(f"{address}id_/{A}v.js?v=2") == b"Guessed"

        def listed(query):
            return [json.loads(line) for line in read(f"{address}cdx?output=json&{query}").splitlines()]

        assert [line["timestamp"] for line in listed(f"url={A}styled")] == [DAY_ONE, DAY_TWO]
        assert [line["timestamp"] for line in listed(f"url={A}cut&sort=reverse&limit=1")][:1] == [DAY_TWO]
        assert len(listed("url=t.example&matchType=host")) == 6
        assert len(listed(f"url={A}v*&limit=2")) == 2
        assert [line["url"] for line in listed("url=*.example&filter=mime:video&limit=1")] == [A + "film"]


def assert_styled(frame):
    paragraph = frame.get_by_text("Styled")
    colours = {name: paragraph.evaluate(f"p => getComputedStyle(p)['{name}']") for name in COLOURS}
    assert colours == dict.fromkeys(COLOURS, "rgb(1, 2, 3)")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["site", "current"])
def test_a_browser_gets_modules_and_styles_from_pywb_until_they_are_taken_down(collection, name):
    publish_view(collection)
    options = ["--current"] if name == "current" else []
    with replaying(collection, own_wayback(), *options) as (_, port, _), chromium() as browser:
        page, address = browser.new_page(), f"http://127.0.0.1:{port}/{name}/{DAY_TWO}"
        page.goto(f"{address}/{A}styled")
        assert_styled(frame_of(page, A + "styled"))
        page.goto(f"{address}/{A}refused")
        assert frame_of(page, A + "refused").inner_text("body") == "No entry"
        assert page.evaluate("url => fetch(url).then(r => r.status)", f"{address}mp_/{A}refused") == 403
        page.goto(f"{address}/{A}module")
        frame_of(page, A + "module").get_by_text("From a module").wait_for()
        (collection.root / "takedown.txt").write_text(f"{A}module\n{A}n.js\n")
        for mode in ("mp_", "id_", "ir_", "js_"):
            for url in ("module", "n.js"):
                assert (
                    page.evaluate("url => fetch(url).then(r => r.status)", f"{address}{mode}/{A}{url}") == 404
                )


# The keys of pywb and ReplayWeb.page differ for each of these, and lie blocks apart.
FAR_APART = [A + "m/", A + "m//z", A + "%7Ez", A + "caf%C3%A9", A + "q?a-b=1&a=2", A + "z?sid=" + "0" * 32]
COPIES = [A + "copy-1", A + "copy-2"]  # of a page that is taken down


@pytest.fixture(scope="module", params=[0, 3100])
def wacz(request, tmp_path_factory):
    collection = Collection.create(tmp_path_factory.mktemp("wacz") / "site")
    write_styled_page(collection)
    filling = [f"{A}{start}{n}" for start in ("m-", "m/a") for n in range(request.param)]
    harvest(collection, [sent(url, b"<p>Text of " + url.encode()) for url in FAR_APART + filling])
    harvest(collection, [sent(FAR_APART[0], b"<p>Te", day=1, truncated="disconnect")], crawl="cut")
    hidden = sent("hidden", brotli.compress(b"<p>Text of a copy"), head("Content-Encoding: br"))
    harvest(collection, [hidden], crawl="hidden")
    copies = [sent(url, b"", head("Content-Encoding: br", CHUNKED), day=1) for url in COPIES]
    revisit(collection, [(copy, hidden) for copy in copies])
    (collection.root / "takedown.txt").write_text(hidden.url)
    path = collection.root.parent / "a.wacz"
    printed("export", collection.root, "--out", path)
    assert_valid_wacz(path)
    return path


@pytest.mark.slow
def test_replaywebpage_finds_pages_and_styles_in_a_wacz(wacz):
    with replaywebpage(wacz) as address, chromium() as browser:
        for url in [A + "styled", *FAR_APART[:2], *COPIES]:
            frame = opened_in_replaywebpage(browser, address, url, DAY_TWO)
            if url in FAR_APART:
                assert frame.inner_text("body") == f"Text of {url}"
            elif url in COPIES:
                assert frame.inner_text("body") == "Text of a copy"
            else:
                assert_styled(frame)
            frame.page.close()


@pytest.mark.slow
def test_pywb_alone_finds_pages_and_styles_in_a_wacz(wacz, tmp_path):
    wayback = own_wayback()
    for words in (["init", "c"], ["add", "--unpack-wacz", "c", wacz]):
        subprocess.run([wayback.with_name("wb-manager"), *words], cwd=tmp_path, check=True)
    with pywb_alone(tmp_path) as address:
        for url in FAR_APART:
            assert read(f"{address}id_/{url}") == f"<p>Text of {url}".encode()
        assert {read(f"{address}id_/{url}") for url in COPIES} == {b"<p>Text of a copy"}
        for number in range(4):
            with fetch(f"{address}{DAY_TWO}cs_/{A}{number}.css") as response:
                assert (response.read(), response.headers["Content-Type"]) == (style(number), "text/css")
