"""The methods that learn, each on a small web where its own idea pays."""

from collections import Counter
from dataclasses import replace

import pytest

from archiver.collection.indexes.links import LinkWriter
from archiver.collection.layout import Collection, new_warc_name
from archiver.errors import ArchiverError
from archiver.focus.focus import Focus
from archiver.focus.judgements import Judgement, JudgementWriter
from archiver.focus.methods import queries
from archiver.focus.methods.knowledge import Knowledge
from archiver.focus.methods.learnable import knowing
from archiver.focus.methods.memory import Tally, UrlNotes
from archiver.focus.page import Trail, Visit
from archiver.focus.parts import Examples
from archiver.focus.saving import restore, save
from archiver.focus.strategies import load_strategy
from archiver.focus.topic import Topic
from archiver.web.link import ANCHOR, Link
from support.focus import fetched, page, simulate, tiny_web, url

BIRDS = "heron feathers nest wings marsh"
CARS = "engine diesel gearbox tyres garage"
TOPIC = Topic(keywords=["heron", "feathers"])


def birds(names):
    return sum(name.startswith("bird") for name in names)


def test_the_apprentice_learns_on_which_side_of_a_link_a_word_stands_and_rescores_the_queue():
    pages, links = {}, []
    for number in range(20):
        pages |= {f"bird{number}": BIRDS, f"car{number}": CARS}
        links += [(f"car{number}", "link", "south north"), (f"bird{number}", "link", "north south")]
    pages["start"] = (BIRDS, links)

    assert birds(fetched("apprentice", TOPIC, pages, ["start"], 21)) >= 18
    assert birds(fetched("soft", TOPIC, pages, ["start"], 21)) == 10


def test_the_apprentice_finds_an_anchor_that_is_not_in_the_middle_of_its_context():
    pages, links, text = {}, [], [BIRDS]
    for number in range(20):
        pages |= {f"bird{number}": BIRDS, f"car{number}": CARS}
        for name, before, after in ((f"car{number}", "", "north"), (f"bird{number}", "north", "")):
            opening = f"{name}a {name}b {name}c {name}d {name}e {name}f {name}g {name}h {before}"
            links.append((name, "link", f"{opening} {after} {name}z"))
            text.append(f"{opening} link {after} {name}z")
    pages["start"] = (" ".join(text), links)

    assert birds(fetched("apprentice", TOPIC, pages, ["start"], 21)) >= 18


def is_hit(page):
    return "heron" in page.text


def test_intelligent_learns_from_url_tokens():
    names = [f"{kind}/{number}" for number in range(40) for kind in ("car", "van", "bird")]
    pages = {name: BIRDS if birds([name]) else CARS for name in names} | {"start": ("index", names)}
    topic = Topic(predicate=is_hit)

    assert birds(fetched("intelligent", topic, pages, ["start"], 51)) >= 35
    assert birds(fetched("bfs", topic, pages, ["start"], 51)) == 16


def promise(history, text):
    """What `intelligent` makes of a link on a page with this text, after these pairs of parent and child."""
    focus = Focus(load_strategy("intelligent"), Topic(predicate=is_hit))
    for number, (parent, child) in enumerate(history):
        for one in (page(f"p{number}", parent, [f"c{number}"]), page(f"c{number}", child)):
            focus.visit(one, one.url, Trail(), 1)
    return focus.visit(page("last", text, ["new"]), url("last"), Trail(), 1).scores[url("new")]


def test_intelligent_learns_that_hits_do_not_link_to_hits():
    history = [("heron", ""), ("", "heron")] * 3  # too few for a word to be significant
    assert promise(history, "") > promise(history, "heron")
    history = [("heron", "heron"), ("", "")] * 3
    assert promise(history, "") < promise(history, "heron")


def test_intelligent_trusts_a_word_of_linking_pages_only_once_it_is_significant():
    history = [("catalogue", "heron"), ("forum", "")]
    assert promise(history, "catalogue") == promise(history, "forum")
    assert promise(history * 10, "catalogue") > promise(history * 10, "forum")


def test_intelligent_prefers_the_siblings_of_hits():
    pages = {
        f"{kind}{number}": text for kind, text in (("car", CARS), ("bird", BIRDS)) for number in range(9)
    }
    pages |= {kind + "s": ("index", [f"{kind}{number}" for number in range(9)]) for kind in ("car", "bird")}
    topic, seeds = Topic(predicate=is_hit), ["cars", "birds"]

    assert birds(fetched("intelligent", topic, pages, seeds, 12)[2:]) >= 8
    assert birds(fetched("bfs", topic, pages, seeds, 12)[2:]) == 1


FAR = {
    "start": (BIRDS, [*(f"car{number}" for number in range(5)), "road"]),
    **{f"car{number}": CARS for number in range(5)},
    "road": (CARS, ["hub"]),
    "hub": ("index", [(f"bird{number}", "egret") for number in range(4)]),
    **{f"bird{number}": page(f"bird{number}", BIRDS, title="Bittern") for number in range(4)},
}


def test_learnable_starts_at_the_hubs_and_authorities_of_the_first_crawl():
    again = knowing(Knowledge.from_visits(simulate("learnable", TOPIC, FAR, ["start"])))

    assert birds(fetched("learnable", TOPIC, FAR, ["start"], 6)) == 0
    assert fetched(again, TOPIC, FAR, ["start"], 6) == ["start", "hub", "bird0", "bird1", "bird2", "bird3"]


def test_learnable_uses_earlier_titles_anchors_and_relevance():
    knowledge = replace(Knowledge.from_visits(simulate("learnable", TOPIC, FAR, ["start"])), seeds=())
    links = ["car0", ("new", "diesel"), ("by-title", "bitterns"), ("by-anchor", "egrets"), "bird0"]
    pages = FAR | {"next": (BIRDS, links), "new": CARS, "by-title": BIRDS, "by-anchor": BIRDS}

    order = fetched(knowing(knowledge), TOPIC, pages, ["next"])
    assert order == ["next", "bird0", "by-title", "by-anchor", "new", "car0"]


def test_bhits_gives_a_host_one_vote():
    farm = [page(f"http://farm.test/{number}", BIRDS, ["http://pushed.test/"]) for number in range(9)]
    fans = [page(f"http://fan{number}.test/", BIRDS, ["http://liked.test/"]) for number in range(2)]
    pages = [*farm, *fans, page("http://pushed.test/", BIRDS), page("http://liked.test/", BIRDS)]

    seeds = Knowledge.from_visits(Visit(one, one.url, Trail(), 0, 1.0, True) for one in pages).seeds
    assert next(seed for seed in seeds if "fa" not in seed) == "http://liked.test/"


def test_learnable_reads_an_earlier_crawl_from_its_collection(tmp_path):
    visits = simulate("learnable", TOPIC, FAR, ["start"])
    collection, warc = Collection.create(tmp_path), new_warc_name("first", 0, "0123abcd")
    folder = collection.crawl_dir("first")
    folder.mkdir()
    with pytest.raises(ArchiverError, match="not the folder of a focused crawl"):
        simulate("learnable", replace(TOPIC, earlier=folder), FAR, ["start"])
    collection.warc_path(warc).touch()
    judgements, links = JudgementWriter(folder), LinkWriter(collection.links_path(warc))
    for visit in visits:
        one = visit.page
        judgements.write(Judgement(0, one.url, one.title, visit.relevance, visit.is_relevant, []))
        links.add(one.url, 0, [Link(link.url, ANCHOR, link.anchor) for link in one.links])
    judgements.close()
    links.publish()

    assert Knowledge.from_crawl(folder) == Knowledge.from_visits(visits)
    assert birds(fetched("learnable", replace(TOPIC, earlier=folder), FAR, ["start"], 6)) == 4


def test_context_follows_pages_that_look_like_those_that_lead_to_the_targets():
    campus, faculty = "university campus admissions", "faculty zoology staff"
    pages = {
        "example": BIRDS,
        "old-faculty": (faculty, ["example"]),
        "old-campus": (campus, ["old-faculty"]),
        "shop": (CARS, [f"car{number}" for number in range(5)]),
        **{f"car{number}": CARS for number in range(5)},
        "campus": (campus, ["faculty", "canteen"]),
        "canteen": "soup",
        "faculty": (faculty, ["bird"]),
        "bird": BIRDS,
    }
    web = tiny_web(pages)

    def backlinks(target):
        return [source for source, one in web.items() if target in (link.url for link in one.links)]

    topic, seeds = Topic(positive=[url("example")], backlinks=backlinks), ["shop", "campus"]
    assert fetched("context", topic, pages, seeds, 5) == ["shop", "campus", "faculty", "bird", "canteen"]
    assert "bird" not in fetched("soft", topic, pages, seeds, 8)


def test_the_context_graph_is_bounded_and_shared_between_targets():
    topic = Topic(positive=[url("a"), url("b")], backlinks=lambda to: [f"{to}/{n}" for n in range(1000)])
    wanted = Focus(load_strategy("context"), topic).wants()

    assert Counter(one.count("/") - 2 for one in wanted) == {2: 40, 3: 100, 4: 100}
    assert sum(one.startswith(url("a")) for one in wanted) == 120


@pytest.mark.parametrize(("strategy", "missing"), [("context", "backlinks"), ("queries", "search")])
def test_a_missing_provider_is_named(strategy, missing):
    with pytest.raises(ArchiverError, match=f"add `{missing}`"):
        Focus(load_strategy(strategy), TOPIC)


def searching(pages, asked):
    def search(query):
        asked.append(query)
        return [
            address
            for address, one in tiny_web(pages).items()
            if all((word.lstrip("-") in one.text.split()) != word.startswith("-") for word in query.split())
        ]

    return search


def test_queries_reach_unlinked_pages_by_learnt_words_and_come_to_an_end():
    pages = {
        "start": (CARS, []),
        "bird1": "heron egrets",
        "bird2": "feathers egrets",
        "bird3": "egrets",
        "car": "egrets " + CARS,
    }
    asked = []
    topic = replace(TOPIC, search=searching(pages, asked))

    assert fetched("queries", topic, pages, ["start"]) == ["start", "bird1", "bird2", "bird3"]
    assert asked[:2] == ["heron", "feathers"]
    assert "egrets -engine" in asked
    assert len(set(asked)) == len(asked)
    assert fetched("soft", topic, pages, ["start"]) == ["start"]


def test_queries_reseed_while_the_queue_is_still_full():
    cars = [f"car{number}" for number in range(2 * queries.PERIOD)]
    pages = {"start": ("heron egrets", cars), "bird": "egrets"} | dict.fromkeys(cars, CARS)
    topic = replace(TOPIC, keywords=["heron"], search=lambda query: [url("bird")] * ("egrets" in query))

    assert fetched("queries", topic, pages, ["start"]).index("bird") == queries.PERIOD


def test_the_query_scout_is_silent_without_a_provider():
    assert queries.QueryScout(TOPIC).advise(is_idle=True).queries == ()


def test_memories_are_bounded():
    kept, tally = UrlNotes(3), Tally(10)
    for number in range(100):
        kept.put(str(number), number)
        tally.add(["common", str(number)], 1)

    assert [list(kept.turn(2)) for _ in range(2)] == [["97", "98"], ["99", "97"]]
    assert len(tally.counts) <= 10
    assert tally.counts["common"] == [100, 100]


@pytest.mark.parametrize("strategy", ["apprentice", "intelligent", "learnable", "context", "queries"])
def test_a_resumed_strategy_goes_on_as_if_it_had_not_stopped(strategy, tmp_path):
    pages = list(tiny_web(FAR).values())
    topic = Topic(positive=[url("start")], search=lambda _: [], backlinks=lambda _: [])
    running, resumed = Focus(load_strategy(strategy), topic), Focus(load_strategy(strategy), topic)

    def crawl(focus, some):
        return [
            (focus.visit(one, one.url, Trail(), 1).scores, focus.scorer.review(), focus.advise(True))
            for one in some
        ]

    for focus in (running, resumed):
        focus.study(Examples(pages[:1]))
    crawl(running, pages[:3])
    save(running, tmp_path / "model")
    restore(resumed, tmp_path / "model")
    assert crawl(resumed, pages[3:]) == crawl(running, pages[3:])
