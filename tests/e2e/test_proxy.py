"""Crawls through Squid. Only it knows the sites' names: c-ares asks no name server about .onion."""

import gzip
import json
from pathlib import Path

import pytest

from support.ports import free_port
from support.proxy import LOGIN, SECRETS, squid
from support.web import Site, links

HOSTS = ("a.onion", "b.onion")


@pytest.fixture
def site():
    with Site() as site:
        site.seeds = [f"http://a.onion:{site.port}/", f"https://b.onion:{site.tls_port}/"]
        site.routes.update({"*": lambda visit: links("/x") + visit.key})
        yield site


def everything_written(job):
    for path in job.folder.rglob("*"):
        if path.is_file():
            yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def test_a_crawl_outlives_a_dead_proxy_and_a_wrong_password(new_job, site):
    port = free_port()
    denied = f"http://denied.onion:{site.port}/"
    job = new_job(
        site,
        [*site.seeds, denied],
        ARCHIVER_CONNECT_TO=None,
        crawl="c",
        ARCHIVER_IP_DELAY="0.001,10.0.0.0/8=1",
    )
    run = job.run(env={"ALL_PROXY": f"{LOGIN}@127.0.0.1:{port}"}, ARCHIVER_RETRY_DELAY=1)
    assert (
        run.code == 1 and f"Could not connect to the proxy http://127.0.0.1:{port} (ALL_PROXY)" in run.output
    )
    with squid(HOSTS, port) as address:
        run = job.run(ARCHIVER_PROXY=f"kb:wrong@{address}")
        run.assert_sound(code=1)
        assert "refuses the name or password" in run.output and not run.visits and not run.responses

        command_lines = set()

        def note_workers():
            pid = job.runs[-1].process.pid
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                command_lines.add(Path(f"/proc/{child}/cmdline").read_bytes())
            return True

        site.routes[site.seeds[0].removeprefix("http://") + "x"] = lambda _: note_workers() and "x"
        run = job.run(
            env={"LC_ALL": "C.UTF-8"},
            ARCHIVER_PROXY=f"{LOGIN}@{address}",
            ARCHIVER_PROCESSES=2,
            LOG_LEVEL="DEBUG",
        )
    run.assert_sound()
    wanted = {seed + path for seed in site.seeds for path in ("", "x", "robots.txt")}
    assert {record.url for record in run.responses} == wanted
    assert not any(record.header("WARC-IP-Address") for record in run.records)
    assert [(line.status, "proxy" in line.annotations) for line in run.log if line.url == denied] == [
        (-2, True)
    ]
    assert "answered 403 (ERR_ACCESS_DENIED)" in run.output
    settings = json.loads((job.collection / "crawls/c/settings.json").read_text())
    assert settings["runs"][-1]["proxy"] == f"http://{address}"
    assert any(b"ARCHIVER_PROXY" in line for line in command_lines)
    for data in (*everything_written(job), *command_lines, *(visit.request for visit in site.visits)):
        assert not any(secret.encode() in data for secret in (*SECRETS, "CONNECT ", "Proxy-Authorization"))


def test_socks_is_refused_unless_proxies_are_turned_off(new_job):
    job, socks = new_job({"a.nl/": "<p>a"}, ["http://a.nl/"]), {"all_proxy": "socks5://127.0.0.1:1"}
    run = job.run(env=socks)
    assert run.code == 1 and "all_proxy names a socks5 proxy" in run.output and not run.visits
    job.run(env=socks, HTTPPROXY_ENABLED=False).assert_sound()
