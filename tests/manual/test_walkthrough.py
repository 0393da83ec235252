"""The walkthrough works as it is written, and says what will happen."""

import re
import shutil
import socket
import subprocess
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest

from archiver.errors import ArchiverError
from manual.reader import DOCS, Terminal, Walkthrough
from support.command import answered, invoke
from support.programs import need, need_chromium


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """Up to the replay. `run` checks the output that the page shows."""
    need_chromium()
    page, terminal = Walkthrough(), Terminal(tmp_path_factory.mktemp("walkthrough"))
    collection = terminal.folder / "collections/town"
    with terminal.running(page.serve):
        terminal.run(page.seeds)
        terminal.run(page.crawl)
        report = (collection / "crawls/first/report.html").read_text("utf-8")
        qa = terminal.run(page.first_qa, status=1)
        for step in (page.why, page.exclude, page.crawl_again, page.second_qa):
            terminal.run(step)
    return SimpleNamespace(page=page, terminal=terminal, collection=collection, report=report, qa=qa)


def test_the_install_step_is_one_that_make_knows():
    make, activate = Walkthrough().install.commands.splitlines()
    command = [*make.split(), "--dry-run", "--always-make"]
    plan = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True, check=True).stdout
    assert "-m venv .venv" in plan
    assert activate == ". .venv/bin/activate"


def test_the_report_and_qa_show_what_the_page_explains(done):
    assert re.search(r"Needs attention.*Cut short by traps.*ijsclub", done.report, re.S)
    assert re.search(r"Scripts.*bibliotheek", done.report, re.S)
    assert re.search(
        r"Not on the site\n.*/raad/notulen-1998.*Kept out by a rule.*/loket/inloggen", done.qa, re.S
    )


def test_the_calendar_ends_after_a_hundred_months_and_nothing_is_fetched_twice(done):
    log = [line.split() for line in (done.collection / "crawls/first/crawl.log").read_text().splitlines()]
    fetched = [fields[3] for fields in log if int(fields[1]) > 0]
    assert len(fetched) == len(set(fetched))
    assert 100 <= sum("?maand=" in url for url in fetched) < 110
    assert answered("verify", done.collection, "--json")["problems"] == []


@pytest.mark.slow
def test_the_sites_replay_when_they_are_gone(done):
    need(shutil.which("wayback"), "pywb's wayback on the PATH")
    with done.terminal.running(done.page.replay):
        page = done.page.replay.promised[0].replace("/town/", "/town/id_/")
        with build_opener(ProxyHandler({})).open(page, timeout=60) as response:
            assert b"Welkom in Verzinseldam" in response.read()


@pytest.mark.slow
def test_a_list_of_ones_own_is_harvested(tmp_path):
    page, terminal = Walkthrough(), Terminal(tmp_path)
    terminal.use_settings(ARCHIVER_CONNECT_TO=f"*=127.0.0.1:{page.port}", DOWNLOAD_DELAY=0)
    (tmp_path / "my-sites.csv").write_text("http://www.bakkerij-verzinseldam.nl/\n")
    with terminal.running(page.serve):
        output = terminal.run(page.own_sites)
    assert "Seeds: 1 complete" in output
    assert "trial" not in output


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ArchiverError, match=f"port {port}: Address already in use"):
            invoke("demo", "--serve", port)
