import gc
import weakref

import pytest

from archiver.fetch.garbage import MAX_GARBAGE, CycleCollector


class Holder:
    pass


@pytest.fixture
def collections():
    seen = []
    gc.disable()
    gc.callbacks.append(lambda phase, _: seen.append(phase))
    yield seen
    gc.callbacks.pop()
    gc.enable()


@pytest.mark.parametrize("has_cycle", [True, False])
def test_bodies_do_not_pile_up_and_only_cycles_cost_a_collection(collections, has_cycle):
    cycles, alive, most = CycleCollector(), weakref.WeakSet(), 0
    for _ in range(30):
        holder = Holder()
        holder.itself = has_cycle and holder
        alive.add(holder)
        cycles.watch(holder, MAX_GARBAGE // 5)
        most = max(most, len(alive))
    assert most <= 7
    assert bool(collections) == has_cycle
