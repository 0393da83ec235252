"""Whatever a page or the system does, a render ends, leaves nothing behind, and the next one works."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from archiver.browser import BrowserError, BrowserLostError, find_chromium
from archiver.browser.process import processes_of
from archiver.errors import ArchiverError
from support.rendering import HOME, Renderer, Web, app

pytestmark = [pytest.mark.chromium, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

FINE = app("show('Fine')")
LINKED = "show('<a href=/seen>Seen</a>');"


@pytest.fixture
def folder(monkeypatch):
    """For temporary files. Its path is short, since Chromium puts a socket in it."""
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.setattr(tempfile, "tempdir", name)
        yield Path(name)


def living(group):
    def state(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        except OSError:
            return "Z"

    return [pid for pid in processes_of(group) if state(pid) != "Z"]


def soon(condition):
    end = time.monotonic() + 20
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return condition()


def test_a_setting_that_names_no_program_is_refused(tmp_path):
    with pytest.raises(ArchiverError, match="is not a program"):
        find_chromium(str(tmp_path / "chromium"))


def test_a_chromium_that_cannot_start_says_why(tmp_path, folder):
    (program := tmp_path / "chromium").write_text("#!/bin/sh\necho libnss3.so is missing >&2; exit 127")
    program.chmod(0o755)
    with Renderer(str(program)) as render, pytest.raises(BrowserError, match=r"did not start: libnss3\.so"):
        render(FINE)
    assert not list(folder.iterdir())


def test_waiting_for_answers_is_not_counted_and_requests_are():
    async def slow(request):
        await asyncio.sleep(3.5)
        return "Slow"

    with Renderer(seconds=3, requests=30) as render:
        found, _ = render({"/": app("fetch('/slow').then(r => r.text()).then(show)"), "/slow": slow})
        assert (found.text, found.notes) == ("Slow", [])
        found, web = render(app("for (let n = 0; n < 99; n++) show(`<img src=/${n}.gif>`)"))
        assert (len(web.asked), len(found.links), found.notes) == (30, 99, ["request-limit"])


@pytest.mark.slow
@pytest.mark.parametrize("script", ["for (;;);", "setInterval(() => { for (;;); })"])
def test_an_endless_script_gives_what_was_there(script):
    with Renderer(seconds=2) as render:
        found, _ = render(app(LINKED + script))
        assert (found.notes, found.text, [link.url for link in found.links]) == (
            ["time-limit"],
            "Seen",
            [HOME + "seen"],
        )
        assert found.screenshot
        assert render(FINE)[0].text == "Fine"


@pytest.mark.slow
def test_a_busy_worker_does_not_hold_the_page():
    with Renderer() as render:
        found, _ = render({"/": app(LINKED + "new Worker('/w.js')"), "/w.js": "for (;;);"})
    assert (found.text, found.notes) == ("Seen", [])


@pytest.mark.slow
def test_a_page_that_takes_too_much_memory_is_ended():
    hog = "setTimeout(() => { const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1)) }, 1000)"
    with Renderer(memory=500_000_000) as render:
        found, _ = render(app(LINKED + hog))
        assert (found.notes, [link.url for link in found.links]) == (["memory-limit"], [HOME + "seen"])
        assert render(FINE)[0].text == "Fine"


def test_killed_renderers_and_browsers(folder):
    def kill_renderers(request):
        for pid in living(render.browser.process_group):
            if b"--type=renderer" in Path(f"/proc/{pid}/cmdline").read_bytes():
                os.kill(pid, signal.SIGKILL)

    async def kill_while_reading(rendering):
        asyncio.get_running_loop().call_soon(kill_renderers, None)
        return bool(rendering.screenshot)

    def kill_all(request=None):
        os.killpg(render.browser.process_group, signal.SIGKILL)

    page = app("fetch('/now')")
    with Renderer() as render:
        assert render({"/": page, "/now": kill_renderers})[0].notes == ["page-crashed"]
        assert render(FINE, replay=kill_while_reading)[0].notes == ["page-crashed"]
        with pytest.raises(BrowserLostError):
            render({"/": page, "/now": kill_all})
        assert render(FINE)[0].text == "Fine"
        kill_all()
        render.run(asyncio.sleep(0.5))
        assert render(FINE)[0].text == "Fine"
    assert not list(folder.iterdir())


@pytest.mark.slow
def test_a_frozen_browser_is_replaced():
    with Renderer(seconds=2) as render:
        freeze = {"/now": lambda request: os.killpg(render.browser.process_group, signal.SIGSTOP)}
        with pytest.raises(BrowserLostError, match="does not respond"):
            render({"/": app("fetch('/now')")} | freeze)
        assert render(FINE)[0].text == "Fine"


@pytest.mark.slow
def test_a_render_may_be_cancelled_at_any_moment(folder):
    async def never(request):
        await asyncio.Event().wait()

    async def cancel_all():
        for delay in (0, 0.001, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 1.5, 0, 0.002, 0.01, 0.02, 0.05, 0.1, 0.3):
            task = asyncio.create_task(
                render.browser.render(HOME, Web({"/": app("fetch('/x')"), "/x": never}))
            )
            await asyncio.sleep(delay)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task

    with Renderer() as render:
        render.run(cancel_all())
        found, web = render(FINE)
        assert (found.text, web.asked) == ("Fine", ["/"])
        group = render.browser.process_group
    assert soon(lambda: not living(group))
    assert not list(folder.iterdir())


def test_an_idle_browser_ends_and_abandoned_folders_go(folder):
    (abandoned := folder / "archiver-browser-old").mkdir()
    (abandoned / "log").touch()
    os.utime(abandoned, (0, 0))
    with Renderer(idle_seconds=0.1) as render, Renderer() as other:
        other(FINE)
        [in_use] = folder.iterdir()
        os.utime(in_use, (0, 0))
        render(FINE)
        group = render.browser.process_group
        render.run(asyncio.sleep(0.5))
        assert soon(lambda: not living(group) and list(folder.iterdir()) == [in_use])
        assert render(FINE)[0].text == "Fine"


def test_nothing_is_left_after_the_crawler_is_killed(folder):
    crawler = """if True:
        from support.rendering import Renderer, app
        render = Renderer()
        tell = lambda request: print(render.browser.process_group, flush=True)
        render({"/": app("fetch('/now').catch(() => { for (;;); })"), "/now": tell})
    """
    tests = Path(__file__).parents[1]
    environment = os.environ | {
        "PYTHONPATH": f"{tests}:{tests.parent}",
        "TMPDIR": str(folder),
        "SECRET": "hush",
    }
    with subprocess.Popen(
        [sys.executable, "-c", crawler], env=environment, stdout=subprocess.PIPE
    ) as process:
        group = int(process.stdout.readline())
        given = Path(f"/proc/{group}/environ").read_bytes()
        os.killpg(group, signal.SIGSTOP)  # so that it cannot end of itself
        process.kill()
    assert b"hush" not in given
    assert soon(lambda: not living(group) and not list(folder.iterdir()))
