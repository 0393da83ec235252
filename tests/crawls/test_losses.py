"""What is lost after a crawl, or cannot be written, is told."""

import json
import resource
import subprocess

import pytest

from archiver.collection.layout import Collection
from support.command import answered, invoke
from support.crawl import ARCHIVER, environment
from support.sites import tree


def test_a_warc_that_is_gone_with_all_its_files_is_missed_and_patched(new_job):
    job = new_job(tree("a.nl", 5), ["http://a.nl/"], crawl="c", ARCHIVER_WARC_SIZE=1)
    job.run()
    collection = Collection.open(job.collection)
    warc = collection.sealed_warcs()[-1]
    gone = [
        json.loads(line.split(" ", 2)[2])["url"]
        for line in collection.index_path(warc).read_text().splitlines()
    ]
    for path in (collection.warc_path(warc), *collection.derived_paths(warc)):
        path.unlink(missing_ok=True)

    [problem] = json.loads(invoke("verify", job.collection, "--json").stdout)["problems"]
    assert problem["file"] == "crawls/c/crawl.log" and f"names {len(gone)} capture" in problem["cause"]
    assert invoke("repair", job.collection).exit_code == 1
    qa = json.loads(invoke("qa", job.collection, "--json").stdout)
    assert qa["verdict"] == "fail"
    assert [(row["url"], row["reason"]) for row in qa["missing"]] == [(url, "warc-missing") for url in gone]

    assert answered("repair", job.collection, "--accept-losses", "--json")["ok"]
    assert "was accepted" in answered("verify", job.collection)
    job.spider, job.options = "patch", {"collection": job.collection}
    assert {f"http://{key}" for key in job.run().asked} == {"http://a.nl/robots.txt", *gone}
    assert answered("qa", job.collection, "--json")["verdict"] == "pass"


@pytest.mark.parametrize("words", [["repair"], ["verify", "--json"]])
def test_a_full_disk_is_one_line(tmp_path, words):
    collection = Collection.create(tmp_path / "c")
    collection.warc_path("x.warc.gz").write_bytes(b"damaged")
    with (tmp_path / "output").open("w") as output:
        result = subprocess.run(
            [*ARCHIVER, *words, collection.root],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
            env=environment(PYTHONDONTWRITEBYTECODE="1"),
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    assert (
        result.returncode == 1 and result.stderr.startswith("archiver: ") and result.stderr.count("\n") == 1
    )
