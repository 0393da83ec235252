import asyncio
import mimetypes
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from archiver.browser import Browser, find_chromium
from archiver.web.rendering import PageResponse, RenderLimits
from support.npm import built
from support.programs import need_chromium

HOME = "http://a.example/"
HELPERS = """<!doctype html><meta charset=utf-8><script>
    const tell = (what) => { fetch('/told/' + what) }
    const add = (html, to = document.body) => to.insertAdjacentHTML('beforeend', html)
</script>"""


class Shown:
    """A rendering, with the paths that were asked for and what the page's scripts said with `tell`."""

    def __init__(self, rendering, asked):
        self.notes, self.text, self.asked = rendering.notes, rendering.text, asked
        self.links = {link.url.removeprefix(HOME[:-1]) for link in rendering.links}
        self.told = [unquote(path.removeprefix("/told/")) for path in asked if path.startswith("/told/")]


@pytest.fixture(scope="module")
def show():
    """Renders markup. `more` has markup, or functions of the path, by its start. /npm/ has real libraries."""
    need_chromium()

    async def render(markup, more):
        asked = []

        async def answer(request):
            path = urlsplit(request.url).path
            asked.append(path)
            body, kind = "", mimetypes.guess_type(path)[0] or "text/html"
            if path == "/":
                body = HELPERS + markup
            elif path.startswith("/npm/"):
                body = (built(Path(__file__).with_name("libraries")) / "node_modules" / path[5:]).read_text()
            elif found := next((more[start] for start in more if path.startswith(start)), None):
                body = found(path) if callable(found) else HELPERS + found
            return PageResponse(200, [("Content-Type", f"{kind}; charset=utf-8")], body.encode())

        return Shown(await browser.render(HOME, answer), asked)

    browser = Browser(find_chromium(None), RenderLimits(seconds=120))
    with asyncio.Runner() as runner:
        yield lambda markup, more=(): runner.run(render(markup, more))
        runner.run(browser.close())
