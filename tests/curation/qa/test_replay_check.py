"""`qa --replay`, with a real harvest, pywb and Chromium."""

import json
import shutil
from io import BytesIO

import pytest
from PIL import Image

from support.browser import chromium, opened
from support.command import answered, invoke, printed
from support.readers import own_wayback
from support.web import links, redirect, response

pytestmark = [pytest.mark.slow, pytest.mark.chromium]

PROSE = "<p>" + "Het museum toont de geschiedenis van de polder en van wie er woonden. " * 12
HOSTILE = "</p><script>alert(1)</script><img src=x> geheim verhaal"
CHANGING = """<h1>Museum</h1><p id=clock></p><input autofocus><div id=slide style="font-size:110px"></div>
<img src=/dead.png><script type=module src=/main.js></script>
<div id=cookie-banner role=dialog style="position:fixed;bottom:0;background:#ccc">Wij gebruiken cookies.
<button onclick="document.cookie='consent=no';this.parentNode.remove()">Weigeren</button></div>"""
# Another slide comes first in replay, as it does when the timing differs.
MAIN = """
const slides = ["Zomer aan het water met de hele familie", "Winterse schaatstocht langs elf Friese steden"];
let n = self.wbinfo ? 1 : 0;
const show = () => (slide.textContent = slides[n++ % 2]);
show(); setInterval(show, 8000);
setInterval(() => (clock.textContent = performance.now()), 100);
fetch("/count?visitor=" + performance.now());
"""


def script(code):
    return f"{PROSE}<p id=out></p><script>const show = (text) => (out.textContent = text); {code}</script>"


def picture(size=40):
    Image.linear_gradient("L").resize((size, size)).save(png := BytesIO(), "PNG")
    return response(png.getvalue(), mime="image/png")


def data(value):
    return response(json.dumps(value), mime="application/json")


POST = "fetch('/api', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{\"n\":1}'})"
SOUND = {
    "changing.example/": CHANGING,
    "changing.example/main.js": response(MAIN, mime="text/javascript"),
    "changing.example/count*": response("", 204),
    "posts.example/": redirect("/start"),
    "posts.example/start": script(f"{POST}.then((r) => r.json()).then(show)"),
    "posts.example/api": data("antwoord " * 50),
}
# By site: its page, and the capture that is removed.
DAMAGED = {
    "style": (f"<link rel=stylesheet href=/a.css>{PROSE}", "a.css"),
    "image": (f"<img src=/a.png>{PROSE}", "a.png"),
    "script": ("<script src=/a.js></script>", "a.js"),
    "api": (script("fetch('/a.json').then((r) => r.json()).then(show)"), "a.json"),
    "post": (script(f"{POST}.then((r) => r.json()).then(show)"), "api"),
    "alike": (script("fetch('/a.json?page=1'); fetch('/a.json?page=2')"), "a.json?page=2"),
    "page": (PROSE, ""),
}
FILES = {
    "a.css": response("p { color: navy }", mime="text/css"),
    "a.png": picture(),
    "a.js": response("document.write('<h1>Welkom</h1>')", mime="text/javascript"),
    "a.json*": lambda visit: data(f"{HOSTILE} {visit.key}"),
    "api": data("antwoord"),
}
# Replay does not rewrite an address in image-set().
ESCAPE = "<style>p { background: image-set('http://escape.example/a.png' 1x) }</style>"
BROKEN = {
    "escape.example/": ESCAPE + PROSE,
    "escape.example/a.png": picture(50),
    "broken.example/": script("if (self.wbinfo) document.body.innerHTML = '<h3>Er ging iets mis</h3>'"),
}


def checked(collection, *more):
    result = invoke("qa", collection, "--replay", "--json", "--wayback", own_wayback(), *more)
    return result.exit_code, json.loads(result.stdout)


def remove_captures(collection, urls):
    for index in collection.glob("indexes/*.cdxj"):
        lines = index.read_text().splitlines(keepends=True)
        index.write_text("".join(ln for ln in lines if json.loads(ln.split(" ", 2)[2])["url"] not in urls))


@pytest.fixture(scope="module")
def harvest(new_module_job):
    web = SOUND | BROKEN | {f"{name}.example/": page for name, (page, _) in DAMAGED.items()}
    web |= {f"{name}.example/{path}": file for name in DAMAGED for path, file in FILES.items()}
    seeds = [f"http://{key}" for key in web if key.endswith("/")]
    run = new_module_job(web, seeds, render="always", crawl="c").run()
    assert run.code == 0, run.output
    shutil.copytree(run.collection / "indexes", whole := run.collection.with_name("indexes"))
    remove_captures(run.collection, {f"http://{name}.example/{lost}" for name, (_, lost) in DAMAGED.items()})
    found = checked(run.collection)
    shutil.copytree(whole, run.collection / "indexes", dirs_exist_ok=True)
    return run.collection, *found


@pytest.fixture
def pages(harvest):
    return {page["seed"][7:].partition(".")[0]: page for page in harvest[2]["replay"]["pages"]}


@pytest.fixture
def collection(harvest, tmp_path):
    return shutil.copytree(harvest[0], tmp_path / "collection")


def report_of(collection):
    return (collection / "crawls/c/report.html").read_text()


@pytest.mark.parametrize("name", ["changing", "posts"])
def test_a_sound_page_passes(pages, name):
    assert (pages[name]["faults"], pages[name]["failed"]) == ([], [])


@pytest.mark.parametrize("name", DAMAGED)
def test_a_missing_capture_is_named(pages, name):
    assert pages[name]["failed"] == [f"http://{name}.example/{DAMAGED[name][1]}"]
    assert pages[name]["faults"][0] == "Replay lacks 1 file."


def test_a_page_fails_that_is_empty_or_breaks_or_reaches_for_the_live_web(pages):
    assert "The page is empty." in pages["script"]["faults"]
    assert pages["broken"]["faults"] == ["100% of the text is gone.", "The page looks different."]
    assert pages["escape"]["faults"][0] == "The page asks for 1 file outside the archive."
    assert pages["escape"]["failed"] == ["http://escape.example/a.png"]


def test_qa_and_the_report_agree_from_then_on(harvest, collection):
    faulty = {f"http://{name}.example/" for name in (*DAMAGED, "escape", "broken")}
    later = invoke("qa", collection, "--json")
    for code, document in (harvest[1:], (later.exit_code, json.loads(later.stdout))):
        assert (code, {seed["url"] for seed in document["seeds"] if seed["failures"]}) == (1, faulty)
    attention = answered("report", collection, "--json")["attention"]
    assert {row[0] for rows in attention.values() for row in rows} == faulty
    assert "http://style.example/a.css" in invoke("qa", collection).stdout


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_shows_pairs_and_keeps_text_as_text(collection, width):
    with chromium() as browser, opened(browser, collection / "crawls/c/report.html", width) as page:
        assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [640] * 18
        assert HOSTILE in page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("url", ["http://api.example/", "http://api.example/a.json"])
def test_a_later_takedown_of_a_page_or_its_part_removes_its_pictures_and_text(collection, url):
    assert "geheim" in report_of(collection)
    printed("takedown", collection, url)
    assert report_of(collection).count("data:image/jpeg") == 16
    assert "geheim" not in report_of(collection) + (collection / "crawls/c/replay.json").read_text()


def test_a_bag_follows_a_takedown_list_that_was_edited(collection, tmp_path):
    (collection / "takedown.txt").write_text("http://api.example/\n")
    printed("export", collection, "--format=bagit", "--out", tmp_path / "bag")
    [report] = (tmp_path / "bag").rglob("report.html")
    assert "geheim" not in report.read_text() + report.with_name("replay.json").read_text()
    assert report.read_text().count("data:image/jpeg") == 16


def test_a_bag_of_one_seed_has_only_its_pictures(collection, tmp_path):
    printed("export", collection, "--format=bagit", "--seed=http://style.example/", "--out", tmp_path / "bag")
    [report] = (tmp_path / "bag").rglob("report.html")
    assert "api.example" not in report.read_text() + report.with_name("replay.json").read_text()
    assert report.read_text().count("data:image/jpeg") == 2


def test_the_sample_has_the_seed_and_each_template_and_other_seeds_are_unchecked(new_job):
    paths = [*(f"/news/{n}" for n in range(5)), "/shop"]
    web = {
        "a.example/": PROSE + links(*paths),
        "a.example/news/*": lambda visit: f"{visit.target}{PROSE}<script src=/news.js></script>",
        "a.example/shop": f"{PROSE}<script src=/shop.js></script>",
        "b.example/": PROSE,
    }
    seeds = ["url,render", "http://a.example/,always", "http://b.example/,never"]
    collection = new_job(web, seeds, render="auto").run().collection
    (code, first), (_, second) = (checked(collection, "--sample=3") for _ in range(2))
    urls = sorted(page["url"] for page in first["replay"]["pages"])
    assert [url.rstrip("01234") for url in urls] == [f"http://a.example/{p}" for p in ("", "news/", "shop")]
    assert sorted(page["url"] for page in second["replay"]["pages"]) == urls
    assert (code, [seed["replay"] for seed in first["seeds"]]) == (2, ["pass", "unchecked"])
    assert invoke("qa", collection).exit_code == 0


def test_a_merge_keeps_the_result_and_follows_the_takedowns_that_it_brings(collection, tmp_path):
    out = tmp_path / "out"
    printed("merge", collection, "--out", out)
    assert "Replay fails for 9 of 11" in invoke("qa", out).stdout
    printed("report", out)
    assert "geheim" in report_of(out)
    printed("takedown", collection, "http://api.example/")
    printed("merge", collection, "--out", out)
    assert "geheim" not in report_of(out) + (out / "crawls/c/replay.json").read_text()


def test_a_baseline_is_found_or_asked_for_and_its_absence_fails_no_seed(new_job, tmp_path):
    job = new_job(SOUND, ["http://posts.example/"], render="auto")
    first = job.run().collection
    second = job.run(collection=tmp_path / "second", ARCHIVER_BASELINE=first).collection
    assert checked(second)[0] == 0
    moved = first.rename(tmp_path / "moved")
    result = invoke("qa", second, "--replay", "--wayback", own_wayback())
    assert result.exit_code == 2 and "--baseline COLLECTION" in result.stderr
    assert invoke("qa", second).exit_code == checked(second, "--baseline", moved)[0] == 0
    printed("merge", moved, second, "--out", tmp_path / "both")
    assert "baseline" in printed("verify", second).replace(str(tmp_path), "")
    assert "baseline" not in printed("verify", tmp_path / "both").replace(str(tmp_path), "")


def test_without_chromium_or_pywb_it_says_what_to_do(collection, monkeypatch):
    result = invoke("qa", collection, "--replay", "--wayback", "/nowhere/wayback")
    assert result.exit_code == 2 and "name pywb's bin/wayback" in result.stderr
    monkeypatch.setenv("PATH", "")
    result = invoke("qa", collection, "--replay")
    assert result.exit_code == 2 and "apt install chromium" in result.stderr


def test_a_newer_format_is_refused(collection):
    (collection / "crawls/c/replay.json").write_text('{"format_version": 2}')
    result = invoke("qa", collection)
    assert result.exit_code == 2 and "upgrade archiver" in result.stderr
