"""How the machines of a refresh come to know the same."""

import asyncio

import pytest

from archiver.collection.layout import Collection
from archiver.frontier.store import Batch
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.modes.refresh.machines import Machines
from archiver.refresh import news
from archiver.refresh.history import load_history
from support.captures import harvest, page

pytestmark = pytest.mark.slow


class Forgetful(SqliteStore):
    """Loses its third letter, as a Redis may that restarts."""

    letters = 0

    async def commit(self, batch, *arguments):
        self.letters += len(batch.sent)
        return await super().commit(Batch() if batch.sent and self.letters == 3 else batch, *arguments)


async def meet(store, *collections):
    """Returns how many rows each has heard."""
    await store.open()
    machines = [Machines(collection, store, 60) for collection in collections]
    for machine in machines:
        await machine.join(is_only_run=True)
    assert [bool(machine.term) for machine in machines] == [True, False]
    await asyncio.gather(*(machine.catch_up() for machine in machines))
    await asyncio.gather(*(machine.leave(is_finished=True) for machine in machines))
    await store.close()
    return [machine.rows_heard for machine in machines]


def test_a_long_history_arrives_whole_and_once_and_is_passed_on(tmp_path, monkeypatch):
    monkeypatch.setattr(news, "ROWS_AT_ONCE", 7)
    a, b, c = (Collection.create(tmp_path / name) for name in "abc")
    harvest(a, [page(n) for n in range(60)], crawl="of-a")
    harvest(b, [page(n) for n in range(60, 70)], crawl="of-b")
    asyncio.run(meet(Forgetful(tmp_path / "1.sqlite"), a, b))
    whole = load_history(a).pages
    assert len(whole) == 70 and load_history(b).pages == whole
    assert max(asyncio.run(meet(SqliteStore(tmp_path / "2.sqlite"), a, b))) <= 1  # the budget's clock
    asyncio.run(meet(SqliteStore(tmp_path / "3.sqlite"), b, c))
    assert load_history(c).pages == whole
