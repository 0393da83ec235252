from dataclasses import replace
from typing import get_args

import pytest

from archiver.frontier import keys, states
from archiver.frontier.entry import Entry
from support.dry_run import DryRun

HOME = "http://a.nl/"


def reachable(start):
    found = [start]
    for state in found:
        found += set(states.TRANSITIONS[state].values()).difference(found)
    return set(found)


def test_every_state_can_be_reached_and_left_for_an_end():
    assert reachable(states.NEW) == set(get_args(states.State))
    assert all({states.DONE, states.HELD} <= reachable(state) for state in get_args(states.State))


@pytest.mark.parametrize("state", get_args(states.State))
def test_a_crash_leaves_a_pending_url_pending_and_not_taken(state):
    entry = Entry(HOME, "a.nl", state=state)
    stored = Entry.decode(entry.encode(), HOME, "a.nl")
    assert stored.is_pending == entry.is_pending and stored.state != states.TAKEN


async def test_a_finished_url_cannot_be_handed_back(store):
    run = await (await DryRun(store, {}).join([HOME])).run()
    entry = run.visits[-1].entry
    with pytest.raises(RuntimeError, match=f"cannot hold {HOME}, which is done"):
        run.frontier.skip(entry, "dropped", run.now)
    assert (entry.state, run.counters.get("pending"), run.reasons) == (states.DONE, 0, {})


async def test_a_lead_may_be_a_copy_of_a_fetched_entry(store):
    run = await (await DryRun(store, {}).join([HOME])).run()
    run.frontier.router.send(replace(run.visits[-1].entry, url=HOME + "print", path="L"))
    await run.frontier.settle(run.now)
    await run.commit()
    assert (await run.run()).pages == [HOME, HOME + "print"]


def test_no_two_keys_are_stored_under_one_name():
    stored = [value for name, value in vars(keys).items() if name.isupper() and isinstance(value, str)]
    assert len(set(stored)) == len(stored) > 40
