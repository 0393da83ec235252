"""What the length of a seed list costs: a crawl's start, stop and resume, and a curator's commands.

    python -m benchmarks.list_scale [--names 50000] [--spider nl_broad] [--seconds 10] [--redis]

Of a hundred names, 69 do not resolve, 30 are parked, and one is a site of three pages. The parked names share
an address, which gets ten requests a second, as by default. The crawl is stopped `--seconds` after its first
request, and its resume after ten, so a long list is not crawled to its end. Memory is the peak so far.
"""

import argparse
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from archiver.crawls.summary import listing
from benchmarks.helpers.generated_web import WORDS, FirstVisit
from support.crawl import ARCHIVER, Job, environment
from support.redis import RedisServer
from support.web import Site, links, response

KINDS = ["site", *["parked"] * 30, *["gone"] * 69]
PARKING = "127.0.0.2"
# The crawler as it is, but for its name server.
LAUNCH = """
from archiver.cli import main
from archiver.fetch.dns import Resolver
Resolver.__init__.__defaults__ = (["127.0.0.1:{port}"], None)
main()
"""


def reply(visit):
    if visit.target == "/robots.txt":
        return response("", 404)
    if visit.host.endswith("-parked.nl"):
        return f"<title>{visit.host}</title><p>This domain is for sale"
    return f"<title>{visit.key}</title><p>{' '.join(WORDS[:60])} {visit.key}{links('/a', '/b')}"


def deny_names(server):
    """The names that exist are in ARCHIVER_CONNECT_TO, so only the others are asked for."""
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        server.sendto(query[:2] + bytes.fromhex("8183 0001 0000 0000 0000") + question, client)


def cpu_of(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch(process, until=lambda: False):
    """The peak memory in MB when `until` holds or the process ends. It is left for the caller to reap."""
    peak = 0
    while True:
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
        peak = int(status[0]) // 1000 if status else peak
        if until() or os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return peak
        time.sleep(0.02)


def step(name, process, until=lambda: False, cpu_before=0.0):
    started = time.monotonic()
    peak = watch(process, until)
    seconds, cpu = time.monotonic() - started, cpu_of(process) - cpu_before
    print(f"  {name:<24}{seconds:7.1f} s{cpu:7.1f} s of CPU{peak:7,} MB", flush=True)


def ask(job, name, *words):
    line = [*ARCHIVER, name, job.collection, *words]
    shared = {"REDIS_URL": url} if (url := job.options.get("REDIS_URL")) else {}
    with subprocess.Popen(line, env=environment(**shared), stdout=subprocess.DEVNULL) as process:
        step(" ".join((name, *words)), process)
    assert process.returncode in ((0, 1) if name == "qa" else (0,))


def crawl(job, command, name, seconds, names):
    job.site.visits = visits = FirstVisit()
    run = job.start(command=command)
    step(f"{name}: first request", run.process, lambda: visits)
    assert visits, run.output
    end, cpu = visits[0].start + seconds, cpu_of(run.process)
    step(f"{name}: crawling", run.process, lambda: time.monotonic() > end, cpu)
    ask(job, "status")
    os.kill(run.process.pid, signal.SIGINT)
    step(f"{name}: stop", run.process, cpu_before=cpu_of(run.process))
    assert "Report: " in run.wait().output, run.output
    totals, ends = run.summary["totals"], run.summary["domain_stop_reasons"]
    assert sum(ends.values()) + totals["seeds_unqueued"] == names
    print(f"    {totals['seeds_unqueued']:,} names not reached; the others: {listing(ends)}")
    return run


def measure(folder, spider, options, command):
    print(f"{spider}, {options.names:,} names", flush=True)
    with ExitStack() as stack:
        site = stack.enter_context(Site({"*": reply}))
        parking = stack.enter_context(Site({"*": reply}, address=PARKING))
        parking.visits = FirstVisit()
        rules = [site.connect_to.replace("*", "*-site.nl"), parking.connect_to.replace("*", "*-parked.nl")]
        seeds = (f"{WORDS[n % len(WORDS)]}{n}-{KINDS[n % len(KINDS)]}.nl" for n in range(options.names))
        job = Job(folder, site, seeds, spider=spider, crawl="long", ARCHIVER_CONNECT_TO=",".join(rules))
        job.options["ARCHIVER_IP_DELAY"] = json.dumps({"default": 0, PARKING: 0.1})
        if options.redis:
            job.options["REDIS_URL"] = stack.enter_context(RedisServer(folder)).url
        stack.callback(job.close)
        if crawl(job, command, "start", options.seconds, options.names).summary["state"] != "finished":
            crawl(job, command, "resume", 10, options.names)
        for name in ("status", "qa", "report"):
            ask(job, name)
    for name in ("report.html", "summary.json"):
        print(f"  {name:<24}{(job.collection / 'crawls/long' / name).stat().st_size / 1e6:7.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=50_000)
    parser.add_argument("--spider", choices=(both := ["seeds_deep", "nl_broad"]))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--redis", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder for the crawls")
    options = parser.parse_args()
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("127.0.0.1", 0))
    threading.Thread(target=deny_names, args=(server,), daemon=True).start()
    command = (sys.executable, "-c", LAUNCH.format(port=server.getsockname()[1]))
    with tempfile.TemporaryDirectory() as temporary:
        for spider in [options.spider] if options.spider else both:
            (folder := Path(options.keep or temporary, spider).absolute()).mkdir(parents=True)
            measure(folder, spider, options, command)


if __name__ == "__main__":
    main()
