"""A real scrapyd on loopback, with the shipped configuration, crawling a Site."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import pytest
import requests

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from archiver.schedule.client import Node
from archiver.schedule.decisions import start_now
from archiver.schedule.folder import copy_templates, state_path
from archiver.schedule.jobs import read_jobs
from archiver.schedule.state import StateFile, Status
from archiver.schedule.timer import Timer
from support import members
from support.crawl import ARCHIVER, CONTACT, DEFAULTS, PATIENCE, environment
from support.harvested import RecordedCrawl
from support.ports import free_port
from support.web import Site, links

LOGIN = ("operator", "hunter2-secret")
SCRAPYD = (sys.executable, "-m", "scrapyd", "--pidfile=")
NEVER = "0 0 29 2 *"
PAGES = [f"a.nl/{number}" for number in range(30)]
URLS = len(PAGES) + 2


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Deployment:
    """A folder with one job, `news`. Its site is slow from the third page on, until `hurry` is set."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.hurry = folder, stack, threading.Event()
        self.site = stack.enter_context(
            Site({"a.nl/": links(*(f"http://{p}" for p in PAGES)), "a.nl/*": self._page})
        )
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.env = environment(SCRAPYD_HTTP_PORT=str(port), ARCHIVER_CONTACT=CONTACT)
        self.env.pop("REDIS_URL", None)
        copy_templates(folder)
        (folder / "seeds.csv").write_text("url,frequency\nhttp://a.nl/,dagelijks\nhttp://b.nl/,yearly\n")
        self.state = StateFile(state_path(folder / "schedule.toml"))
        self.write(NEVER)

    def _page(self, visit):
        if visit.key in PAGES and len(self.site.asked) > 4:
            self.hurry.wait(1)
        return f"<p>{visit.key}"

    def write(self, cron, arguments='seeds = "seeds.csv", frequency = "daily"', **settings):
        settings |= DEFAULTS | {"ARCHIVER_CONNECT_TO": self.site.connect_to}
        del settings["ARCHIVER_CONTACT"]
        lines = [
            f'[jobs.news]\ncron = "{cron}"\ntimezone = "UTC"\nspider = "seeds_deep"\nnodes = "{self.url}"',
            f'resume_after = "0.5s"\narguments = {{ collection = "out", {arguments} }}\n[jobs.news.settings]',
            *(f'{name} = "{value}"' for name, value in settings.items()),
        ]
        (self.folder / "schedule.toml").write_text("\n".join(lines))

    def spawn(self, *command):
        with (self.folder / "output.txt").open("ab") as file:
            process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=file, stderr=file)
        self.stack.callback(process.wait)
        self.stack.callback(process.terminate)
        return process

    def scrapyd(self):
        process = self.spawn(*SCRAPYD)
        wait_for(lambda: process.poll() is not None or self.api("daemonstatus"))
        assert process.poll() is None, self.output
        return process

    def command(self, *words):
        return self.spawn(*ARCHIVER, "schedule", *words).wait(PATIENCE)

    def api(self, name, **fields):
        with requests.Session() as session, suppress(requests.ConnectionError):
            session.trust_env = False
            data = {"project": "archiver", **fields} if fields else None
            return session.request(
                "POST" if fields else "GET", f"{self.url}/{name}.json", data=data, auth=LOGIN
            ).json()
        return None

    def tick(self, later=0, wish=None):
        jobs = read_jobs(self.folder / "schedule.toml")
        return Timer(self.state, print).tick(jobs, time.time() + later, wish)["news"].run

    def tick_until(self, status):
        wait_for(lambda: self.tick().status is status)
        return self.run

    def midway(self):
        """Waits for a crawl that is under way, and returns scrapyd's entry for it."""
        seen = max(len(self.site.asked), 4)
        wait_for(lambda: len(self.site.asked) > seen)
        (job,) = self.api("listjobs")["running"]
        return job

    @property
    def run(self):
        record = self.state.load().get("news")
        return record and record.run

    @property
    def output(self):
        return (self.folder / "output.txt").read_text()

    def assert_archived_once(self):
        harvested = RecordedCrawl(self.folder / "out")
        assert sorted(record.url for record in harvested.responses) == sorted(
            f"http://{key}" for key in ("a.nl/", "a.nl/robots.txt", *PAGES)
        )
        assert verify(Collection.open(self.folder / "out")).problems == []
        assert [path.name for path in self.folder.glob("out/crawls/news*")] == [self.run.crawl]
        assert not self.open_warcs()
        assert "Traceback" not in self.output and "This is a trial" not in self.output
        assert self.files_with(LOGIN[1]) == []

    def files_with(self, text):
        return [
            path for path in self.folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
        ]

    def open_warcs(self):
        return list(self.folder.glob("out/archive/*.open"))


@pytest.fixture
def deployment(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRAPYD_USERNAME", LOGIN[0])
    monkeypatch.setenv("SCRAPYD_PASSWORD", LOGIN[1])
    with ExitStack() as stack:
        yield Deployment(tmp_path, stack)


def test_scrapyd_does_not_start_without_a_login(deployment):
    del deployment.env["SCRAPYD_PASSWORD"]
    assert deployment.spawn(*SCRAPYD).wait(PATIENCE) != 0
    assert "set SCRAPYD_USERNAME and SCRAPYD_PASSWORD" in deployment.output


@pytest.mark.slow
def test_scrapyd_job_is_cancelled_cleanly_and_resumes_when_scheduled_again(deployment):
    deployment.scrapyd()
    deployment.tick(wish=start_now)
    job = deployment.midway()
    deployment.api("schedule", spider="seeds_deep", jobid=job["id"])  # as from a second timer
    deployment.api("cancel", job=job["id"])
    run = deployment.tick_until(Status.CANCELLED)
    assert 0 < run.workers[0].totals["urls"] < URLS and not deployment.open_warcs()
    assert deployment.tick(later=3600) == run
    assert deployment.api("daemonstatus").items() >= {"pending": 0, "running": 0, "finished": 1}.items()

    deployment.hurry.set()
    assert deployment.command("once", "--job", "news") == 0
    assert deployment.tick_until(Status.FINISHED).crawl == run.crawl
    deployment.assert_archived_once()
    command = [*ARCHIVER, "schedule", "list", deployment.folder, "--json"]
    (listed,) = json.loads(subprocess.check_output(command, env=deployment.env))["jobs"]
    assert (listed["run"]["state"], listed["run"]["workers"][0]["totals"]["urls"]) == ("finished", URLS)


@pytest.mark.slow
def test_scrapyd_job_resumes_after_it_is_killed_and_after_scrapyd_is(deployment):
    scrapyd = deployment.scrapyd()
    deployment.write("@yearly")
    deployment.tick(later=-367 * 86400)
    deployment.tick()  # catches up
    os.kill(deployment.midway()["pid"], signal.SIGKILL)
    assert "without a summary" in deployment.tick_until(Status.WAITING).workers[0].detail
    deployment.tick_until(Status.RUNNING)

    deployment.midway()
    scrapyd.kill()
    (log,) = deployment.folder.glob("var/logs/*/*/*-2.log")
    wait_for(lambda: "archiver-summary" in log.read_text())  # the crawl does not live on as an orphan
    assert deployment.tick().status is Status.RUNNING  # for all that the timer can know
    deployment.hurry.set()
    deployment.scrapyd()
    assert deployment.tick_until(Status.FINISHED).workers[0].attempt == 3
    deployment.assert_archived_once()


@pytest.mark.slow
def test_one_command_starts_and_stops_scrapyd_the_timer_and_the_crawls(deployment):
    deployment.write("@yearly", ARCHIVER_PROCESSES=2)
    deployment.tick(later=-367 * 86400)
    command = (*ARCHIVER, "schedule", "up", "--interval", "0.2")
    up = deployment.spawn(*command)
    pid = deployment.midway()["pid"]
    up.send_signal(signal.SIGINT)
    assert up.wait(PATIENCE) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert deployment.api("daemonstatus") is None and not deployment.open_warcs()

    deployment.hurry.set()
    deployment.write("@yearly")
    deployment.spawn(*command)
    wait_for(lambda: deployment.run.status is Status.FINISHED)
    assert deployment.run.workers[0].attempt == 2
    deployment.assert_archived_once()


@pytest.mark.slow
def test_scrapyd_finds_starter_lists_wants_its_login_and_remembers_an_early_cancel(deployment, monkeypatch):
    deployment.scrapyd()
    assert {"nl_broad", "seeds_deep"} <= set(Node(deployment.url).deploy())
    deployment.write("@yearly", 'max_duration = "0.1s"')
    deployment.tick(later=-367 * 86400)

    with monkeypatch.context() as patch:
        patch.setenv("SCRAPYD_PASSWORD", "another")
        said = []
        Timer(deployment.state, said.append).tick(read_jobs(deployment.folder / "schedule.toml"), time.time())
        assert "refuses the login" in said[-1] and deployment.run.status is Status.WAITING

    run = deployment.tick()
    deployment.api("cancel", job=run.job_id(run.workers[0]))  # before it can write a summary
    deployment.tick_until(Status.CANCELLED)
    deployment.tick(wish=start_now)
    wait_for(lambda: list(deployment.folder.glob("out/crawls/news*/seeds.csv")))
    assert deployment.command("cancel", "--job", "news") == 0
    wait_for(lambda: not deployment.tick().status.is_open)


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis: apt-get install redis-server")
@pytest.mark.slow
def test_two_scrapyd_nodes_share_a_harvest_and_its_refresh(deployment, monkeypatch):
    other, port = Deployment(deployment.folder / "other", deployment.stack), free_port()
    deployment.spawn("redis-server", "redis.conf", "--port", str(port), "--requirepass", "redis-secret")
    monkeypatch.setenv("REDIS_URL", f"redis://:redis-secret@127.0.0.1:{port}")
    for node in (deployment, other):
        node.env["REDIS_URL"] = os.environ["REDIS_URL"]
        node.scrapyd()
    path = deployment.folder / "schedule.toml"
    path.write_text(path.read_text().replace(f'"{deployment.url}"', str([deployment.url, other.url])))
    deployment.tick(wish=start_now)
    wait_for(
        lambda: all(list(node.folder.glob("out/crawls/news*/seeds.csv")) for node in (deployment, other))
    )
    deployment.hurry.set()
    run = deployment.tick_until(Status.FINISHED)
    assert [worker.status for worker in run.workers] == [Status.FINISHED] * 2
    assert len(deployment.site.asked) == len(set(deployment.site.asked)) == URLS

    refresh = path.read_text().replace('"seeds_deep"', '"refresh"')
    path.write_text(refresh.replace('seeds = "seeds.csv", frequency = "daily"', 'budget = "1000000000"'))
    deployment.tick(wish=start_now)
    assert (again := deployment.tick_until(Status.FINISHED)).crawl != run.crawl
    assert [worker.status for worker in again.workers] == [Status.FINISHED] * 2
    assert sorted(deployment.site.asked[URLS:]) == sorted(deployment.site.asked[:URLS])
    for node in (deployment, other):
        assert verify(Collection.open(node.folder / "out")).problems == []
    assert deployment.files_with("redis-secret") == []


@pytest.mark.slow
def test_a_scheduled_crawl_logs_in_and_scrapyd_never_sees_the_password(deployment):
    deployment.site.routes.clear()
    deployment.site.routes["a.nl/*"] = club = members.Club()
    (logins := deployment.folder / "logins.toml").write_text("\n".join(members.login("http://a.nl/")))
    deployment.write(NEVER, 'seeds = "seeds.csv", frequency = "daily", logins = "logins.toml"')
    deployment.scrapyd()
    deployment.tick(wish=start_now)
    deployment.tick_until(Status.FINISHED)
    assert set(club.served) >= set(members.PAGES)
    logins.unlink()
    written = members.everything_in(deployment.folder)
    assert not any(secret.encode() in written for secret in [*members.SPELLINGS, *club.issued])
