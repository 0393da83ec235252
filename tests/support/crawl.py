"""Runs the real crawler, as a process of its own, against a Site.

    job = new_job({"a.nl/": links("/x"), "a.nl/x": "<p>x"}, ["http://a.nl/"], DEPTH_LIMIT=1)
    run = job.run()  # or: job.start().wait_until(lambda: job.site.visits).kill()
    assert run.code == 0 and "a.nl/x" in run.captures

Names in capitals are settings, others are `-a` arguments, and None leaves one out. Those given to `start` or
`run` hold for that run only. Every host and port leads to the site, so no name is ever looked up.
No page is rendered unless the test gives `render`; such a test is marked `@pytest.mark.chromium`.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from archiver.refresh.agenda import LEAST_INTERVAL
from support.command import result_in
from support.forked import Forked
from support.harvested import RecordedCrawl

ROOT = Path(__file__).parents[2]
ARCHIVER = (sys.executable, "-m", "archiver")
CONTACT = "https://library.example/crawler"
PATIENCE = 120  # seconds; only a test that fails waits this long
DEFAULTS = {
    "ARCHIVER_CONTACT": CONTACT,
    "DOWNLOAD_DELAY": 0,
    "ARCHIVER_DELAY_FACTOR": 0,
    "ARCHIVER_IP_DELAY": 0,
    "ARCHIVER_RETRY_DELAY": 0.01,
    "ARCHIVER_MIN_FREE_BYTES": 0,
    "ARCHIVER_GUESS_URLS": False,  # so that a site is asked only for what it names
}
NO_VECTORS = ROOT / "tests/support/no_vectors"  # an ARCHIVER_VECTORS_DIR in which they are turned off


def environment(**more):
    """Makes Python find this checkout's package, whichever one is installed, and compile it only once."""
    unwanted = re.compile("SCRAPY_.*|PYTHONDONTWRITEBYTECODE|.*_PROXY", re.IGNORECASE)
    inherited = {name: value for name, value in os.environ.items() if not unwanted.fullmatch(name)}
    inherited.setdefault("ARCHIVER_VECTORS_DIR", str(NO_VECTORS))  # or a benchmark would download them
    return {**inherited, "PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "tests"))), **more}


class Job:
    """One command, which may be run again. `seeds` are lines, or a file's bytes, or None for no list.

    `connect_to` has ARCHIVER_CONNECT_TO rules for the hosts that are not at `site`.
    """

    forks = False  # the tests' fixtures turn it on; a benchmark measures a process of its own

    def __init__(self, folder, site, seeds, *, spider="seeds_deep", connect_to=(), **options):
        self.folder, self.site, self.spider = folder, site, spider
        self.collection = folder / "collection"
        any_port = site.connect_to.partition(",")[0].replace("*:80=", "*=")
        self.options = {
            **DEFAULTS,
            "render": "never" if spider == "seeds_deep" else None,  # the others render only when asked
            "ARCHIVER_CONNECT_TO": ",".join([site.connect_to, any_port, *connect_to]),
            "collection": self.collection,
            "seeds": None if seeds is None else self.write("seeds.txt", seeds),
            **options,
        }
        self.runs = []

    def write(self, name, content):
        """Put lines or bytes in a file of the job's folder."""
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else "\n".join([*content, ""]).encode())
        return path

    def start(self, *words, command=ARCHIVER, cwd=None, env=None, terminal=None, **options):
        """`words` are added to the command as they are. `terminal` is a descriptor for all its output."""
        options = {name: value for name, value in (self.options | options).items() if value is not None}
        line = [*command, "crawl", self.spider, *words]
        for name, value in options.items():
            line += ["-s" if name.isupper() else "-a", f"{name}={value}"]
        if self.spider == "refresh" and self.runs:
            time.sleep(LEAST_INTERVAL)  # what the last run fetched is not due sooner
        output = self.folder / f"output-{len(self.runs)}.txt"
        if self.forks and command is ARCHIVER and not (cwd or env or terminal):
            return self._started(Forked(line, self.folder, environment(), output), output, options)
        with output.open("wb") as file:
            process = subprocess.Popen(
                line,
                cwd=cwd or self.folder,
                env=environment(**env or {}),
                stdin=subprocess.DEVNULL,
                stdout=terminal or file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        return self._started(process, output, options)

    def _started(self, process, output, options):
        collection = self.folder / options.get("collection", f"collections/{self.spider}")
        self.runs.append(Run(process, output, collection, self.site))
        return self.runs[-1]

    def run(self, *words, **options):
        return self.start(*words, **options).wait()

    def close(self):
        for run in self.runs:
            run.kill()


class Run(RecordedCrawl):
    """One process. The collection is read when first asked for, so look before the next run starts."""

    def __init__(self, process, output, collection, site):
        super().__init__(collection)
        self.process, self.site, self._output = process, site, output
        self._first_visit, self._last_visit = len(site.visits), None

    @property
    def code(self):
        """The exit status, or None while it runs."""
        return self.process.poll()

    @property
    def output(self):
        return self._output.read_text(errors="replace")

    @property
    def visits(self):
        """What the site was asked while this process ran."""
        return self.site.visits[self._first_visit : self._last_visit]

    @property
    def asked(self):
        return [visit.key for visit in self.visits]

    def visits_to(self, *prefixes):
        return [visit for visit in self.visits if visit.key.startswith(prefixes)]

    def wait(self, limit=PATIENCE):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(limit)
        assert self.code is not None, f"the crawl did not end:\n{self.output}"
        if self._last_visit is None:
            self._last_visit = len(self.site.visits)
        return self

    def wait_until(self, condition, limit=PATIENCE):
        deadline = time.monotonic() + limit
        while True:
            has_ended = self.code is not None
            if condition():
                return self
            assert not has_ended, f"the crawl ended first, with status {self.code}:\n{self.output}"
            assert time.monotonic() < deadline, f"waited in vain:\n{self.output}"
            time.sleep(0.005)

    def signal(self, number):
        """To the process and its children, as a terminal does."""
        if self.code is None:
            os.killpg(self.process.pid, number)
        return self

    def kill(self):
        return self.signal(signal.SIGKILL).wait()

    def archiver(self, command):
        """The JSON of `archiver COMMAND COLLECTION`."""
        line = [*ARCHIVER, command, self.collection, "--json"]
        result = subprocess.run(line, env=environment(), capture_output=True, timeout=PATIENCE, check=False)
        assert result.stdout, result.stderr
        return result_in(result.stdout)

    def verify(self):
        return self.archiver("verify")

    def assert_sound(self, code=0):
        """What holds whenever a crawl has ended in good order."""
        assert self.code == code, self.output
        assert "Traceback" not in self.output, self.output
        assert not list(self.collection.glob("archive/*.open"))
        index = [line for line in self.index if not line["url"].startswith("urn:")]  # renderings apart
        fetched = ((line.url.partition("#")[0], line.digest) for line in self.log if line.status >= 100)
        assert sorted(fetched) == sorted((line["url"], f"sha1:{line['digest']}") for line in index)
        assert sorted((line["filename"], int(line["offset"]), line["url"]) for line in index) == sorted(
            (record.file, record.offset, record.url)
            for record in self.responses
            if not record.url.startswith("urn:")
        )
        assert verify(Collection.open(self.collection)).problems == []  # the command takes longer to start
