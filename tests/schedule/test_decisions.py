from dataclasses import replace
from datetime import datetime

import pytest

from archiver.schedule import decisions
from archiver.schedule.calendar import Calendar, parse_zone
from archiver.schedule.decisions import Sighting
from archiver.schedule.endings import Cause, JobEnding
from archiver.schedule.jobs import Job
from archiver.schedule.state import Status

MINUTE, HOUR, DAY = 60, 3600, 86400
DUE = datetime.fromisoformat("2027-01-05T01:00+01:00").timestamp()
FIRST, SECOND = "daily-20270105T000000Z", "daily-20270106T000000Z"


class World:
    """A daily job, and nodes that do as they are told. `jobs` has a Status or a Cause by (node, job id)."""

    def __init__(self, nodes=("a",), cron="0 1 * * *", start=DUE - HOUR):
        self.job = Job("daily", Calendar(cron, parse_zone("Europe/Amsterdam")), "seeds_deep", nodes, MINUTE)
        self.record, self.jobs, self.silent, self.started = None, {}, set(), []
        self.tick(start)

    def look(self, node, job_id):
        found = self.jobs.get((node, job_id))
        if found is None:
            return Sighting(
                is_busy=any(n == node and isinstance(s, Status) for (n, _), s in self.jobs.items())
            )
        return Sighting(status=found) if isinstance(found, Status) else Sighting(ending=JobEnding(found))

    def tick(self, now, records=True):
        before, self.record = None, decisions.current(self.job, self.record, now)
        while before != self.record:
            before, run = self.record, self.record.run
            workers = [w for w in run.workers if w.node not in self.silent] if run else []
            self.seen = {w.node: self.look(w.node, run.job_id(w)) for w in workers if w.status.is_open}
            self.record = decisions.step(self.job, before, self.seen, now)
        for worker in decisions.to_start(run, self.seen, now) if run else ():
            self.started.append((worker.node, run.job_id(worker)))
            self.jobs[self.started[-1]] = Status.RUNNING
            if records:
                workers = [decisions.sent(w, now) if w == worker else w for w in self.record.run.workers]
                self.record = replace(self.record, run=replace(run, workers=tuple(workers)))
        return self

    def end(self, cause, node="a"):
        self.jobs[next(key for key in reversed(self.started) if key[0] == node)] = cause
        return self

    @property
    def ids(self):
        return [job_id for _, job_id in self.started]

    @property
    def status(self):
        return self.record.run.status


def test_a_job_starts_when_due_and_once():
    world = World().tick(DUE - 1)
    assert world.ids == []
    world.tick(DUE).tick(DUE + 1).end(Cause.FINISHED).tick(DUE + HOUR).tick(DUE + DAY - 1)
    assert (world.ids, world.status) == ([f"{FIRST}-1"], Status.FINISHED)
    assert world.tick(DUE + DAY).ids[1:] == [f"{SECOND}-1"]


def test_a_new_job_or_calendar_does_not_catch_up_on_the_past():
    world = World(start=DUE + HOUR)
    world.job = replace(world.job, calendar=replace(world.job.calendar, cron="0 3 * * *"))
    assert world.tick(DUE + 5 * HOUR).ids == []


def test_downtime_is_caught_up_once():
    world = World().tick(DUE + 9 * DAY + HOUR).end(Cause.FINISHED).tick(DUE + 9 * DAY + 2 * HOUR)
    assert world.ids == ["daily-20270114T000000Z-1"]


def test_a_clock_that_is_set_back_repeats_nothing():
    assert len(World().tick(DUE).end(Cause.FINISHED).tick(DUE - HOUR).tick(DUE + 1).ids) == 1


@pytest.mark.parametrize("day", ["2027-03-27", "2027-10-30"])
def test_one_run_a_night_when_the_clocks_change(day):
    start = datetime.fromisoformat(f"{day}T12:00Z").timestamp()
    world = World(cron="30 2 * * *", start=start)
    for minutes in range(0, 24 * 60, 5):
        if world.tick(start + minutes * MINUTE).started:
            world.end(Cause.FINISHED)
    assert len(world.ids) == 1


def test_a_late_run_holds_back_the_next():
    world = World().tick(DUE).tick(DUE + DAY + HOUR)
    assert len(world.ids) == 1
    assert world.end(Cause.FINISHED).tick(DUE + DAY + 2 * HOUR).ids[1:] == [f"{SECOND}-1"]


@pytest.mark.parametrize("meanwhile", [Status.PENDING, Status.RUNNING, Cause.FINISHED, Cause.CANCELLED])
def test_a_crash_between_the_request_and_its_record_starts_nothing_twice(meanwhile):
    assert len(World().tick(DUE, records=False).end(meanwhile).tick(DUE + HOUR).ids) == 1


def test_timers_that_share_nothing_but_the_nodes_start_nothing_twice():
    one, other = World(), World()
    other.jobs, other.started = one.jobs, one.started
    one.tick(DUE).end(Cause.CRASHED).tick(DUE + 1).tick(DUE + HOUR)
    other.tick(DUE + HOUR).tick(DUE + 2 * HOUR)
    assert (one.ids, other.status) == ([f"{FIRST}-1", f"{FIRST}-2"], Status.RUNNING)
    other.record = None
    assert len(other.tick(DUE + DAY).ids) == 2


def test_a_crashed_job_is_resumed_after_pauses_that_double():
    world, now = World().tick(DUE), DUE
    for attempt, minutes in enumerate([1, 2, 4, 8, 16, 32, 60, 60], start=1):
        world.end(Cause.CRASHED).tick(now)
        now += minutes * MINUTE
        assert world.tick(now - 1).ids[-1] == f"{FIRST}-{attempt}"
        assert world.tick(now).ids[-1] == f"{FIRST}-{attempt + 1}"
    world.tick(now + 1).end(Cause.CRASHED).tick(now + 2 * HOUR)
    assert world.record.run.workers[0].at == now + 2 * HOUR + MINUTE


def test_a_run_that_keeps_failing_gives_way_to_the_next():
    world = World().tick(DUE)
    for hour in range(1, 6):
        world.end(Cause.CRASHED).tick(DUE + hour * HOUR)
    assert world.tick(DUE + DAY).ids[-1] == f"{SECOND}-1"


def test_a_run_cut_off_by_downtime_is_finished_first():
    world = World().tick(DUE).end(Cause.INTERRUPTED).tick(DUE + DAY + HOUR)
    world.end(Cause.FINISHED).tick(DUE + DAY + 2 * HOUR)
    assert world.ids == [f"{FIRST}-1", f"{FIRST}-2", f"{SECOND}-1"]


@pytest.mark.parametrize(("cause", "status"), [(Cause.CANCELLED, "cancelled"), (Cause.LIMIT, "stopped")])
def test_a_job_that_was_stopped_on_purpose_waits_for_an_operator(cause, status):
    world = World().tick(DUE).end(cause).tick(DUE + 1).tick(DUE + 9 * HOUR)
    assert (len(world.ids), world.status) == (1, status)
    world.record = decisions.start_now(world.job, world.record, DUE + 9 * HOUR)
    assert world.tick(DUE + 9 * HOUR).ids[1:] == [f"{FIRST}-2"]


def test_cancelling_a_late_run_does_not_start_the_one_behind_it():
    world = World().tick(DUE).tick(DUE + DAY + HOUR).end(Cause.CANCELLED).tick(DUE + DAY + 2 * HOUR)
    assert len(world.ids) == 1
    assert len(world.tick(DUE + 2 * DAY).ids) == 2


def test_a_run_can_be_cancelled_during_its_pause():
    world = World().tick(DUE).end(Cause.CRASHED).tick(DUE + 1)
    world.record = decisions.cancel(world.record)
    assert (len(world.tick(DUE + HOUR).ids), world.status) == (1, Status.CANCELLED)


def test_a_job_that_vanishes_was_cancelled_if_queued_and_crashed_if_running():
    for last_seen, status in ((Status.PENDING, Status.CANCELLED), (Status.RUNNING, Status.WAITING)):
        world = World().tick(DUE).end(last_seen).tick(DUE + 1)
        world.jobs.clear()
        assert world.tick(DUE + 2).status is status


def test_a_silent_node_is_taken_to_be_running():
    world = World().tick(DUE)
    world.silent = {"a"}
    assert len(world.tick(DUE + 5 * DAY).ids) == 1
    world.job = replace(world.job, nodes=("b",))
    assert world.tick(DUE + 5 * DAY).started[1:] == [("b", "daily-20270110T000000Z-1")]


def test_a_node_that_was_down_all_along_catches_up_once():
    world = World()
    world.silent = {"a"}
    world.tick(DUE).tick(DUE + DAY).silent.clear()
    assert world.tick(DUE + DAY + HOUR).ids == [f"{SECOND}-1"]


def test_nodes_share_a_crawl_and_are_resumed_one_by_one():
    world = World(("a", "b")).tick(DUE).end(Cause.CRASHED, "b").tick(DUE + 1).tick(DUE + HOUR)
    assert world.started == [("a", f"{FIRST}-1"), ("b", f"{FIRST}-1"), ("b", f"{FIRST}-2")]


def test_no_node_opens_a_finished_crawl_again():
    world = (
        World(("a", "b", "c")).tick(DUE).end(Cause.FINISHED).end(Cause.CRASHED, "b").end(Status.PENDING, "c")
    )
    world.tick(DUE + 1).tick(DUE + HOUR)
    assert [worker.node for worker in decisions.to_cancel(world.record.run, world.seen)] == ["c"]
    world.end(Cause.CANCELLED, "c").tick(DUE + 2 * HOUR)
    assert (len(world.ids), world.status) == (3, Status.FINISHED)
