"""Crawls outlive the app, and the app outlives its scrapyd."""

import json
import os
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import requests

from archiver.crawls.folder import is_running, runs_of, state_of
from archiver.schedule.folder import copy_templates
from archiver.schedule.state import StateFile
from support.app import App, until
from support.launch import crawl_environment, end_scrapyd, ended, harvesting, scrapyd_pid, start
from support.sites import prose, tree
from support.web import Site

pytestmark = pytest.mark.slow


def test_a_harvest_survives_the_death_of_the_app_and_of_scrapyd_but_not_a_stop(tmp_path, register):
    folder = tmp_path / "folder"
    with Site(tree("a.nl", 1000, pause=0.3)) as web, harvesting(folder, web) as app:
        pk = start(app.visitor("curator"), [register(app, "http://a.nl/")])

        def goes_on():
            before = len(web.visits)
            until(lambda: len(web.visits) > before + 3)

        goes_on()
        (crawl,), first = folder.glob("web/crawls/[!.]*"), scrapyd_pid(folder)
        login = folder / "var/scrapyd/login.json"
        assert login.stat().st_mode & 0o077 == 0
        with requests.Session() as stranger:
            stranger.trust_env = False
            assert stranger.get(json.loads(login.read_text())["url"]).status_code == 401

        app.process.kill()
        app.process.wait()
        goes_on()
        app.start()
        goes_on()
        assert scrapyd_pid(folder) == first and len(runs_of(crawl)) == 1

        os.kill(first, signal.SIGKILL)
        until(lambda: len(runs_of(crawl)) == 2)
        goes_on()
        assert scrapyd_pid(folder) not in (None, first)

        app.stop()
        command = [sys.executable, "-m", "archiver", "control", folder / "web", "stop"]
        subprocess.run(command, check=True, capture_output=True)
        until(lambda: not scrapyd_pid(folder))  # idle, and its app has gone
        app.start()
        assert ended(app, pk) == "stopped"
        assert len(runs_of(crawl)) == 2 and not is_running(crawl)
        assert web.asked.count("a.nl/1") == 1


def test_a_private_address_is_not_reached(tmp_path, register):
    folder = tmp_path / "folder"
    with Site({"*": prose("secret")}) as web, harvesting(folder, web, ARCHIVER_CONNECT_TO=None) as app:
        pk = start(app.visitor("curator"), [register(app, f"http://127.0.0.1:{web.port}/")], trial=True)
        assert ended(app, pk) == "failed"
        assert not web.connections
        assert len(runs_of(next(folder.glob("var/trials/*/crawls/[!.]*")))) == 1


def test_the_folders_schedule_is_run_with_its_state_unless_another_timer_has_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        folder, port = tmp_path / "folder", free.getsockname()[1]
    copy_templates(folder)
    conf = folder / "scrapyd.conf"
    conf.write_text(conf.read_text().replace("6800", str(port)))
    (folder / "seeds.txt").write_text("http://a.nl/\n")
    state = StateFile(folder / "var/schedule.state.json")
    year = datetime.now(UTC).year
    record = {
        "calendar": "0 0 1 1 * UTC",
        "since": datetime(year - 1, 6, 1, tzinfo=UTC).timestamp(),
        "run": None,
    }
    with Site({"a.nl/": prose("a")}) as web:
        env = crawl_environment(web) | {"SCRAPYD_USERNAME": "", "SCRAPYD_PASSWORD": ""}
        settings = ", ".join(
            f'{name} = "{value}"' for name, value in json.loads(env["ARCHIVER_SETTINGS"]).items()
        )
        (folder / "schedule.toml").write_text(
            f'[jobs.annual]\ncron = "@yearly"\ntimezone = "UTC"\nspider = "seeds_deep"\n'
            f'nodes = ["http://127.0.0.1:{port}"]\nsettings = {{ {settings} }}\n'
            'arguments = { seeds = "seeds.txt", collection = "old", render = "never" }\n'
        )
        with state.attended():
            state.path.write_text(before := json.dumps({"format_version": 1, "jobs": {"annual": record}}))
            with App(folder, env=env) as app:
                text = app.visitor("curator").get("/schedule/").text
                assert "annual" in text and "Due" in text
                until((folder / "var/schedule.problem.txt").exists)  # it has looked
            assert state.path.read_text() == before
        (folder / "var/schedule.attended").unlink()  # or it would give that timer a minute to come back
        try:
            with App(folder, env=env) as app:
                curator = app.visitor("curator")
                until(lambda: "Finished" in curator.get("/schedule/").text)
                assert state_of(folder / f"old/crawls/annual-{year}0101T000000Z")["finished"]
                assert web.asked.count("a.nl/") == 1
                until(lambda: not scrapyd_pid(folder, "schedule-scrapyd"))  # so its port is free again
        finally:
            end_scrapyd(folder)
