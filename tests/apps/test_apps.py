"""Real applications, built with their own tools, are harvested with the defaults and replay as they were."""

import json
import mimetypes
import struct
import time
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

from archiver.collection.layout import Collection
from support.browser import PROGRAM, chromium
from support.command import printed
from support.npm import built
from support.readers import own_wayback, replaying, replaywebpage
from support.web import response

pytestmark = [pytest.mark.slow, pytest.mark.chromium]

TITLES = ["De molen", "Het gemaal", "De sluis", "Het veer", "De vuurtoren"]
WORKS = [
    {"id": n, "title": title, "story": f"{title} staat er al {n + 2}0 jaar."}
    for n, title in enumerate(TITLES)
]
LISTED = 2  # only the search leads to the others
# Each route, and words that it shows when it is complete.
ROUTES = {
    "http://react.example/": TITLES[1],
    "http://react.example/zoeken": TITLES[-1],
    **{f"http://react.example/werk/{work['id']}": work["story"] for work in WORKS},
    "http://vue.example/": TITLES[1],
    **{f"http://vue.example/#/recept/{work['id']}": work["story"] for work in WORKS[:LISTED]},
    "http://leaflet.example/": TITLES[1],
}
APPS = ("react", "vue", "leaflet")
# The text, and the width of each image: 0 if it is broken.
LOOK = "() => [document.body?.innerText ?? '', [...document.images].map(image => image.naturalWidth)]"


def png(name):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    width = 1 + zlib.crc32(name.encode()) % 250  # so that another image in its place shows
    head = b"IHDR" + struct.pack(">IIB4x", width, 1, 8)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(head) + chunk(b"IDAT" + zlib.compress(bytes(width + 1))) + chunk(b"IEND")
    )


def server(dist):
    """As such applications are hosted: an unknown path gets index.html."""

    def answer(visit):
        path = visit.target[1:]
        if path.startswith(("beeld/", "tegels/")):
            return response(png(path), mime="image/png")
        if path == "api/zoeken" and visit.request.startswith(b"POST"):
            number = LISTED + json.loads(visit.request.partition(b"\r\n\r\n")[2])["page"]
            value = {"work": WORKS[number], "hasMore": number < len(WORKS) - 1}
        elif path.startswith("api/werken"):
            value = WORKS[int(path[-1])] if path[-1].isdigit() else WORKS[:LISTED]
        else:
            file = dist / path if (dist / path).is_file() else dist / "index.html"
            return response(file.read_bytes(), mime=mimetypes.guess_type(file)[0])
        return response(json.dumps(value), mime="application/json")

    return answer


def seen(page, find_frame, is_complete, seconds=20):
    """What a visitor who presses "Meer resultaten" gets, once it is complete or the time is up."""
    deadline, look, pressed_at = time.monotonic() + seconds, ["", []], None
    while not is_complete(look) and time.monotonic() < deadline:
        page.wait_for_timeout(100)
        with suppress(PlaywrightError):  # a frame that is still navigating
            if frame := find_frame():
                look = frame.evaluate(LOOK)
                if "Meer resultaten" in look[0] and look[0] != pressed_at:
                    pressed_at = look[0]
                    frame.get_by_text("Meer resultaten").click()
    return look


@pytest.fixture(scope="module")
def harvest(new_module_job):
    web = {f"{name}.example/*": server(built(Path(__file__).with_name(name)) / "dist") for name in APPS}
    seeds = [f"http://{name}.example/" for name in APPS]
    return new_module_job(web, seeds, render=None, ARCHIVER_GUESS_URLS=None).run()


@pytest.fixture(scope="module")
def live(harvest):
    """By route."""
    looks = {}
    with sync_playwright() as playwright:
        rules = f"--host-resolver-rules=MAP *.example 127.0.0.1:{harvest.site.port}, MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=[rules])
        for url, words in ROUTES.items():
            page = browser.new_page()
            page.goto(url)
            looks[url] = seen(
                page, lambda page=page: page, lambda look, words=words: words in look[0] and all(look[1])
            )
            assert words in looks[url][0] and all(looks[url][1])
            page.close()
    return looks


def replayed(page, address, expected):
    def frame():
        return next((each for each in page.frames if "mp_/" in each.url), None)

    for _ in range(3):  # the first load of ReplayWeb.page can hang before it shows anything
        page.goto("about:blank")
        page.goto(address)
        if (look := seen(page, frame, expected.__eq__))[0]:
            break
    return look


def test_all_that_a_visitor_gets_is_held(harvest, live):
    assert harvest.code == 0, harvest.output
    visited = {visit.key for visit in harvest.site.visits[len(harvest.visits) :]}
    assert sum("/tegels/" in key for key in visited) >= 12
    assert {key for key in visited if not key.endswith("favicon.ico")} - set(harvest.captures) == set()


def test_pywb_shows_every_route_as_it_was(harvest, live):
    with replaying(Collection.open(harvest.collection), own_wayback()) as (_, port, _), chromium() as browser:
        page, address = browser.new_page(), f"http://127.0.0.1:{port}/{harvest.collection.name}/2999/"
        assert {url: replayed(page, address + url, look) for url, look in live.items()} == live


def test_replaywebpage_shows_every_route_as_it_was(harvest, live, tmp_path):
    printed("export", harvest.collection, "--out", tmp_path / "a.wacz")
    with replaywebpage(tmp_path / "a.wacz") as address, chromium() as browser:
        page = browser.new_page()
        shown = {
            url: replayed(page, f"{address}?url={quote(url, safe='')}", look) for url, look in live.items()
        }
    assert shown == live
