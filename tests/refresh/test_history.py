import random
import sqlite3
from contextlib import closing

import pytest

from archiver.analysis.refresh.changes import report_changes
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.refresh.agenda import Agenda, RefreshTerms
from archiver.refresh.allowance import Allowance
from archiver.refresh.history import DAY, load_history
from archiver.refresh.state import RefreshState
from archiver.refresh.view import publish_view
from support.captures import NOON, exchange, harvest


@pytest.fixture
def collection(tmp_path):
    return Collection.create(tmp_path)


def visit(name, day, answer):
    """`answer` is a body, a status, or a redirect's target."""
    status = answer if isinstance(answer, int) else 302 if answer.startswith("/") else 200
    location = f"Location: {answer}\r\n" if status == 302 else ""
    head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n{location}\r\n".encode()
    body = answer.encode() if status == 200 else b""
    return exchange(f"http://a.nl/{name}", body, head, started=NOON + day * DAY)


def daily(collection, **pages):
    harvest(
        collection, [visit(name, *each) for name, answers in pages.items() for each in enumerate(answers)]
    )


def by_name(pages):
    return {page.url.rpartition("/")[2]: page for page in pages}


def test_intervals_say_whether_the_content_changed(collection):
    daily(
        collection,
        clock=["News 10:00:01", "News 10:00:02"],
        price=["€ 5", "€ 5", 503, "€ 6"],
        moved=["/a", "/a", "/b"],
        once=["x"],
    )
    history = load_history(collection)
    assert {name: page.intervals for name, page in by_name(history.pages).items()} == {
        "clock": ((1, False),),
        "price": ((1, False), (2, True)),
        "moved": ((1, False), (1, True)),
        "once": (),
    }
    changed = history.observations.pages[history.observations.changed]
    assert [history.urls[number] for number in changed] == ["http://a.nl/moved", "http://a.nl/price"]


def test_a_cookie_gate_is_no_change(collection):
    harvest(
        collection, [visit("gate", *each) for day in (0, 1) for each in ((day, "/gate"), (day + 1e-4, "x"))]
    )
    [page] = load_history(collection).pages
    assert [changed for _, changed in page.intervals] == [False]


def test_pages_are_retired_and_come_back(collection):
    daily(
        collection,
        gone=["x", 410],
        hiccup=["x", 404, 404],
        missing=["x", 404, 404, 404],
        broken=[404],
        down=["x", 500, 503, 500],
        back=["x", 410, "x"],
    )
    history = load_history(collection)
    assert by_name(history.pages).keys() == {"hiccup", "back"}
    states = {name: page.state for name, page in by_name(history.retired).items()}
    assert states == {"gone": "gone", "missing": "gone", "broken": "gone", "down": "failing"}


@pytest.mark.parametrize("first", ["x", 503])
@pytest.mark.parametrize("status", [500, 404, 410])
def test_a_retired_page_is_tried_ever_more_rarely(collection, first, status):
    daily(collection, down=[first, *[status] * 4])
    due = 7 if first == "x" else 8
    agenda = Agenda(load_history(collection), RefreshTerms(100, "uniform", False), {})
    assert agenda.take(NOON + (due - 0.1) * DAY) is None
    assert agenda.take(NOON + (due + 0.1) * DAY).url == "http://a.nl/down"
    assert agenda.take(NOON + 1000 * DAY) is None


def test_the_budget_outlasts_a_run(collection):
    with closing(RefreshState(collection)) as refresh_state:
        first = Allowance(refresh_state, 24, False, NOON)
        assert first.available(NOON + 1) == 24
        first.spend(24, NOON)
        assert Allowance(refresh_state, 24, False, NOON + 7200).available(NOON + 7201) == 2
        assert Allowance(refresh_state, 24, False, NOON + 7 * DAY).available(NOON + 7 * DAY + 1) == 7 * 24
        assert Allowance(refresh_state, 24, True, NOON + 60).available(NOON + 61) == 0
        assert Allowance(refresh_state, 24, True, NOON + 7 * DAY).available(NOON + 8 * DAY) == 1


def test_a_raised_budget_is_charged_the_fetches_made_and_not_their_time(collection):
    with closing(RefreshState(collection)) as refresh_state:
        Allowance(refresh_state, 2, False, NOON).spend(40, NOON)  # a page had many new embeds
        assert Allowance(refresh_state, 2, False, NOON).available(NOON + 1) == 0
        assert Allowance(refresh_state, 1000, False, NOON).available(NOON + 1) == 960


def test_newer_formats_are_refused(collection):
    daily(collection, page=["x"])
    (publish_view(collection) / "view.json").write_text('{"format_version": 99}')
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        publish_view(collection)
    with closing(sqlite3.connect(collection.root / "refresh.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        load_history(collection)


def test_changes_has_intervals_and_lifetimes(collection):
    daily(collection, busy="abcdefghij", weekly="aaaaabbbbb", still="aaaa", once="a", gone=[*"aaaa", 410])
    report = report_changes(collection)
    intervals = report["change_intervals"]
    assert (intervals["seen_once"], intervals["never_changed"]) == (1, 1)
    assert list(intervals["changed"].values()) == [1, 1, 1, 0, 0]
    assert intervals["busiest"][0] == {"url": "http://a.nl/busy", "days": 1, "changes": 9, "visits": 10}
    assert list(report["lifetimes"]["gone"].values()) == [0, 1, 0, 0, 0]
    assert report["between"] is None


def test_the_poisson_model_fits_random_changes_and_not_pages_that_calm_down(tmp_path):
    def error(name, chance_on):
        chance, collection = random.Random(1), Collection.create(tmp_path / name)
        pages = {}
        for number in range(20):
            changes = [chance.random() < chance_on(day) for day in range(21)]
            pages[f"p{number}"] = [f"version {sum(changes[: day + 1])}" for day in range(21)]
        daily(collection, **pages)
        return report_changes(collection)["poisson"]["error"]

    assert error("poisson", lambda day: 0.3) < 0.2
    assert error("calming", lambda day: 0.9 if day <= 10 else 0) > 0.6


def test_two_crawls_are_compared(collection):
    first = {"same": "a", "edited": "a", "removed": "a", "unlinked": "a"}
    harvest(collection, [visit(name, 0, answer) for name, answer in first.items()], crawl="one")
    second = {"same": "a", "edited": "b", "removed": 404, "added": "a", "broken": 404}
    harvest(collection, [visit(name, 1, answer) for name, answer in second.items()], crawl="two")
    harvest(collection, [visit("unlinked", 2, "a")], crawl="three")
    between = report_changes(collection, ("one", "two"))["between"]
    assert [between[key] for key in ("new", "changed", "gone", "not_seen")] == [
        [f"http://a.nl/{name}"] for name in ("added", "edited", "removed", "unlinked")
    ]
    latest = report_changes(collection)["between"]
    assert (latest["first"], latest["new"], latest["unchanged"]) == ("two", [], 1)
    with pytest.raises(ArchiverError, match="did you mean three"):
        report_changes(collection, ("one", "thre"))
