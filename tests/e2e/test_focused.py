import json

import pytest

from archiver.focus.judgements import read_judgements
from support.web import Site, redirect, response

OWN = "support.own_strategy.STRATEGY"


def page(text, **scores):
    return f"<p>{text} " + " ".join(f'<a href="/{path}">{score}</a>' for path, score in scores.items())


WEB = {
    "a.nl/": page("bird", low=1, moved=8, car=7, stop=6, mid=5),
    "a.nl/moved": redirect("/new"),
    "a.nl/new": page("bird"),
    "a.nl/low": page("bird"),
    "a.nl/car": page('car <img src="/car.png"><img src="/both.png">', behind=2),
    "a.nl/stop": page("bird stop", never=50, later=50),
    "a.nl/mid": page('bird <img src="/both.png">', later=4),
    "a.nl/later": page('bird <a href="http://b.nl/">3</a>'),
    "a.nl/negative": page("car", unwanted=90),
    **{key: page("bird") for key in ("a.nl/behind", "a.nl/advised", "a.nl/found", "b.nl/")},
}


@pytest.fixture(scope="module")
def crawl(new_module_job):
    results = response(json.dumps({"results": [{"url": "http://a.nl/found"}]}), mime="application/json")
    with Site({}) as search:
        address = search.connect_to.partition(",")[0].partition("=")[2]
        search.routes.update({f"{host}/search*": results for host in (address, "127.0.0.1")})
        # The pages are all alike, and trap detection would put them last.
        job = new_module_job(
            WEB, ["http://a.nl/"], spider="focused", CONCURRENT_REQUESTS=1, ARCHIVER_TRAP_PATIENCE=0
        )
        negative = 'negative = ["http://a.nl/negative", "http://a.nl/gone"]'
        topic = job.write("birds.toml", [negative, f'search = "http://{address}"'])
        run = job.run(topic=topic, strategy=OWN, off_topic="drop")
    run.assert_sound()
    return run, search


def test_examples_go_first_and_then_the_best_link_by_the_latest_review(crawl):
    asked = [
        key.removeprefix("a.nl/") for key in crawl[0].asked if key.startswith("a.nl") and "." not in key[4:]
    ]
    assert set(asked[:3]) == {"", "negative", "gone"}
    assert asked[3:10] == ["moved", "new", "low", "car", "stop", "mid", "later"]
    assert "b.nl/" in crawl[0].captures
    assert "http://a.nl/gone (status 404)" in crawl[0].output


def test_what_is_not_followed_or_stored_has_a_reason(crawl):
    run, _ = crawl
    reasons = {
        "never": "scope:not-followed",
        "unwanted": "scope:link-of-example",
        "car": "dropped:off-topic",
        "car.png": "scope:embed-of-off-topic-page",
    }
    for path, reason in reasons.items():
        assert f"a.nl/{path}" not in run.captures
        assert reason in run.logged(f"a.nl/{path}").annotations
    assert {"a.nl/behind", "a.nl/both.png"} <= run.captured()
    assert [one.url for one in read_judgements(run.crawls[0]) if not one.is_stored] == ["http://a.nl/car"]


def test_the_report_says_whose_judgement_it_shows(crawl):
    page = (crawl[0].crawls[0] / "report.html").read_text()
    assert all(text in page for text in ("Loss rate", "Best hosts", "own judgement", "http://a.nl/later"))


def test_scouts_have_the_last_word(crawl):
    run, search = crawl
    assert set(run.asked[-3:]) == {"a.nl/advised", "a.nl/low", "a.nl/found"}
    [question] = search.visits
    assert question.key.endswith("/search?q=rare%20birds&format=json")
    assert "archiver/" in question.header("User-Agent")


def test_the_model_outlives_a_kill_and_keeps_its_strategy(new_job):
    web = {f"a.nl/{n}": page("bird", **{str(n + 1): 1}) for n in range(30)}
    job = new_job(web, ["http://a.nl/0"], spider="focused", crawl="birds", DOWNLOAD_DELAY=0.02)
    first = job.start(strategy=OWN, DOWNLOAD_DELAY=0.1)
    first.wait_until(lambda: "a.nl/15" in first.asked).kill()
    before = len(list(read_judgements(first.crawls[0])))
    refused = job.run(strategy="bfs")
    assert refused.code
    assert f"started with strategy={OWN}" in refused.output
    run = job.run()
    run.assert_sound()
    assert set(web) <= run.captured()
    assert "a.nl/0" not in run.asked
    judged = list(read_judgements(run.crawls[0]))
    assert len(judged) == len(web) > before
    assert judged[-1].relevance > 0.5 + (len(web.keys() & run.asked) + 0.5) / 1000  # it counted on


def test_a_seed_with_a_scope_keeps_its_descendants_at_home(new_job):
    run = new_job(WEB, b"url,scope\nhttp://a.nl/later,host\n", spider="focused", keywords="bird").run()
    run.assert_sound()
    assert run.captured() == {"a.nl/later"}


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({}, "no example of the topic could be read: http://a.nl/gone (status 404)"),
        ({"strategy": "sharp"}, "there is no strategy 'sharp'"),
        ({"strategy": "pagerank", "ARCHIVER_PROCESSES": 2}, "pagerank needs the whole graph in one process"),
    ],
)
def test_refusals(new_job, options, line):
    run = new_job(WEB, ["http://a.nl/gone"], spider="focused").run(**options)
    assert run.code
    assert line in run.output
    assert "Traceback" not in run.output
    assert run.collection.exists() == (not options)


def test_the_examples_of_a_good_class_lead_on_and_need_no_seeds(new_job):
    job = new_job(WEB, None, spider="focused", strategy="soft")
    birds = ["[taxonomy.birds]", "good = true", 'examples = ["http://a.nl/later"]']
    run = job.run(topic=job.write("t.toml", [*birds, "[taxonomy.cars]", 'examples = ["http://a.nl/car"]']))
    run.assert_sound()
    assert "b.nl/" in run.asked
    assert "a.nl/behind" not in run.asked


def test_a_context_graph_outlives_a_stop_and_its_pages_are_no_dead_ends(new_job):
    web = {
        "a.nl/": page("bird", hub=1),
        "a.nl/hub": page("directory", sibling=1),
        "a.nl/sibling": page("bird"),
    }
    with Site({"*": response('["http://a.nl/hub"]', mime="application/json")}) as provider:
        job = new_job(web, ["http://a.nl/"], spider="focused", strategy="context")
        topic = job.write("t.toml", [f'backlinks = "http://127.0.0.1:{provider.port}/?url={{url}}"'])
        job.site.routes["a.nl/robots.txt"] = response("User-agent: *\nCrawl-delay: 1", mime="text/plain")
        assert "a.nl/hub" not in job.run(topic=topic, CLOSESPIDER_PAGECOUNT=2).asked
        asked = len(provider.visits)
        run = job.run(topic=topic)
    run.assert_sound()
    assert len(provider.visits) > asked  # the layers are built again
    assert "a.nl/sibling" in run.captured()
