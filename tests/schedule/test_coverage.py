import pytest

from archiver.schedule.coverage import unselected_in
from archiver.schedule.jobs import read_jobs
from archiver.schedule.report import describe_job, job_facts
from archiver.schedule.state import JobRecord, NodeJob, Run, Status
from support.command import answered

SCHEDULE = """[jobs.daily]
cron = "@daily"
timezone = "UTC"
spider = "seeds_deep"
arguments = { seeds = "sites.csv", frequency = "daily" }
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "schedule.toml").write_text(SCHEDULE)
    (tmp_path / "sites.csv").write_text("url,frequency\na.nl,daily\nb.nl,weekly\nc.nl,now and then\nd.nl,\n")
    return tmp_path


def test_seeds_that_no_job_selects_are_named(folder):
    listed = answered("schedule", "list", folder, "--json")["unselected_seeds"]
    assert [(seed["line"], seed["frequency"]) for seed in listed] == [
        (3, "weekly"),
        (4, "now and then"),
        (5, None),
    ]
    assert "b.nl/ (frequency weekly" in answered("schedule", "list", folder)
    assert answered("seeds", folder / "sites.csv", "--json")["unselected_seeds"] == listed
    (folder / "schedule.toml").write_text(SCHEDULE.replace(', frequency = "daily"', ""))
    assert unselected_in(folder / "sites.csv") == []
    (folder / "schedule.toml").unlink()
    assert unselected_in(folder / "sites.csv") == listed[1:]


def test_a_run_that_fails_qa_is_not_simply_finished(folder):
    [job] = read_jobs(folder / "schedule.toml")
    totals = {"urls": 9, "outcomes": {"complete": 1, "wall": 1}, "seeds_failed": 1, "folder": str(folder)}
    worker = NodeJob(job.nodes[0], job.spider, 0, Status.FINISHED, totals=totals)
    record = JobRecord(str(job.calendar), 0, Run("daily-1", (worker,)))
    assert "finished, but fails qa on 1 seed [1 complete, 1 wall]" in [*describe_job(job, record, 0)][1]
    assert job_facts(job, record, 0)["run"]["verdict"] == "fail"
    (folder / "summary.json").write_text(
        '{"format_version": 1, "patches": ["p"], "totals": {"seeds_failed": 0}}'
    )
    assert job_facts(job, record, 0)["run"]["verdict"] == "pass"
