"""The CPU time and peak memory of rendering a page, over Chromium's processes and the one that drives them.

    python -m benchmarks.render_cost [--pages 30] [--chromium PROGRAM]

Each kind of page is rendered in a new browser, whose start is counted in. Requests are answered from memory.
Memory is Chromium's proportional set size, in which processes share the cost of what they share. Linux only.
"""

import argparse
import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path

import uvloop

from archiver.browser import Browser, find_chromium
from archiver.browser.process import processes_of
from archiver.web.rendering import PageResponse, RenderLimits
from benchmarks.helpers.tables import print_table

PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="120"><circle r="90" fill="teal"/></svg>'
)
SCRIPT = """fetch('/items').then(response => response.json()).then(items => root.innerHTML = items.map(n =>
    `<article><h2><a href=/item/${n}>Item ${n}</a></h2><img src=/${n}.svg><p>${'Some words. '.repeat(30)}`
    + '</article>').join(''))"""
ITEMS = {"small": 2, "long, with 100 images": 100}


def site(items):
    files = {
        "": (
            "text/html",
            "<!doctype html><title>List</title><main id=root></main><script src=/app.js></script>",
        ),
        "app.js": ("text/javascript", SCRIPT),
        "items": ("application/json", str(list(range(items)))),
    }

    async def answer(request):
        kind, body = files.get(request.url.split("/", 3)[3], ("image/svg+xml", PICTURE))
        return PageResponse(200, [("Content-Type", kind)], body.encode())

    return answer


def read_all(group, name):
    texts = []
    for pid in processes_of(group) if group else ():
        with suppress(OSError):
            texts.append(Path(f"/proc/{pid}/{name}").read_text())
    return texts


def cpu_seconds(group):
    """With those of the children that have ended, as each page's renderer has."""
    ticks = (sum(map(int, text.rpartition(")")[2].split()[11:15])) for text in read_all(group, "stat"))
    return sum(ticks) / os.sysconf("SC_CLK_TCK")


def megabytes(group):
    lines = "".join(read_all(group, "smaps_rollup")).splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024 / 1e6


async def measure(program, items, pages):
    browser, peak = Browser(program, RenderLimits()), 0.0

    async def sample():
        nonlocal peak
        while True:
            peak = max(peak, await asyncio.to_thread(megabytes, browser.process_group))
            await asyncio.sleep(0.05)

    sampling = asyncio.create_task(sample())
    start, own = time.monotonic(), time.thread_time()
    for n in range(pages):
        rendering = await browser.render(f"https://site{n}.test/", site(items))
        assert len(rendering.requested) == items + 3 and rendering.screenshot, rendering.notes
    seconds, own = time.monotonic() - start, time.thread_time() - own
    await asyncio.sleep(1)  # for the last renderer to end
    cpu = own + cpu_seconds(browser.process_group)
    sampling.cancel()
    await browser.close()
    return f"{cpu / pages:.2f}", f"{peak:.0f}", f"{seconds / pages:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=30, choices=range(1, 100), metavar="1..99")
    parser.add_argument("--chromium", default="")
    options = parser.parse_args()
    if not (program := find_chromium(options.chromium)):
        parser.error("this needs Chromium: apt-get install chromium-headless-shell")
    rows = ((name, *uvloop.run(measure(program, items, options.pages))) for name, items in ITEMS.items())
    print_table(("Page", "CPU seconds", "Peak MB", "Seconds"), rows)


if __name__ == "__main__":
    main()
