import errno
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from archiver.collection.access import Access
from archiver.collection.indexes import sorting
from archiver.collection.layout import Collection
from archiver.collection.writing.writer import ArchiveWriter
from archiver.crawls.folder import Crawl
from archiver.crawls.log import format_line
from archiver.crawls.opt_outs import OptOuts
from archiver.curation.integrity.verify import verify
from archiver.curation.merge.collections import merge
from archiver.errors import ArchiverError
from support.captures import NOON, contents, crash, exchange, flip, indexed_pages, page, store
from support.collection import full_disk
from support.command import invoke
from support.crawl import ARCHIVER, environment
from support.redis import RedisServer
from support.web import links

JOB = {"spider": "nl_broad", "seeds": None, "frequency": [], "store": "redis"}


def line(number):
    return format_line(time=NOON + number, status=200, url=f"http://a.example/{number}")


@pytest.fixture
def worker(tmp_path):
    def make(name, numbers, job=JOB, more=()):
        collection = Collection.create(tmp_path / name)
        crawl = Crawl.acquire(collection, "test", job)
        writer = ArchiveWriter(collection, "test", name * 8, {})
        writer.close(dict(store(writer, capture) for capture in (*map(page, numbers), *more)))
        crawl.log_path.write_text("".join(map(line, numbers)))
        crawl.record_run({"started": name})
        summary = {"format_version": 1, "ended": f"{max(numbers):03}"}
        (crawl.folder / "summary.json").write_text(json.dumps(summary))
        for file in ("seeds.txt", "domains.csv"):
            (crawl.folder / file).write_text(name)
        crawl.release()
        return collection

    return make


@pytest.fixture
def out(tmp_path):
    return Collection(tmp_path / "out")


@pytest.fixture
def other_disk(monkeypatch):
    def link(*paths):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", link)


def join(out, *sources):
    return merge([source.root for source in sources], out.root)


def test_workers_are_joined_and_later_merges_add_only_what_is_new(worker, out, monkeypatch):
    monkeypatch.setattr(sorting, "RUN_SIZE", 1)
    monkeypatch.setattr(sorting, "MAX_RUNS", 2)
    a, b, c = worker("a", [4, 0, 2]), worker("b", [1, 9]), worker("c", [3, 5])
    before = contents(a), contents(b)
    assert join(out, a, b, a).files == {"linked": 2, "copied": 0, "present": 0}
    first = contents(out)
    assert join(out, b, a).files["present"] == 2 and contents(out) == first
    result, folder = join(out, c, a), out.crawl_dir("test")
    assert (result.warcs, result.captures, result.duplicate_urls) == (3, 7, 0)
    assert (folder / "crawl.log").read_text() == "".join(map(line, [0, 1, 2, 3, 4, 5, 9]))
    assert (folder / "domains.csv").read_text() == "b" and "009" in (folder / "summary.json").read_text()
    assert sorted(path.read_text() for path in folder.glob("seeds*")) == ["a", "b", "c"]
    assert [run["started"] for run in json.loads((folder / "settings.json").read_text())["runs"]] == [*"abc"]
    assert verify(out).ok and (contents(a), contents(b)) == before


def test_urls_that_two_workers_stored_are_reported(worker, out):
    a, b = (
        worker(name, numbers, more=[exchange("http://a.example/robots.txt", b"")])
        for name, numbers in (("a", [1, 2, 2]), ("b", [1, 10]))
    )
    result = join(out, a, b)
    assert (result.captures, result.duplicate_urls) == (7, 1)
    assert result.duplicate_examples == ["http://a.example/1"]


@pytest.mark.parametrize("step", range(10))
def test_an_interrupted_merge_is_completed(worker, out, monkeypatch, step):
    a, whole = worker("a", [1, 2]), Collection.create(out.root.with_name("whole"))
    join(whole, a)
    Collection.create(out.root)
    steps, replace = iter(range(step)), Path.replace

    def interrupt(draft, path):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return replace(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt)
        patch.setattr(Path, "unlink", lambda *_, **__: None)  # as after kill -9
        join(out, a)
    assert [problem.file for problem in verify(out).problems][-1:] == ["_unfinished.json"] * bool(step)
    assert not indexed_pages(out) or len(verify(out).problems) == 1
    join(out, a)
    assert contents(out) == contents(whole)


def test_a_full_disk_leaves_no_part_of_a_warc(worker, out, other_disk):
    a = worker("a", [1], more=[exchange("http://a.example/2", os.urandom(50_000).hex().encode())])
    with full_disk(20_000), pytest.raises(ArchiverError, match="no room"):
        join(out, a)
    assert sorted(contents(out)) == ["_unfinished.json", "collection.json", "crawls/test/crawl.json"]
    assert join(out, a).files["copied"] == 1 and verify(out).ok


def test_no_command_takes_an_unfinished_merge_for_whole(worker, out, other_disk, tmp_path):
    a, b = worker("a", [1]), worker("b", [2], more=[exchange("http://a.example/3", os.urandom(50_000))])
    with full_disk(20_000), pytest.raises(ArchiverError, match="no room"):
        join(out, a, b)
    assert len(out.sealed_warcs()) == 1
    elsewhere = ("--out", tmp_path / "x")
    commands = [("report",), ("census",), ("status",), ("repair",), ("why", "a.example"), ("patch",)]
    for name, *words in (*commands, *((name, *elsewhere) for name in ("export", "links", "merge"))):
        with pytest.raises(ArchiverError, match="`archiver merge` has not finished"):
            invoke(name, out.root, *words)
    for path in (out.root, out.links):
        with pytest.raises(ArchiverError, match="`archiver merge` has not finished"):
            invoke("graph", "stats", path)
    assert [invoke(name, out.root).exit_code for name in ("verify", "qa")] == [1, 2]
    with pytest.raises(ArchiverError, match="name that source too"):
        join(out, a)
    join(out, a, Collection(b.root.rename(tmp_path / "mounted-elsewhere")))
    assert verify(Collection.open(out.root)).ok


def test_every_takedown_and_opt_out_holds_in_the_output(worker, out):
    a, b, c = worker("a", [1]), worker("b", [2]), worker("c", [3])
    (a.root / "takedown.txt").write_text(first := "# ticket 7\nhttp://a.example/1")
    (b.root / "takedown.txt").write_text(
        "url;note\r\nhttp://a.example/2;café\r\nb.example;x", encoding="utf-16"
    )
    (b.root / "opt-outs.txt").write_text("a.example/private/\n")
    (c.root / "opt-outs.txt").write_text("re:x{1,3}$\n")
    join(out, a)
    assert (out.root / "takedown.txt").read_text() == first
    join(out, b, c)
    merged = contents(out)
    urls = ("http://a.example/1", "http://a.example/2", "http://b.example/x", "http://a.example/3")
    assert [Access.of(out).hides(url) for url in urls] == [True, True, True, False]
    assert OptOuts(out).patterns == ["a.example/private/", "re:x{1,3}$"]
    assert (out.root / "takedown-before-merge.txt").read_text() == first
    join(out, a, b, c)
    assert contents(out) == merged


def test_a_bad_copy_is_not_published(worker, out, other_disk, monkeypatch):
    copy = shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", lambda original, draft: flip(copy(original, draft), 5))
    with pytest.raises(ArchiverError, match="differs"):
        join(out, worker("a", [1]))
    assert sorted(contents(out)) == ["_unfinished.json", "collection.json", "crawls/test/crawl.json"]


def test_the_same_name_with_other_content_is_refused(worker, out):
    a = worker("a", [1])
    twin = Collection(shutil.copytree(a.root, a.root.with_name("twin")))
    assert join(out, a, twin).warcs == 1
    flip(twin.warc_path(twin.sealed_warcs()[0]), 100)
    for target, *sources in ((out, twin), (Collection(out.root.with_name("new")), a, twin)):
        with pytest.raises(ArchiverError, match="same name and other content"):
            join(target, *sources)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda b: crash(b, [page(5)]), "archiver repair"),
        (lambda b: b.index_path(b.sealed_warcs()[0]).unlink(), "archiver repair"),
        (lambda b: Crawl.acquire(b, "test", JOB), "is running"),
        (lambda b: (b.root / "collection.json").write_text('{"format_version": 3}'), "upgrade"),
        (lambda b: (b.crawls / "test/summary.json").write_text('{"format_version": 2}'), "upgrade"),
        (lambda b: (b.crawls / "test/settings.json").write_text("{"), "damaged"),
        (lambda b: Crawl(b, "test").update(job=JOB | {"spider": "other"}), "different spiders"),
        (lambda b: (b.root / "takedown.txt").write_text("re:.*"), "takedown.txt"),
        (lambda b: shutil.rmtree(b.root), "not a collection"),
    ],
)
def test_an_unfit_source_is_refused_before_anything_is_written(worker, out, spoil, message):
    a, b = worker("a", [1]), worker("b", [2])
    held = spoil(b)
    with pytest.raises(ArchiverError, match=message):
        join(out, a, b)
    assert not out.root.exists()
    if isinstance(held, Crawl):
        held.release()


def test_the_output_is_no_source_and_no_workers_collection(worker, out):
    a, b = worker("a", [1]), worker("b", [2])
    out.root.symlink_to(a.root)
    for target, message in ((out.root, "the source"), (a.root / "in", "the source"), (b.root, "of its own")):
        with pytest.raises(ArchiverError, match=message):
            merge([a.root], target)


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_a_merged_crawl_is_never_continued(worker, out, kind):
    job = JOB | {"store": kind}
    join(out, worker("a", [1], job))
    with pytest.raises(ArchiverError):
        Crawl.acquire(out, "test", job)
    fresh = Crawl.acquire(out, None, job)
    fresh.release()
    assert fresh.name != "test"


@pytest.mark.slow
def test_the_command_joins_a_real_crawl_on_redis(new_job, tmp_path, out):
    job = new_job({"a.nl/": links("/x"), "a.nl/x": "<p>x", "b.nl/": "<p>b"}, None, crawl="shared")
    with RedisServer(tmp_path) as redis:
        runs = [
            job.run(
                REDIS_URL=redis.url,
                collection=job.folder / name,
                seeds=job.write("seeds.txt", [f"http://{name}.nl/"]),
            )
            for name in "ab"
        ]
    command = [*ARCHIVER, "merge", *(run.collection for run in runs), "--out", out.root]
    assert "Added 2 WARCs" in subprocess.check_output(command, env=environment(), text=True)
    result = json.loads(subprocess.check_output([*command, "--json"], env=environment()))
    assert (result["captures"], result["crawls"], result["notes"]) == (5, ["shared"], [])
    assert json.loads((out.crawls / "shared/summary.json").read_text())["totals"]["pages"] == 3
    assert verify(out).ok
