import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from archiver.errors import ArchiverError
from archiver.focus.focus import Focus
from archiver.focus.judgements import read_judgements
from archiver.focus.methods.default.encoded_model import opening
from archiver.focus.page import Trail
from archiver.focus.parts import Examples
from archiver.focus.reading import read_file
from archiver.focus.saving import restore, save
from archiver.focus.strategies import load_strategy
from archiver.focus.topic import Topic
from archiver.focus.word_vectors import store
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.vectors import open_vectors
from support.crawl import ARCHIVER, environment
from support.focus import fetched, page, simulate, url
from support.redis import RedisServer
from support.web import Script, Site, response
from support.word_vectors import BIRDS, CARS, CONFIG, small_vectors, write_model


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHIVER_VECTORS_DIR", str(tmp_path / "vectors"))
    return tmp_path / "vectors"


@pytest.fixture(params=["encoder", "static"])
def vectors(request, tmp_path, home):
    return small_vectors(tmp_path / "model", request.param == "static")


def hub_at(site, folder):
    """The environment in which this site is the Hugging Face Hub."""
    return {
        "HF_ENDPOINT": f"http://127.0.0.1:{site.port}",
        "HF_HOME": str(folder),
        "HF_HUB_CACHE": str(folder / "hub"),
    }


def serve(hub, model, is_cut_off=False):
    """The folder `model` as the default model."""

    def send(visit):
        path = Path(model, visit.target.rpartition("/")[2])
        whole = response(path.read_bytes(), headers={"ETag": f'"{path.stem}"', "X-Repo-Commit": "0" * 40})
        if visit.request.startswith(b"HEAD"):
            return whole.removesuffix(path.read_bytes())
        return Script(whole[:-1000], close=True) if is_cut_off and path.stem == "model" else whole

    hub.routes[f"127.0.0.1:{hub.port}/{store.DEFAULT_MODEL}/resolve/main/*"] = send


def small_web():
    words = BIRDS + CARS
    web = {f"a.nl/{word}": f'<p>{word} <a href="/{word}2">meer</a>' for word in words}
    return web | {"a.nl/": "<p>reiger merel " + " ".join(f'<a href="/{word}">{word}</a>' for word in words)}


def command(*words, **env):
    line = [*ARCHIVER, "vectors", *words]
    return subprocess.run(line, env=environment(**env), capture_output=True, text=True, check=False)


def assert_tells_apart(vectors, seeds, negative, wanted, unwanted):
    """No example has a word of the others, so only their meaning can tell."""
    names = [*unwanted, *wanted]
    links = [(str(number), name) for number, name in enumerate(names)]
    web = {f"seed{number}": (text, links) for number, text in enumerate(seeds)}
    topic = Topic(positive=list(map(url, web)), vectors=vectors)

    def first_impression(name):
        focus = Focus(load_strategy("default"), topic)
        focus.study(Examples([page(key, text) for key, (text, _) in web.items()], [page("no", negative)]))
        return focus.visit(page("new", name), url("new"), Trail(), 1).visit.relevance

    assert min(map(first_impression, wanted)) > max(map(first_impression, unwanted))
    targets = {key: seeds[0] if name in wanted else name for key, name in links}
    order = fetched("default", topic, web | targets, list(web))[len(seeds) :]
    assert {names[int(key)] for key in order[: len(wanted)]} == set(wanted)


def test_links_and_pages_are_known_by_words_that_no_example_has(vectors):
    seeds = [" ".join(BIRDS[:3]), " ".join(BIRDS[2:5])]
    assert_tells_apart(vectors, seeds, " ".join(CARS[3:]), BIRDS[5:], CARS[:3])


@pytest.mark.parametrize("text", ["", "…", "\ud800 \0 <s>", "x" * 100_000, "鳥 " * 5000])
def test_a_page_without_known_words_gets_a_relevance(vectors, text):
    web = {"a": ("reiger merel", [("b", text)]), "b": (text, [("c", text)]), "c": text}
    topic = Topic(positive=[url("a")], vectors=vectors)
    assert [0 <= visit.relevance <= 1 for visit in simulate("default", topic, web, ["a"])] == [True] * 3


def test_keywords_alone_still_lead_the_crawl(vectors):
    web = {"a": ("", [("b", "motor"), ("c", "reiger")]), "b": "motor band", "c": "reiger merel reiger"}
    topic = Topic(keywords=["reiger"], vectors=vectors)
    assert fetched("default", topic, web, ["a"]) == ["a", "c", "b"]
    assert [visit.is_relevant for visit in simulate("default", topic, web, ["a"])] == [False, True, False]


def test_a_restored_model_goes_on_as_the_saved_one(vectors, tmp_path):
    topic = Topic(positive=[url("a")], vectors=vectors)
    first, second = (Focus(load_strategy("default"), topic) for _ in range(2))
    pages = [page(word, word, [(other, other) for other in BIRDS + CARS]) for word in BIRDS[2:] + CARS]

    def go(focus, some):
        return [(focus.visit(one, one.url, Trail(), 1), focus.review()) for one in some]

    for focus in (first, second):
        focus.study(Examples([page("a", "reiger ooievaar")]))
    go(first, pages[::2])
    save(first, tmp_path / "model.zip")
    assert restore(second, tmp_path / "model.zip")
    assert go(second, pages[1::2]) == go(first, pages[1::2])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "cannot use .*tokenizer.json"),
        (lambda folder: (folder / "config.json").write_text("[]"), "cannot use .*config.json"),
        (lambda folder: (folder / "model.safetensors").write_text("version 1"), "cannot use .*safetensors"),
        (lambda folder: save_file({"wte": np.ones((2, 2))}, folder / "model.safetensors"), "BERT family"),
        (
            lambda folder: save_file({"word_embeddings.weight": np.eye(9)}, folder / "model.safetensors"),
            "more tokens",
        ),
    ],
)
def test_a_model_that_cannot_be_used_is_refused(tmp_path, home, damage, cause):
    damage(Path(model := write_model(tmp_path / "model")))
    with pytest.raises(ArchiverError, match=cause):
        store.make(model)
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    "how", [{"config": None}, {"config": CONFIG | {"model_type": "mpnet"}}, {"in_common": 9}]
)
def test_a_model_that_is_no_bert_for_sentences_gives_static_vectors(tmp_path, how):
    assert store.make(write_model(tmp_path / "model", **how)).is_static


def test_a_text_means_the_same_alone_as_among_others(tmp_path):
    encoder, texts = (
        small_vectors(tmp_path / "model"),
        ["", *(" ".join(CARS[:n] + BIRDS) for n in range(8))] * 3,
    )
    together = encoder.of(texts, 16)
    np.testing.assert_allclose(together, [encoder.of([text], 16)[0] for text in texts], atol=1e-5)
    assert not together[0].any() and not np.allclose(together[1], together[2], atol=0.01)


def test_a_page_opens_after_its_menus():
    menu = [(name, name) for name in ("Home", "Over ons", "Contact", "kikkers")]
    text = "Wij gebruiken cookies Home | Over ons | Contact De reiger staat stil in de sloot en eet kikkers"
    found = opening(page("a", text, menu), "Wij gebruiken cookies")
    assert found.strip() == "De reiger staat stil in de sloot en eet kikkers"


@pytest.mark.parametrize("main", ["main", "div role=main"])
def test_the_first_page_of_a_host_opens_with_its_main_content(tmp_path, main):
    story = "De reiger staat stil in de sloot en wacht daar uren op een kikker, een vis of een muis."
    (path := tmp_path / "page.html").write_text(
        f"<title>Reiger</title><p>{'Wij gebruiken cookies. ' * 9}<{main}><nav><p>U bent hier</nav>"
        f"<h1>Reiger</h1><table><td>Orde<td>Roeipotigen</table><p>{story}"
    )
    examples = ExamplePages(topic := Topic())
    examples.keep(first := read_file(path, topic.analyzer))
    assert opening(first, "") == opening(examples.page(first.url), "") == f"Reiger {story}"
    assert "cookies" in opening(first, story)  # a site may begin all its content with the same notice


def test_lost_vectors_are_made_again_but_only_from_the_same_model(tmp_path):
    source, said = store.make(write_model(tmp_path / "model")), []
    (source.folder / "encoder.layer.0.output.dense.bias.npy").unlink()
    assert open_vectors({"vectors": source._asdict()}, said.append)[0] == source
    assert "missing or damaged" in said[0]
    for folder in (source.folder, source.model):
        shutil.rmtree(folder)
    write_model(tmp_path / "model", seed=1)
    with pytest.raises(ArchiverError, match=r"this crawl began with .* that model has changed"):
        open_vectors({"vectors": source._asdict()}, said.append)


def test_without_the_extra_a_crawl_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    said = []
    assert open_vectors({}, said.append) == (None, None)
    assert "pip install '.[vectors]'" in said[0]


def test_a_newer_format_and_a_missing_extra_are_named(tmp_path, home, monkeypatch):
    source = store.make(write_model(tmp_path / "model"))
    (home / "chosen.json").write_text(json.dumps(source._asdict() | {"format_version": 3}))
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        store.chosen()
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ArchiverError, match=r"pip install '\.\[vectors\]'"):
        store.load(source)


@pytest.mark.slow
def test_a_hub_that_fails_leaves_the_vectors_as_they_were(tmp_path):
    store.choose(source := store.make(write_model(tmp_path / "model")))
    with Site({}) as hub:
        result = command(**hub_at(hub, tmp_path))
    assert result.returncode and "cannot be fetched from the Hugging Face Hub" in result.stderr
    assert "Traceback" not in result.stderr
    assert store.chosen() == source


@pytest.mark.slow
def test_a_crawl_sets_up_vectors_and_keeps_those_that_it_began_with(new_job, tmp_path):
    web, model = small_web(), Path(write_model(tmp_path / "first"))
    plain, encoded, static, off = (
        new_job(web, ["http://a.nl/"], spider="focused", CONCURRENT_REQUESTS=1) for _ in range(4)
    )
    stop, said = {"CLOSESPIDER_PAGECOUNT": 4}, f"judged with the word vectors of {store.DEFAULT_MODEL}."
    with Site({}) as hub:
        output = plain.run(env=hub_at(hub, tmp_path), **stop).output
    assert "without word vectors, since they could not be set up" in output and "Traceback" not in output

    with Site() as hub:
        serve(hub, model)
        env = hub_at(hub, tmp_path)
        assert said in encoded.run(env=env, **stop).output
    assert command(write_model(tmp_path / "second", seed=1), "--static").returncode == 0
    assert "with the static word vectors" in static.run(env=env, **stop).output
    assert command("--off").returncode == 0

    for job, line in (
        (plain, "without word vectors, as when this crawl began"),
        (encoded, said),
        (static, "with the static word vectors"),
        (off, "without word vectors, which are turned off"),
    ):
        run = job.run(env=env)
        run.assert_sound()
        assert line in run.output and "Setting up" not in run.output
        [folder] = job.collection.glob("crawls/*/judgements.jsonl")
        assert len(list(read_judgements(folder.parent))) == len(web)


@pytest.mark.slow
def test_a_download_that_is_cut_off_is_not_used_and_is_tried_again(tmp_path):
    model = write_model(tmp_path / "model")
    with Site() as hub:
        serve(hub, model, is_cut_off=True)
        result = command(**hub_at(hub, tmp_path))
        assert "model.safetensors cannot be fetched" in result.stderr and not store.has_chosen()
        serve(hub, model)
        assert command(**hub_at(hub, tmp_path)).returncode == 0
    assert store.chosen().digest == store.make(model).digest


@pytest.mark.slow
def test_a_machine_that_joins_gets_the_crawls_vectors_or_says_how(new_job, tmp_path):
    job = new_job(small_web(), ["http://a.nl/"], spider="focused", crawl="birds", CONCURRENT_REQUESTS=1)
    with RedisServer(tmp_path) as redis, Site() as hub, Site({}) as empty_hub:
        serve(hub, write_model(tmp_path / "model"))

        def run(machine, site, **options):
            folder = tmp_path / machine
            env = hub_at(site, folder / "cache") | {"ARCHIVER_VECTORS_DIR": str(folder / "vectors")}
            return job.run(env=env, collection=folder / "collection", REDIS_URL=redis.url, **options)

        run("first", hub, CLOSESPIDER_PAGECOUNT=4)
        refused = run("second", empty_hub)
        assert refused.code and f"that has it into {tmp_path}/second/vectors" in refused.output
        joined = run("second", hub, ARCHIVER_PROCESSES=2)
    assert joined.code == 0 and f"judged with the word vectors of {store.DEFAULT_MODEL}" in joined.output
    assert {visit.key for one in job.runs for visit in one.visits} >= set(small_web())


SLOW_STRATEGY = """
import asyncio, time
from archiver.focus.judges import SimilarityJudge
from archiver.focus.parts import Scorer, Strategy

class Slow(Scorer):
    in_a_row = []

    def scores(self, visit):
        assert not self.in_a_row, "the event loop has not turned since the last page"
        self.in_a_row.append(visit)
        asyncio.get_running_loop().call_soon(self.in_a_row.clear)
        time.sleep(0.05)
        return [1.0] * len(visit.page.links)

STRATEGY = Strategy(SimilarityJudge, Slow)
"""


@pytest.mark.slow
def test_fetches_go_on_between_pages_that_are_slow_to_judge(new_job):
    hosts = [f"h{number}.nl/" for number in range(20)]
    web = dict.fromkeys(hosts, "<p>merel")
    web["a.nl/"] = "<p>reiger" + "".join(f'<a href="http://{host}">merel</a>' for host in hosts)
    job = new_job(web, ["http://a.nl/"], spider="focused", strategy="slow.STRATEGY")
    job.write("slow.py", [SLOW_STRATEGY])
    run = job.run(env={"PYTHONPATH": f"{environment()['PYTHONPATH']}{os.pathsep}{job.folder}"})
    assert run.code == 0, run.output
    assert set(web) <= set(run.asked)


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads 480 MB: set CI=true to run it")
def test_the_default_model_knows_dutch():
    result = command()
    assert result.returncode == 0, result.stderr
    seeds = [
        "Het water in de rivier stijgt na dagen van regen, en de dijk dreigt door te breken.",
        "Door de overstroming en de storm staan de straten langs de rivier onder water.",
    ]
    negative = "Na de sport koken we een maaltijd, en luisteren we naar muziek."
    wanted = ["Zware neerslag en onweer", "Hoogwater en vloed aan de kust", "Flood and heavy rain"]
    unwanted = ["Voetballer wint wedstrijd", "Recept voor chocoladetaart", "Pianist geeft concert"]
    assert_tells_apart(store.load(store.chosen()), seeds, negative, wanted, unwanted)
