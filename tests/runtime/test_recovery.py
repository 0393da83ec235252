import asyncio
import fcntl
import threading
from contextlib import closing

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.folder import Crawl, worker_locks
from archiver.crawls.log import CrawlLog
from archiver.errors import ArchiverError
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.orders import make_policy
from archiver.runtime.worker.recovery import lock_worker, recover_workers
from archiver.runtime.worker.reviews import recall_graph


@pytest.fixture
def crawl(tmp_path):
    crawl = Crawl(Collection.create(tmp_path), "a")
    crawl.folder.mkdir()
    return crawl


async def recover(crawl):
    store = SqliteStore(crawl.frontier_path)
    with closing(CrawlLog(crawl.log_path)) as log:
        await recover_workers(crawl, store, log, print)
    await store.close()


def test_a_look_at_a_dead_workers_lock_does_not_make_it_pass_for_alive(crawl):
    lock_worker(crawl, "dead0000").close()
    with lock_worker(crawl, "11fe0000"), (crawl.folder / "dead0000.worker").open("rb") as look:
        fcntl.flock(look, fcntl.LOCK_SH)  # as `archiver status` does
        (end := threading.Timer(0.3, fcntl.flock, [look, fcntl.LOCK_UN])).start()
        asyncio.run(recover(crawl))
        end.join()
    assert [path.stem for path in worker_locks(crawl.folder)] == ["11fe0000"]


def test_a_resume_that_needs_lost_link_records_says_how_to_get_them(crawl):
    crawl.collection.warc_path("a-20250301120000250-00000-0123abcd.warc.gz").touch()
    with pytest.raises(ArchiverError, match="archiver repair"):
        recall_graph(crawl, make_policy("pagerank"))
