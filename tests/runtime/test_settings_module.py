"""A user's settings module, as the manual of every release has described it."""

from support.sites import leaf
from support.web import links

MODULE = """
from archiver.settings import *

ARCHIVER_OPERATOR = "Our library"
DOWNLOAD_MAXSIZE = "1 GB"
DEFAULT_REQUEST_HEADERS = {**DEFAULT_REQUEST_HEADERS, "X-Ours": "yes"}
SPIDER_MODULES = [*SPIDER_MODULES, "support.own_code"]
DOWNLOADER_MIDDLEWARES = {"support.own_code.PickyDownloads": 500}
SPIDER_MIDDLEWARES = {"support.own_code.PickyLeads": 250}
ITEM_PIPELINES = {"support.own_code.PickyPipeline": 500}
EXTENSIONS = {"scrapy.extensions.logstats.LogStats": 0}
FEEDS = {"titles.csv": {"format": "csv", "fields": ["title"]}}
"""


def test_its_settings_spiders_middlewares_and_pipelines_take_effect(new_job):
    reasons = {"lead": "excluded:my-rule", "request": "dropped:middleware", "item": "dropped:pipeline"}
    home = "<title>Home</title>" + links("/kept", *(f"/unwanted-{what}" for what in reasons))
    job = new_job({"a.nl/": home, "*": leaf}, ["http://a.nl/"], spider="titles")
    job.write("ours.py", [MODULE])
    run = job.run(env={"SCRAPY_SETTINGS_MODULE": "ours"})
    run.assert_sound()
    assert run.captured("a.nl") == {"a.nl/", "a.nl/kept"}
    for what, reason in reasons.items():
        assert reason in run.logged(f"a.nl/unwanted-{what}").annotations
    assert b"X-Ours: yes" in run.visits_to("a.nl/kept")[0].request
    assert b"operator: Our library" in run.records[0].block
    assert "Home" in (job.folder / "titles.csv").read_text().splitlines()
