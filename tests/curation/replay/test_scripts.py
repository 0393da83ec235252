"""What a page's scripts asked for is found again, by our replay, by pywb alone, and by ReplayWeb.page."""

import json
import shutil
from urllib.request import Request

import pytest

from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import renderings_of
from archiver.curation.replay.captures import Captures
from archiver.refresh.view import publish_view
from archiver.web.rendering import PageRequest
from archiver.web.urls.surt import surt
from support.browser import chromium
from support.captures import NOON, exchange, harvest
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
from support.renderings import post, running
from support.web import response

A = "http://a.example/"
FORM, JSON, MULTIPART = (
    "application/x-www-form-urlencoded",
    "application/json",
    "multipart/form-data; boundary=B0",
)


def multipart(value):
    part = '--B0\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
    return (part.format("kind", "a b") + part.format("n", value) + "--B0--\r\n").encode()


def bodies(n):
    """Each kind of body, in a version that differs from the others only in `n`."""
    nested = {
        "q": "é & ü #1 'a' \"b\" \\ ~*",
        "v": {"ids": [1, n, 2.5], "on": True, "no": None, "e": ""},
    }
    return [
        (JSON, json.dumps(nested).encode()),
        (JSON + "; charset=utf-8", json.dumps([{"token": f"t{n}", "q": "100% x"}]).encode()),
        (JSON, json.dumps({"query": "{ field }\n" * 200, "variables": {"page": n}}).encode()),
        (FORM, f"z=caf%C3%A9+au%26lait&a={n}&colour=%23fff".encode()),
        (MULTIPART, multipart(f"é{n}")),
        ("text/plain;charset=UTF-8", json.dumps({"text": n}).encode()),
        ("text/plain;charset=UTF-8", f"plain text {n}".encode()),
        ("application/octet-stream", bytes([0, 1, n, 127, 62, 63])),
        ("application/x-protobuf", bytes([8, n, 255, 254, 128])),
    ]


POSTS = [
    post(f"{A}api{kind}{'?v=1' * (kind % 2)}", body, content_type)
    for n in (1, 2, 3)
    for kind, (content_type, body) in enumerate(bodies(n))
] + [post(A + "api0", b"")]
# ReplayWeb.page ignores a text that is no JSON, and bytes that are no UTF-8.
NOT_TOLD_APART = {A + "api6", A + "api8"}
ANSWERS = [str(number) for number in range(len(POSTS))]
ASK = """posts => Promise.all(posts.map(([url, headers, body]) =>
    fetch(url, {method: "POST", headers, body: new Uint8Array(body)}).then(answer => answer.text())))"""


def fill(collection, count):
    """Pages that put the others in blocks of an index, far apart."""
    urls = [
        f"{start}{number}"
        for start in (A + "api0-", A + "api5/", "http://a.nl/echo-")
        for number in range(count)
    ]
    harvest(collection, [exchange(url, b"") for url in urls], crawl="filling")


@pytest.fixture
def posted(tmp_path):
    collection = Collection.create(tmp_path / "site")
    with running(collection) as run:
        run.page(A, b"<p>Page")
        run.answer(PageRequest(A + "api0", "resource"), b"The GET", started=NOON - 86400)
        run.answer(post(A + "api0", b"", method="OPTIONS"), b"")
        for number, request in enumerate(POSTS):
            run.answer(request, b"%d" % number, started=NOON + number / 100)
    return collection


def assert_answers(address):
    def answer(request):
        with fetch(Request(address + request.url, request.body, request.headers)) as answered:
            return answered.read().decode()

    assert list(map(answer, POSTS)) == ANSWERS
    with fetch(f"{address}{A}api0") as answered:
        assert answered.read() == b"The GET"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["site", "current"])
def test_our_replay_finds_each_post(posted, name):
    publish_view(posted)
    with replaying(posted, own_wayback(), *["--current"] * (name == "current")) as (_, port, _):
        assert_answers(f"http://127.0.0.1:{port}/{name}/2026id_/")


@pytest.mark.slow
def test_pywb_alone_finds_each_post_in_our_index(posted, tmp_path):
    (tmp_path / "collections").mkdir()
    (tmp_path / "collections/c").symlink_to(posted.root)
    with pywb_alone(tmp_path) as address:
        assert_answers(f"{address}2026id_/")


@pytest.mark.slow
@pytest.mark.parametrize("filling", [0, 3100])
def test_replaywebpage_finds_each_post(posted, tmp_path, filling):
    fill(posted, filling)
    printed("export", posted.root, "--out", tmp_path / "a.wacz")
    with replaywebpage(tmp_path / "a.wacz") as address, chromium() as browser:
        frame = opened_in_replaywebpage(browser, address, A)
        answers = frame.evaluate(ASK, [[each.url, each.headers, list(each.body)] for each in POSTS])
        wrong = [each.url for each, *pair in zip(POSTS, ANSWERS, answers, strict=True) if len(set(pair)) > 1]
        assert set(wrong) <= NOT_TOLD_APART and set(answers) <= set(ANSWERS)
        assert frame.evaluate("fetch('/api0').then(answer => answer.text())") == "The GET"


@pytest.mark.parametrize(
    ("stored", "asked", "is_found"),
    [
        ("d?id=1&t=1740830400250", "d?t=1740830999999&id=1", True),
        ("d?0.123456789012", "d?0.98765432101", True),
        ("d?id=1&nonce=k3j4h5", "d?id=1&nonce=zz81xq", True),
        ("d?id=1&t=1740830400250", "d?id=2&t=1740830400250", False),
        ("d?id=123456", "d?id=123457", False),
        ("d?r=1", "d?r=2", False),
    ],
)
def test_only_a_time_or_a_random_number_may_differ(tmp_path, stored, asked, is_found):
    collection = Collection.create(tmp_path / "site")
    with running(collection) as run:
        run.answer(PageRequest(A + stored, "resource"), b"data")
        run.page(A + "page" + stored, b"<p>Another page")
    captures = Captures(collection, print)
    assert bool(captures.answer_alike("2025", surt(A + asked))) == is_found
    assert not captures.answer_alike("2025", surt(A + "page" + asked))


APP = """
import {show} from "./show.js"
const text = answer => answer.text()
const send = (url, body, headers) => fetch(url, {method: "POST", body, headers})
const json = {"Content-Type": "application/json"}, form = new FormData()
form.append("part", "multipart")
show(await Promise.all([
    import("./la" + "zy.js").then(module => module.default),
    fetch("/da" + "ta").then(text),
    ...["een", "twee"].map(id => send("/echo", JSON.stringify({id}), json).then(text)),
    send("/echo", new URLSearchParams({field: "form"})).then(text),
    send("/echo", form).then(text),
    send("http://api.com/echo", JSON.stringify({id: "cors"}), json).then(text),
    fetch("/fresh?id=clock&t=" + Date.now()).then(text),
    fetch("/fresh?id=chance&x=" + Math.random()).then(text),
    new Promise(done => new Worker("/work" + "er.js").onmessage = event => done(event.data)),
]))"""
WORDS = "lazy data een twee form multipart cors clock chance worker"
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "content-type"}


def echo(visit):
    body = visit.request.partition(b"\r\n\r\n")[2].decode() + visit.target
    return response(
        next((word for word in WORDS.split()[2:] if word in body.replace("form-", "")), ""), 200, JSON, CORS
    )


def script(text):
    return response(text, mime="text/javascript")


@pytest.mark.slow
@pytest.mark.chromium
def test_a_page_that_scripts_build_shows_the_same_text_in_both_readers(new_job, tmp_path):
    routes = {
        "a.nl/": "<title>Shell</title><main></main><script type=module src=/app.js></script>",
        "a.nl/app.js": script(APP),
        "a.nl/show.js": script(
            "export const show = all => document.querySelector('main').append(all.join(' '))"
        ),
        "a.nl/lazy.js": script("export default 'lazy'"),
        "a.nl/worker.js": script(
            "fetch('/for-' + 'worker').then(r => r.text()).then(text => postMessage(text))"
        ),
        "a.nl/data": response("data", mime=JSON),
        **dict.fromkeys(["a.nl/echo", "api.com/echo", "a.nl/fresh?*", "a.nl/for-worker"], echo),
    }
    run = new_job(routes, ["http://a.nl/"], render="auto", ARCHIVER_GUESS_URLS=True).run()
    assert run.code == 0 and run.verify()["ok"], run.output
    collection = Collection.open(run.collection)
    [rendering] = renderings_of(collection)
    assert (rendering.text().strip(), rendering.screenshot()[1:4]) == (WORDS, b"PNG")

    def assert_shown(frame):
        frame.locator("main:not(:empty)").wait_for()
        assert frame.inner_text("main") == WORDS

    with chromium() as browser:
        with replaying(collection, own_wayback()) as (_, port, _):
            page = browser.new_page()
            page.goto(f"http://127.0.0.1:{port}/collection/2999/http://a.nl/")
            assert_shown(frame_of(page, "http://a.nl/"))
        for filling in (0, 3100):
            fill(collection, filling)
            printed("export", collection.root, "--out", tmp_path / f"{filling}.wacz")
            with replaywebpage(tmp_path / f"{filling}.wacz") as address:
                assert_shown(opened_in_replaywebpage(browser, address, "http://a.nl/"))


@pytest.mark.slow
@pytest.mark.chromium
@pytest.mark.parametrize("is_at_hand", [True, False])
def test_a_page_whose_scripts_are_in_a_baseline_is_rendered(new_job, tmp_path, is_at_hand):
    routes = {
        "a.nl/": "<main></main><script src=/app.js></script>",
        "a.nl/app.js": script(
            "fetch('/da' + 'ta').then(r => r.text()).then(text => document.body.append(text))"
        ),
        "a.nl/data": response("Old", mime=JSON),
    }
    job = new_job(routes, ["http://a.nl/"], render="auto")
    first = job.run().collection
    if not is_at_hand:
        shutil.rmtree(first / "archive")
    routes["a.nl/data"] = response("New", mime=JSON)
    run = job.run(collection=tmp_path / "second", ARCHIVER_BASELINE=first)
    run.assert_sound()
    assert [each.text().strip() for each in renderings_of(Collection.open(run.collection))] == ["New"]
    assert [run.capture(key).type for key in ("a.nl/", "a.nl/app.js")] == ["revisit"] * 2
