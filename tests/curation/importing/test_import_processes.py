"""An import that is killed, and one beside a crawl."""

import shutil
import subprocess
import sys
import time

import pytest

from archiver.collection.layout import Collection
from archiver.curation.importing.run import importing
from archiver.errors import ArchiverError
from support.archives import HEAD, PACKINGS, body, warc
from support.captures import digest, index_entries, link_rows
from support.crawl import environment
from support.imports import bodies, problems, put, run
from support.sites import tree
from support.web import response

# Dies just before the rename with this number. Every step ends in one.
DYING = """
import os, sys
from archiver.cli import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(count)
main()
"""


def state(root):
    return index_entries(Collection(root)), link_rows(Collection(root)), bodies(root), problems(root)


@pytest.mark.slow
def test_a_rerun_completes_an_import_that_was_killed_at_any_step(tmp_path):
    revisit = warc(9, HEAD, "revisit", WARC_Date="2012-01-01", WARC_Payload_Digest=digest(body(1)))
    run(start := tmp_path / "start", put(tmp_path / "late.warc", revisit))
    put(tmp_path / "in/a.warc", warc(1))
    put(tmp_path / "in/b.warc.gz", PACKINGS["whole"]([warc(2), warc(3)]))
    run(whole := shutil.copytree(start, tmp_path / "whole", symlinks=True), tmp_path / "in")
    for step in range(100):
        root = shutil.copytree(start, tmp_path / str(step), symlinks=True)
        words = [str(step), "import", tmp_path / "in", "--into", root, "--jobs", "1"]
        if not subprocess.run(
            [sys.executable, "-c", DYING, *words], env=environment(), check=False
        ).returncode:
            break
        if step % 2:
            assert problems(root, "repair") == []
        run(root, tmp_path / "in")
        assert state(root) == state(whole), step
        assert not list(root.rglob("*.tmp"))
    assert 15 < step < 99


@pytest.mark.slow
def test_workers_end_with_a_killed_import(tmp_path):
    for file in range(6):
        put(tmp_path / f"in/{file}.warc", *(warc(file * 1000 + n) for n in range(300)))
    root = tmp_path / "c"
    line = [sys.executable, "-m", "archiver", "import", tmp_path / "in", "--into", root, "--jobs", "2"]
    with subprocess.Popen(line, env=environment(), stdout=subprocess.PIPE) as process:
        while not list(root.glob("imports/*.sqlite")) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
        process.communicate(timeout=30)  # which returns when no worker holds the pipe
    subprocess.run(line, env=environment(), check=True)
    assert (len(index_entries(Collection(root))), problems(root)) == (1800, [])


def test_one_import_at_a_time(tmp_path):
    with importing(Collection.create(tmp_path / "c")), pytest.raises(ArchiverError, match="another import"):
        run(tmp_path / "c", put(tmp_path / "a.warc", warc(1)))


@pytest.mark.slow
def test_an_import_beside_a_crawl(new_job, tmp_path):
    job = new_job(tree("a.nl", 40, pause=0.1), ["http://a.nl/"])
    crawl = job.start()
    while not list(job.collection.glob("archive/*.open")) and crawl.code is None:
        time.sleep(0.01)
    run(job.collection, put(tmp_path / "a.warc", warc(1)))
    assert crawl.code is None
    assert crawl.wait().code == 0
    assert problems(job.collection) == []
    assert ("http://a.example/1", body(1)) in bodies(job.collection)


@pytest.mark.slow
@pytest.mark.parametrize("is_mounted", [True, False])
def test_a_crawl_stores_again_only_what_it_cannot_read(new_job, tmp_path, is_mounted):
    job = new_job({"a.nl/": response(body(1))}, ["http://a.nl/"])
    run(job.collection, source := put(tmp_path / "a.warc", warc(1)))
    if not is_mounted:
        source.unlink()
    assert job.run().code == 0
    [line] = [line for line in index_entries(Collection(job.collection)) if line["url"] == "http://a.nl/"]
    assert line["mime"] == ("warc/revisit" if is_mounted else "text/html")
