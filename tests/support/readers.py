"""The programs that read our archives: pywb, and ReplayWeb.page."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from archiver.curation.replay.environment import environment_folder
from archiver.curation.replay.server import free_port
from support.programs import need

REPLAYWEBPAGE = Path(sys.prefix) / "replaywebpage"
fetch = build_opener(ProxyHandler({})).open


def own_wayback():
    need((environment_folder() / "ready").exists(), "pywb, which `make test-slow` sets up")
    return environment_folder() / "bin/wayback"


@contextmanager
def replaying(collection, wayback, *more):
    """`archiver replay`: its process, its port and what it said."""
    command = [sys.executable, "-m", "archiver", "replay", collection.root, "--port=0", "--wayback", wayback]
    with subprocess.Popen([*command, *more], stdout=subprocess.PIPE, text=True) as process:
        try:
            output = ""
            while "Ctrl-C" not in output:
                line = process.stdout.readline()
                assert line, output
                output += line
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", output)[1]), output
        finally:
            process.terminate()


@contextmanager
def replaywebpage(wacz):
    """An address under which ReplayWeb.page shows the WACZ, given ?url=URL&ts=TIME."""
    need((REPLAYWEBPAGE / "sw.js").exists(), "ReplayWeb.page, which `make test-slow` gets with npm")
    # By itself it gives its service worker only three reloads, 100 ms apart, to become active.
    viewer = b"""<script src=/ui.js></script><body style="height: 90vh"><script>
        const viewer = document.createElement("replay-web-page")
        for (const pair of new URLSearchParams(location.search + "&source=/a.wacz&embed=replayonly"))
            viewer.setAttribute(...pair)
        navigator.serviceWorker.register("/replay/sw.js?serveIndex=1").then(async registration => {
            while (registration.active?.state != "activated") await new Promise(go => setTimeout(go, 20))
            document.body.append(viewer)
        })</script>"""
    files = {
        "/": ("text/html", viewer),
        "/ui.js": ("text/javascript; charset=utf-8", (REPLAYWEBPAGE / "ui.js").read_bytes()),
        "/replay/sw.js": ("text/javascript; charset=utf-8", (REPLAYWEBPAGE / "sw.js").read_bytes()),
        "/a.wacz": ("application/zip", wacz.read_bytes()),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, whole = files.get(self.path.partition("?")[0], ("text/plain", b""))
            span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
            first = int(span[1]) if span else 0
            body = whole[first : int(span[2]) + 1 if span and span[2] else None]
            self.send_response(206 if span else 200 if whole else 404)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", len(body))
            self.send_header("Accept-Ranges", "bytes")
            if span:
                self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{len(whole)}")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def pywb_alone(folder):
    """The address at which pywb itself serves `folder`/collections/c."""
    port = free_port(0)
    with subprocess.Popen([own_wayback(), "-b", "127.0.0.1", "-p", str(port)], cwd=folder) as pywb:
        try:
            address, deadline = f"http://127.0.0.1:{port}/c/", time.monotonic() + 60
            while True:
                assert time.monotonic() < deadline
                with suppress(OSError), fetch(address):
                    break
                time.sleep(0.1)
            yield address
        finally:
            pywb.kill()


def frame_of(page, url, seconds=60):
    """The frame that shows an archived URL, once it has loaded."""
    deadline = time.monotonic() + seconds
    while not (frames := [frame for frame in page.frames if frame.url.endswith("mp_/" + url)]):
        assert time.monotonic() < deadline, [frame.url for frame in page.frames]
        page.wait_for_timeout(50)
    frames[0].wait_for_load_state()
    return frames[0]


def opened_in_replaywebpage(browser, address, url, timestamp="2999"):
    page = browser.new_page()  # with its own storage, so that no block of the index is known
    page.goto(f"{address}?url={quote(url, safe='')}&ts={timestamp}")
    return frame_of(page, url)
