import json
import random
import zipfile

import pytest
from playwright.sync_api import expect

from archiver.collection.layout import Collection
from archiver.web.rendering import Rendering
from support.browser import chromium
from support.command import answered
from support.readers import replaywebpage
from support.renderings import SEED, running

PAGES = 60


@pytest.fixture(scope="module")
def wacz(tmp_path_factory):
    """With more text than ReplayWeb.page would read."""
    folder, chance = tmp_path_factory.mktemp("text"), random.Random(1)
    with running(collection := Collection.create(folder / "c")) as run:
        run.page(SEED, b"<title>Home</title><nav><a href=/0>Menu</a></nav><p>Watersnood")
        run.page(SEED + "app", b"<title>App</title>Loading")
        run.commit()
        run.render(Rendering(SEED + "app", title="App", text="Dijkgraaf"))
        for number in range(PAGES):
            words = " ".join(chance.choices([chance.randbytes(10).hex() for _ in range(3000)], k=3000))
            run.page(f"{SEED}{number}", f"<title>Page {number}</title>terp{number}x {words}".encode())
    answered("export", collection.root, "--out", folder / "a.wacz")
    return folder / "a.wacz"


def test_page_lists_have_the_main_or_rendered_text_within_what_is_searched(wacz):
    with zipfile.ZipFile(wacz) as package:
        seeds, pages = (
            {page["url"]: page["text"] for page in map(json.loads, package.read(name).splitlines()[1:])}
            for name in ("pages/pages.jsonl", "pages/extraPages.jsonl")
        )
        assert 1 << 19 < package.getinfo("pages/extraPages.jsonl").compress_size <= 1 << 20
    assert seeds == {SEED: "Watersnood"}
    assert (
        len(pages) == PAGES + 2 and pages.items() >= {SEED: "Watersnood", SEED + "app": "Dijkgraaf"}.items()
    )


@pytest.mark.slow
def test_replaywebpage_finds_pages_by_their_words(wacz):
    with replaywebpage(wacz) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{address}?view=pages")
        page.evaluate("""async () => {
            while (!document.querySelector("replay-web-page")) await new Promise(go => setTimeout(go, 20))
            document.querySelector("replay-web-page").setAttribute("embed", "full")
        }""")
        viewer = page.frame_locator("iframe")
        for word, path in (("dijkgraaf", "app"), ("watersnood", ""), (f"terp{PAGES - 1}x", PAGES - 1)):
            viewer.get_by_placeholder("Search by Page URL").fill(word)
            expect(viewer.locator("wr-page-entry")).to_have_count(1)
            expect(viewer.locator("wr-page-entry")).to_contain_text(f"{SEED}{path} ")
