import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from archiver.errors import ArchiverError
from archiver.focus.focus import Focus
from archiver.focus.judgements import read_judgements
from archiver.focus.page import Trail
from archiver.focus.parts import Examples
from archiver.focus.saving import restore, save
from archiver.focus.strategies import load_strategy
from archiver.focus.topic import Topic
from archiver.focus.word_vectors import store
from support.crawl import ARCHIVER, environment
from support.focus import fetched, page, simulate, url
from support.web import Site
from support.word_vectors import BIRDS, CARS, small_vectors, write_model


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHIVER_VECTORS_DIR", str(tmp_path / "vectors"))
    return tmp_path / "vectors"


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


def test_links_and_pages_are_known_by_words_that_no_example_has(tmp_path):
    seeds = [" ".join(BIRDS[:3]), " ".join(BIRDS[2:5])]
    assert_tells_apart(small_vectors(tmp_path / "model"), seeds, " ".join(CARS[3:]), BIRDS[5:], CARS[:3])


@pytest.mark.parametrize("text", ["", "…", "\ud800 \0 <s>", "x" * 100_000, "鳥 " * 5000])
def test_a_page_without_known_words_gets_a_relevance(tmp_path, text):
    web = {"a": ("reiger merel", [("b", text)]), "b": (text, [("c", text)]), "c": text}
    topic = Topic(positive=[url("a")], vectors=small_vectors(tmp_path / "model"))
    assert [0 <= visit.relevance <= 1 for visit in simulate("default", topic, web, ["a"])] == [True] * 3


def test_keywords_alone_still_lead_the_crawl(tmp_path):
    web = {"a": ("", [("b", "motor"), ("c", "reiger")]), "b": "motor band", "c": "reiger merel reiger"}
    topic = Topic(keywords=["reiger"], vectors=small_vectors(tmp_path / "model"))
    assert fetched("default", topic, web, ["a"]) == ["a", "c", "b"]
    assert [visit.is_relevant for visit in simulate("default", topic, web, ["a"])] == [False, True, False]


def test_a_restored_model_goes_on_as_the_saved_one(tmp_path):
    topic = Topic(positive=[url("a")], vectors=small_vectors(tmp_path / "model"))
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


def test_a_newer_format_and_a_missing_extra_are_named(tmp_path, home, monkeypatch):
    source = store.make(write_model(tmp_path / "model"))
    (home / "chosen.json").write_text(json.dumps(source._asdict() | {"format_version": 2}))
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        store.chosen()
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ArchiverError, match=r"pip install '\.\[vectors\]'"):
        store.load(source)


@pytest.mark.slow
def test_a_hub_that_fails_leaves_the_vectors_as_they_were(tmp_path):
    store.choose(source := store.make(write_model(tmp_path / "model")))
    with Site({}) as hub:
        address = hub.connect_to.partition(",")[0].partition("=")[2]
        result = command(HF_ENDPOINT=f"http://{address}", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert result.returncode and "cannot be fetched from the Hugging Face Hub" in result.stderr
    assert "Traceback" not in result.stderr
    assert store.chosen() == source


@pytest.mark.slow
def test_a_crawl_keeps_the_vectors_that_it_began_with(new_job, tmp_path):
    words = BIRDS + CARS
    web = {f"a.nl/{word}": f'<p>{word} <a href="/{word}2">meer</a>' for word in words}
    web["a.nl/"] = "<p>reiger merel " + " ".join(f'<a href="/{word}">{word}</a>' for word in words)
    plain, semantic = (new_job(web, ["http://a.nl/"], spider="focused", CONCURRENT_REQUESTS=1) for _ in "ab")
    env, stop = {"ARCHIVER_VECTORS_DIR": str(store.home())}, {"CLOSESPIDER_PAGECOUNT": 4}
    assert "judged without word vectors" in plain.run(env=env, **stop).output
    model = write_model(tmp_path / "first")
    assert command(model).returncode == 0
    first, said = store.chosen(), f"judged with the word vectors of {model}."
    assert said in semantic.run(env=env, **stop).output
    store.choose(store.make(write_model(tmp_path / "second", seed=1)))

    (first.folder / "table.npy").unlink()
    refused = semantic.run(env=env)
    assert refused.code and f"run archiver vectors {model}" in refused.output and not refused.visits
    store.make(model)
    for job, line in ((plain, "without word vectors, as when this crawl began"), (semantic, said)):
        run = job.run(env=env)
        run.assert_sound()
        assert line in run.output
        [folder] = job.collection.glob("crawls/*/judgements.jsonl")
        assert len(list(read_judgements(folder.parent))) == len(web)
    assert command("--off").returncode == 0
    assert store.chosen() is None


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
