"""What every store must do."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from archiver.errors import ArchiverError
from archiver.frontier.store import SHARDS, Batch, Fenced, HostRow, OutgoingMessage, UrlRow, shard_of
from archiver.frontier.stores.sqlite import SqliteStore

ALL = range(SHARDS)
FIRST = (1 - 2**63, 0)


async def test_records_come_back_as_written(store):
    text = '["é\\"\\u0000 😀", 1.10]'
    await store.commit(
        Batch(
            urls=[UrlRow("a.nl", -(2**63) + 5, text), UrlRow("a.nl", 7, "3")],
            hosts=[HostRow("a.nl", shard_of("a.nl"), text, 0, None)],
            domains=[("a.nl", text)],
            values={"x/1": text, "y": "other"},
        )
    )
    assert await store.urls([("a.nl", 7), ("b.nl", 7), ("a.nl", -(2**63) + 5)]) == ["3", None, text]
    assert await store.hosts(["b.nl", "a.nl"]) == await store.domains(["b.nl", "a.nl"]) == [None, text]
    assert await store.values("x/") == {"x/1": text}
    assert [row async for rows in store.all_domains() for row in rows] == [("a.nl", text)]


async def test_a_queue_is_read_in_order_from_a_place_and_follows_changes(store):
    places = [(2**63 - 2, 1), (5, 9), (5, 3), (-4, 8), (1 - 2**63, 2)]
    await store.commit(Batch(urls=[UrlRow("a.nl", n, f"[{n}]", *place) for n, place in enumerate(places)]))
    wanted = [("a.nl", FIRST, 9), ("a.nl", (5, 9), 1), ("b.nl", FIRST, 9)]
    assert await store.queues(wanted) == [["[4]", "[3]", "[2]", "[1]", "[0]"], ["[1]"], []]
    changes = [
        UrlRow("a.nl", 4, "0"),
        UrlRow("a.nl", 0, "[new]", 0, 1),
        UrlRow("a.nl", 3, "[h]", held="quota"),
    ]
    await store.commit(Batch(urls=changes))
    assert await store.queues(wanted[:1]) == [["[new]", "[2]", "[1]"]]
    assert [rows async for rows in store.held(["quota", "trap"])] == [["[h]"]]
    await store.commit(Batch(urls=[UrlRow("a.nl", 3, "1")]))
    assert [rows async for rows in store.held(["quota"])] == []


async def test_the_best_hosts_are_those_of_the_lowest_period_and_rank(store):
    shard = shard_of("a.nl")
    hosts = {"late": (1, -5), "second": (0, 9), "first": (0, -2), "idle": (0, None)}
    rows = [HostRow(f"{name}.a.nl", shard, "[]", *key) for name, key in hosts.items()]
    assert (await store.commit(Batch(hosts=rows))).has_work
    assert await store.best_hosts([shard], 2) == (["first.a.nl", "second.a.nl"], True)
    assert await store.best_hosts([shard], 9) == (["first.a.nl", "second.a.nl", "late.a.nl"], False)
    assert await store.best_hosts([(shard + 1) % SHARDS], 9) == ([], False)
    assert not (await store.commit(Batch(hosts=[row._replace(rank=None) for row in rows]))).has_work


async def test_a_message_arrives_when_due_until_it_is_read(store):
    sent = [
        OutgoingMessage(3, 50.0, "later"),
        OutgoingMessage(3, 0.0, "a"),
        OutgoingMessage(3, 0.0, "a"),
        OutgoingMessage(3, 0.0, "b"),
        OutgoingMessage(4, 0.0, "other"),
    ]
    await store.commit(Batch(sent=sent))
    messages = await store.messages([3], 10.0, 100)
    assert [message.body for message in messages] == ["a", "a", "b"]
    assert await store.messages([3], 10.0, 100) == messages
    receipt = await store.commit(Batch(read=messages + await store.messages([4], 10.0, 100)))
    assert (receipt.has_work, receipt.next_message) == (True, 50.0)
    assert [message.body for message in await store.messages(ALL, 50.0, 100)] == ["later"]


async def test_tallies_add_up(store):
    await store.commit(Batch(tallies={"": {"urls": 2, "cash": 0.5}, "http://a.nl/": {"urls": 1}}))
    receipt = await store.commit(
        Batch(tallies={"": {"urls": -1, "cash": 0.25}, "http://b.nl/": {"urls": 2**40}})
    )
    assert receipt.tallies == {"": {"urls": 1, "cash": 0.75}, "http://b.nl/": {"urls": 2**40}}
    assert (await store.tallies())["http://a.nl/"] == {"urls": 1}


async def test_workers_come_to_share_the_shards_evenly(store):
    assert len((await store.lease("a", 60)).owned) == SHARDS
    leases = {}
    for _ in range(3):
        for worker, period in (("a", 4), ("b", 2), ("c", None)):
            release = leases[worker].surplus if worker in leases else ()
            leases[worker] = await store.lease(worker, 60, release, period)
    assert sorted(len(lease.owned) for lease in leases.values()) == [85, 85, 86]
    assert sorted(shard for lease in leases.values() for shard in lease.owned) == list(ALL)
    assert (leases["c"].workers, leases["c"].period) == (3, 2)
    await store.dismiss(["a", "c"])
    last = await store.lease("b", 60)
    assert (len(last.owned), last.inherited) == (SHARDS, frozenset(ALL) - leases["b"].owned)


async def test_a_silent_worker_loses_its_shards_and_is_fenced(store):
    mine = (await store.lease("a", 0.05)).owned
    await asyncio.sleep(0.1)
    await store.commit(Batch(), "a", mine)  # nobody has taken over yet
    assert (await store.lease("b", 60)).inherited == mine
    with pytest.raises(Fenced):
        await store.commit(Batch(values={"x": "y"}, tallies={"": {"urls": 1}}), "a", mine)
    assert (await store.values("x"), await store.tallies()) == ({}, {})


async def test_shares_are_kept_for_workers_that_are_expected(store):
    first, second = [await store.lease(worker, 60, expected=2) for worker in "ba"]
    assert (len(first.owned), len(second.owned), first.owned & second.owned) == (128, 128, frozenset())
    assert not first.surplus | second.inherited


async def test_starts_at_an_address_are_booked_a_gap_apart(store):
    waits = [await store.reserve({"192.0.2.1": 100, "::1": 1000}) for _ in range(3)]
    assert waits == [pytest.approx([100 * n, 1000 * n], abs=20) for n in range(3)]


def test_bookings_without_a_version_are_kept_and_newer_ones_refused(tmp_path):
    def wait_under(version):
        with closing(sqlite3.connect(tmp_path / "addresses.sqlite")) as db:
            db.execute(f"PRAGMA user_version = {version}")
            store = SqliteStore(tmp_path / "frontier.sqlite")
            try:
                [wait] = asyncio.run(store.reserve({"192.0.2.1": 100}))
            finally:
                asyncio.run(store.close())
            assert db.execute("PRAGMA user_version").fetchall() == [(1,)]
        return wait

    assert [wait_under(0), wait_under(0)] == pytest.approx([0, 100], abs=20)
    with pytest.raises(ArchiverError, match="format version 2"):
        wait_under(2)


def test_a_newer_frontier_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "f").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(ArchiverError, match="format version 99"):
        SqliteStore(tmp_path / "f")


async def test_those_present_are_listed_in_order_of_arrival(store):
    await store.attend("z", "one", 60)
    await store.attend("brief", "", 0.001)
    await asyncio.sleep(0.01)
    await store.attend("a", '["é"]', 60)
    await store.attend("brief", "back", 60)
    present = await store.attend("z", "two", 60)
    assert [*present.items()] == [("z", "two"), ("a", '["é"]'), ("brief", "back")]
    assert [*await store.attend("z", "", 0)] == ["a", "brief"]
    assert [*await store.attend("z", "", 60)] == ["a", "brief", "z"]
