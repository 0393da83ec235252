"""However a run ends, the same command goes on, and nothing is missing or stored twice."""

import resource
import signal
import threading
import time
from collections import Counter

import pytest

from support.crawl import PATIENCE
from support.sites import forest, pauses, text
from support.web import Script, links, redirect

SITES, PAGES = 4, 80


class Paced:
    """A web that answers so slowly that no crawl gets to its end, until it is told to hurry."""

    def __init__(self, new_job, **options):
        self.pages, seeds = forest(SITES, PAGES, words=250)
        self._hurry = threading.Event()
        self.job = new_job({"*": self._answer}, seeds, **options)

    def _answer(self, visit):
        self._hurry.wait(0.15)
        return self.pages.get(visit.key, text())

    def start(self, **options):
        """A run that has committed some captures, and has more that are not committed yet."""
        before = self._logged()
        run = self.job.start(**options)
        run.wait_until(lambda: len(run.visits) > SITES and self._logged() > before + 1000)
        asked = len(run.visits)
        return run.wait_until(lambda: len(run.visits) > asked + SITES)

    def _logged(self):
        return sum(path.stat().st_size for path in self.job.collection.glob("crawls/*/crawl.log"))

    def finish(self):
        self._hurry.set()
        run = self.job.run()
        run.assert_sound()
        assert len(run.crawls) == 1
        assert run.captured() == self.pages.keys()
        assert [key for key, records in run.captures.items() if len(records) > 1] == []
        assert run.summary["totals"]["urls"] == len(run.responses)
        assert {(seed["stop_reason"], seed["pages"]) for seed in run.summary["seeds"]} == {
            ("complete", PAGES)
        }
        assert len(run.links) == SITES * (2 * PAGES - 1)
        return run

    @property
    def repeats(self):
        return [key for key, count in Counter(self.job.site.asked).items() if count > 1]


@pytest.fixture(scope="module")
def stopped(new_module_job):
    return Paced(new_module_job)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_on_request_closes_all_files(stopped, number):
    run = stopped.start().signal(number).wait()
    run.assert_sound()
    assert (run.summary["state"], run.summary["stop_reason"]) == ("stopped", "shutdown")
    assert "the same command continues" in run.output


def test_a_nearly_full_disk_stops_the_run_in_good_order(stopped):
    run = stopped.job.run(ARCHIVER_MIN_FREE_BYTES="900000 TB")
    run.assert_sound(code=1)
    assert "ARCHIVER_MIN_FREE_BYTES" in run.output.splitlines()[-1]


def test_after_orderly_stops_no_fetch_is_repeated(stopped):
    stopped.finish()
    assert stopped.repeats == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_while_the_seeds_are_queued_is_no_failure(new_job, number):
    run = new_job({"*": Script(0.5, text())}, [f"http://site{n}.nl/" for n in range(2000)]).start()
    run.wait_until(lambda: "Starting" in run.output).signal(number).wait()
    assert run.code == 0, run.output


@pytest.mark.slow
def test_kills_during_the_crawl_and_during_recovery_and_a_repair_lose_nothing(new_job):
    web = Paced(new_job, ARCHIVER_WARC_SIZE="20 kB")
    killed = web.start().kill()
    committed = {line.url for line in killed.log}
    for delay in (0, 0.05):
        run = web.job.start()
        run.wait_until(lambda: "Recovering" in run.output or run.visits)  # noqa: B023
        time.sleep(delay)
        run.kill()
    killed = web.start().kill()
    assert killed.archiver("repair")["done"] and killed.verify()["ok"]
    run = web.finish()

    assert not committed & {f"http://{key}" for key in web.repeats}
    warcs = sorted(run.collection.glob("archive/*"))
    assert len(warcs) > 3
    assert (
        len(list(run.collection.glob("indexes/*"))) == len(list(run.collection.glob("links/*"))) == len(warcs)
    )
    assert [record.file for record in run.records if record.type == "warcinfo"] == [
        warc.name for warc in warcs
    ]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process")
def test_a_disk_that_takes_no_more_fails_the_run_and_loses_nothing(new_job):
    web = Paced(new_job)
    run = web.start()
    [warc] = run.collection.glob("archive/*.open")
    resource.prlimit(run.process.pid, resource.RLIMIT_FSIZE, (warc.stat().st_size + 3000,) * 2)
    assert run.wait().code == 1
    assert run.output.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in run.output
    web.finish()


def test_a_running_crawl_refuses_a_second_start_and_two_ctrl_cs_end_its_stalled_download(new_job):
    job = new_job({"a.nl/": links("/slow"), "a.nl/slow": Script(PATIENCE * 2)}, ["http://a.nl/"])
    run = job.start()
    run.wait_until(lambda: "a.nl/slow" in run.asked)
    second = job.run()
    [line] = second.output.splitlines()
    assert second.code == 1 and "already running" in line and not second.visits

    run.signal(signal.SIGINT)
    time.sleep(0.3)
    run.signal(signal.SIGINT).wait()
    assert "Traceback" not in run.output, run.output
    assert "leaked" not in run.output
    job.site.routes["a.nl/slow"] = "quick"
    run = job.run()
    run.assert_sound()
    assert run.captured() == {"a.nl/", "a.nl/slow"} and len(run.responses) == 3


def test_cookies_and_pauses_outlast_a_kill(new_job):
    web = {
        "a.nl/": redirect("/wait", headers={"Set-Cookie": "visitor=1"}),
        "a.nl/wait": text("", 429, {"Retry-After": "4"}),
        "b.nl/": lambda visit: refused.wait(PATIENCE) and Script(0.3, text("later")),
    }
    refused, job = threading.Event(), new_job(web, ["http://a.nl/", "http://b.nl/"])
    run = job.start()
    run.wait_until(lambda: "a.nl/wait" in run.asked)
    refused.set()
    log = run.crawls[0] / "crawl.log"
    run.wait_until(lambda: " http://b.nl/ - - " in log.read_text()).kill()
    web["a.nl/wait"] = "welcome"
    run = job.run()
    visits = [visit for visit in job.site.visits if visit.key == "a.nl/wait"]
    assert min(pauses(visits)) > 3.99
    assert visits[-1].header("cookie") == "visitor=1" and run.capture("a.nl/wait").status == 200
