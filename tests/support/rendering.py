"""A browser with a dictionary for a web, for the tests of archiver.browser."""

import asyncio
import inspect
from base64 import b64decode

import uvloop

from archiver.browser import Browser, find_chromium
from archiver.browser.confinement import CONFINEMENTS
from archiver.web.rendering import PageResponse, RenderLimits

AGENT = "archiver/1 (+https://library.test/crawler)"
HOME = "https://a.test/"
GIF = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def reply(body="", kind="text/html; charset=utf-8", status=200, **headers):
    fields = [(name.replace("_", "-"), value) for name, value in headers.items()]
    return PageResponse(
        status, [("Content-Type", kind), *fields], body.encode() if type(body) is str else body
    )


def app(script, markup=""):
    """A page whose script has `show(html)`."""
    show = "const show = html => document.body.insertAdjacentHTML('beforeend', html);"
    return f"<!doctype html><title>App</title><body>{markup}<script>{show}{script}</script>"


class Web:
    """Answers from `pages`, by URL or by path: a text, a PageResponse, None, or a function that gives one."""

    def __init__(self, pages):
        self.pages = {"/": pages} if isinstance(pages, str) else pages
        self.requests = []

    async def __call__(self, request):
        if not request.url.endswith("/favicon.ico"):  # which only the full Chromium asks for
            self.requests.append(request)
        path = "/" + request.url.split("/", 3)[3].partition("?")[0]
        found = self.pages.get(request.url, self.pages.get(path, reply(GIF, "image/gif")))
        found = found(request) if callable(found) else found
        found = await found if inspect.isawaitable(found) else found
        if isinstance(found, str):
            return reply(found, "text/javascript") if path.endswith(".js") else reply(found)
        return found

    @property
    def asked(self):
        return [request.url.removeprefix(HOME[:-1]) for request in self.requests]


class Renderer:
    """A Browser for tests that are not asynchronous."""

    def __init__(self, program="", idle_seconds=600, confinements=CONFINEMENTS, **limits):
        self._runner = asyncio.Runner(loop_factory=uvloop.new_event_loop)
        self.browser = Browser(
            find_chromium(program),
            RenderLimits(**limits),
            AGENT,
            "nl, en;q=0.5",
            idle_seconds=idle_seconds,
            confinements=confinements,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.browser.close())
        self._runner.close()

    def run(self, coroutine):
        return self._runner.run(asyncio.wait_for(coroutine, 120))

    def __call__(self, pages, url=HOME, *, behave=False, **options):
        web = Web(pages)
        return self.run(self.browser.render(url, web, behave=behave, **options)), web
