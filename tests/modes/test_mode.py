import pytest

from support.sites import image
from support.web import links

WEB = {f"{name}.nl/": links("/more") + image("/logo.png") for name in "abc"}
SEEDS = [f"http://{name}.nl/" for name in "abc"]


@pytest.mark.parametrize("processes", [1, 2])
def test_a_new_kind_of_crawl_needs_only_a_mode_and_a_spider(new_job, processes):
    run = new_job(
        WEB, SEEDS, spider="sample", SPIDER_MODULES="modes.sampler", ARCHIVER_PROCESSES=processes
    ).run()
    assert run.code == 0 and run.output.count("The sample is whole: True") == 1
    assert set(run.asked) == {f"{name}.nl/{path}" for name in "ac" for path in ("robots.txt", "", "logo.png")}


def test_a_plain_crawl_loads_no_mode(new_job):
    run = new_job(WEB, SEEDS[:1]).run(env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.code == 0 and "archiver.policies" in run.output
    assert "archiver.modes" not in run.output and "archiver.focus.focus" not in run.output
