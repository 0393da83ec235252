"""A crawl reads its inputs again: from its store, from its copies, and on a resume."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.folder import Crawl, copies_of
from archiver.crawls.kept_lists import kept_exclusions, kept_seeds
from archiver.errors import ArchiverError
from archiver.seeds import Exclusions, Seed, read_exclusions
from support.command import invoke
from support.sites import tree
from support.web import links


@pytest.mark.parametrize("name", ["seeds", "exclusions", "ARCHIVER_BASELINE"])
def test_a_pipe_is_refused_before_anything_is_written(new_job, name):
    job = new_job({"a.nl/": "Home"}, ["http://a.nl/"])
    os.mkfifo(pipe := job.folder / "pipe")
    run = job.start(**{name: pipe}).wait(20)
    assert run.code == 1 and f"{pipe} must be a file" in run.output
    assert not job.collection.exists()


def test_the_last_copy_is_the_list_that_was_used_last(tmp_path):
    """Also after an edit is undone, or the list is saved in another format."""
    crawl = Crawl(Collection(tmp_path), "c")
    crawl.folder.mkdir(parents=True)
    for name, text in [("a.txt", "a"), ("a.txt", "b"), ("a.txt", "a"), ("a.txt", "a"), ("a.csv", "c")]:
        (tmp_path / name).write_text(text)
        crawl.keep_copy(tmp_path / name, "seeds")
    assert [path.read_text() for path in copies_of(crawl.folder, "seeds")] == ["a", "b", "a", "c"]


def test_a_patch_refuses_a_pipe_that_several_processes_would_read(new_job):
    job = new_job({"a.nl/": "Home"}, ["http://a.nl/"])
    job.run()
    os.mkfifo(pipe := job.folder / "pipe")
    job.spider, job.options = "patch", {"collection": job.collection}
    run = job.start(urls=pipe, ARCHIVER_PROCESSES=2).wait(20)
    assert run.code == 1 and f"{pipe} must be a file" in run.output


@pytest.mark.parametrize("pattern", ["-example.net", "-example.net/x", "example-.net/*.pdf"])
def test_a_loose_hyphen_is_refused_as_input_and_holds_once_stored(tmp_path, pattern):
    (path := tmp_path / "list.txt").write_text(f"{pattern}\n")
    with pytest.raises(ArchiverError, match=r"line 1: .* hyphen"):
        read_exclusions(path)
    stored = Exclusions(kept_exclusions(path))
    assert stored.match(f"http://{pattern.partition('/')[0]}/x.pdf") == pattern
    assert not stored.match("http://example.net/x.pdf")


def test_a_crawl_that_stored_a_loose_hyphen_goes_on(new_job):
    web = tree("a.nl", 8) | {"a.nl/": links("/1", "/2"), "a.nl/7": '<img src="http://-example.net/i.png">'}
    job = new_job(web, ["url,exclude", "http://a.nl/,XXexample.net"], crawl="old", order="bfs")
    listed = job.write("opt-outs.txt", ["XXexample.net"])
    job.run(CLOSESPIDER_PAGECOUNT=2, exclusions=listed, ARCHIVER_NOT_TRAPS="XXexample.net")
    assert invoke("control", job.collection, "exclude", "XXexample.net").exit_code == 0
    folder = job.collection / "crawls" / "old"
    # What a release without the rule on hyphens would have left.
    for path in (listed, *folder.glob("*.json"), *folder.glob("*.txt")):
        path.write_text(path.read_text().replace("XX", "-"))
    state = json.loads((folder / "crawl.json").read_text())
    del state["seed_rules"]
    (folder / "crawl.json").write_text(json.dumps(state))
    with closing(sqlite3.connect(folder / "frontier.sqlite")) as db, db:
        db.execute("UPDATE notes SET value = replace(value, 'XX', '-')")

    assert json.loads(invoke("qa", job.collection, "--json").stdout)["verdict"] == "fail"
    assert "it would be in the scope" in invoke("why", job.collection, "a.nl/never").stdout
    assert invoke("control", job.collection, "exclude", "other.net").exit_code == 0
    with pytest.raises(ArchiverError, match="hyphen"):
        invoke("control", job.collection, "exclude", "--", "-other.net")
    job.spider = "patch"
    job.run(seeds=None, crawl=None, order=None, urls=job.write("urls.txt", ["http://a.nl/6"])).assert_sound()
    job.spider = "seeds_deep"
    run = job.run()
    run.assert_sound()
    assert run.summary["state"] == "finished" and run.logged("-example.net/i.png").status == -5001
    assert '"-example.net"' in invoke("why", job.collection, "http://-example.net/i.png").stdout
    assert invoke("control", job.collection, "exclude", "--undo", "--", "-example.net").exit_code == 0
    job.spider = "refresh"
    job.run(seeds=None, crawl=None, order=None, budget=5).assert_sound()


LIST = """url;max_bytes;exclude
https://a.nl/;;
https://-b.nl/;;
https://c.nl/cafÃ©;;
https://d.nl/?password=x;;
https://e.nl/;1,500;
https://f.nl/;;-g.nl
https://h.nl/?password=***;;
"""


@pytest.mark.parametrize(("state", "lines"), [({}, [2, 3, 4, 5, 6, 7]), ({"seed_rules": 2}, [2])])
def test_a_kept_list_has_the_seeds_that_its_crawl_had(tmp_path, state, lines):
    (tmp_path / "crawl.json").write_text(json.dumps({"format_version": 1, **state}))
    (copy := tmp_path / "seeds.csv").write_text(LIST, encoding="utf-8")
    assert [seed.line for seed in kept_seeds(copy) if isinstance(seed, Seed)] == lines


@pytest.mark.parametrize("name", ["old", None])
def test_a_crawl_that_began_with_notes_on_scripts_goes_on(new_job, name):
    lines = ["url,XXJavaScript,XXrender", "http://a.nl/,see the mail,ja"]
    job = new_job(tree("a.nl", 8), lines, crawl=name)
    [folder] = job.run(CLOSESPIDER_PAGECOUNT=2).crawls
    for path in (job.options["seeds"], folder / "seeds.txt"):
        path.write_text(path.read_text().replace("XX", ""))
    state = json.loads((folder / "crawl.json").read_text())
    (folder / "crawl.json").write_text(json.dumps(state | {"seed_rules": 2}))
    (run := job.run()).assert_sound()
    assert run.seed("a.nl/")["outcome"] == "complete" and {line.status for line in run.log} <= {200, 404}
    assert [seed.render for seed in kept_seeds(folder / "seeds.txt")] == [None]
    assert "both set render" in job.run(crawl="new").output
