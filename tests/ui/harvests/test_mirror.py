"""Every crawl folder has its row, whoever made it and however it ended."""

import shutil
import subprocess

import pytest

from support.app import App, until
from support.command import printed
from support.crawl import ARCHIVER, environment
from support.sites import in_turn
from support.web import Script, links

WEB = {"a.nl/": links("/1", "/2"), "a.nl/1": "<p>one", "a.nl/2": "<p>two", "b.nl/": "<p>b"}


@pytest.mark.slow
def test_rows_follow_the_folders(new_job):
    job = new_job(WEB, ["http://a.nl/"])
    job.run(crawl="whole")
    loose = shutil.copy(next(job.collection.glob("archive/*.warc.gz")), job.folder / "theirs.warc.gz")
    printed("import", loose, "--into", job.folder / "taken", "--crawl", "theirs")
    (damaged := job.collection / "crawls" / "a-damaged").mkdir()
    (damaged / "crawl.json").write_text("{")
    with App(job.folder) as app:

        def row(name, columns="state"):
            return (app.sql(f"SELECT {columns} FROM harvests_harvest WHERE crawl = ?", name) or [()])[0]

        until(lambda: row("whole") and row("theirs") and row("a-damaged"))
        assert row("whole", "state, kind, urls") == ("finished", "sites", 4)
        assert row("theirs", "state, kind, urls, size > 0") == ("finished", "imported", 4, 1)
        assert row("a-damaged") == ("failed",)
        assert "is damaged" in row("a-damaged", "problem")[0]
        shutil.rmtree(damaged)

        before = row("whole", "revision")
        listed = job.write("more.txt", ["http://a.nl/3"])
        options = [f"-s{name}={value}" for name, value in job.options.items() if name.isupper()]
        job.site.routes["a.nl/3"] = "<p>three"
        patch = [*ARCHIVER, "patch", job.collection, "--crawl", "whole", "--list", listed, *options]
        subprocess.run(patch, env=environment(), capture_output=True, check=False)
        until(lambda: row("whole") == ("finished",) and row("whole", "urls")[0] > 4)
        assert row("whole", "revision") != before
        assert not app.sql("SELECT 1 FROM harvests_harvest WHERE crawl LIKE '%patch%'")

        job.site.routes["a.nl/"] = in_turn(Script(600), WEB["a.nl/"])
        run = job.start(crawl="slow")
        until(lambda: row("slow", "state, urls") == ("running", 1))
        printed("control", job.collection, "pause", "--crawl", "slow")
        until(lambda: row("slow") == ("paused",))
        run.kill()
        until(lambda: row("slow", "state, urls") == ("failed", 1))
        assert "cut short" in row("slow", "problem")[0]

        printed("control", job.collection, "resume", "--crawl", "slow")
        job.run(crawl="slow")
        until(lambda: row("slow", "state, problem, urls") == ("finished", "", 4))
