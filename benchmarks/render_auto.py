"""The CPU time of render=auto, browser included, as a ratio to render=never, on a site that needs no browser.

    python -m benchmarks.render_auto [--rounds N] [--site SEED ADDRESS]

It starts Debian's MediaWiki. With --site it crawls SEED at ADDRESS, a server of your own on loopback.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import median

from support.crawl import Job
from support.mediawiki import mediawiki
from support.web import Site


def cpu_times(pid):
    """Of a process and each of its descendants."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        yield pid, (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from cpu_times(int(child))


def cost(seed, address, render):
    """Chromium's processes are not all waited for, so each is watched while it lives."""
    with tempfile.TemporaryDirectory() as folder, Site({}) as nowhere:
        rule = f"{seed.split('/')[2]}:80={address}"
        job = Job(Path(folder), nowhere, [seed], connect_to=[rule], render=render, ARCHIVER_GUESS_URLS=True)
        run, seconds = job.start(), {}
        with closing(job):
            while run.code is None:
                seconds.update(cpu_times(run.process.pid))
                time.sleep(0.05)
        assert run.code == 0, run.output
        totals = run.summary["totals"]
    total, own = sum(seconds.values()), seconds[run.process.pid]
    print(f"{render}: {total:.1f} s, {own:.1f} of the crawler; {totals['pages']} pages; {totals['renders']}")
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--site", nargs=2, metavar=("SEED", "ADDRESS"))
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = options.site or ("http://wiki.nl/", stack.enter_context(mediawiki(folder)))
        ratios = [cost(*site, "auto") / cost(*site, "never") for _ in range(options.rounds)]
    print(f"median ratio {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
