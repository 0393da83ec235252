"""Has a job's spider judge its arguments and settings now, and not when the job is due in a year.

No file that a job names is opened: those lie on the nodes, and may not exist until the job is due.
"""

import os
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.project import get_project_settings

from archiver.errors import ArchiverError, did_you_mean
from archiver.policies.orders import make_policy
from archiver.runtime.setup.options import read_options
from archiver.schedule.jobs import Job, read_jobs


def read_checked_jobs(path: Path) -> list[Job]:
    jobs = read_jobs(path)
    for job in jobs:
        try:
            _check(job)
        except ArchiverError as error:
            raise ArchiverError(f"{path}: job {job.name}, {error}") from None
    return jobs


def _check(job: Job) -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "archiver.settings")
    settings = get_project_settings()
    loader = SpiderLoader.from_settings(settings)
    if job.spider not in loader.list():
        raise ArchiverError(
            f"key spider: there is no spider {job.spider}{did_you_mean(job.spider, loader.list())}"
        )
    settings.setdict(dict(job.settings), "cmdline")
    settings.set("ARCHIVER_BASELINE", None, "cmdline")
    crawler = Crawler(loader.load(job.spider), settings)
    spider = crawler.spidercls.from_crawler(crawler, **job.arguments, crawl=job.name)
    if order := read_options(spider, crawler.settings, has_seeds=False).order:
        make_policy(order)
