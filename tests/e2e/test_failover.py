"""A crawl on Redis outlasts the primary becoming a replica."""

from support.redis import RedisServer
from support.sites import leaf
from support.web import links


def test_a_crawl_follows_its_address_to_the_new_primary(new_job, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("r") for _ in range(2)]
    old, new = (
        RedisServer(at, "--unixsocket", at / "s", "--repl-diskless-sync-delay", "0") for at in folders
    )
    (address := folders[0] / "primary").symlink_to(folders[0] / "s")  # as a name in DNS would
    pages = {
        f"a.nl/{n or ''}": lambda visit, n=n: leaf(visit) + links(f"/{(n + 1) % 30 or ''}") for n in range(30)
    }
    job = new_job(pages, ["http://a.nl/"], DOWNLOAD_DELAY=0.1, REDIS_URL=f"unix://{address}", crawl="shared")
    with old, new:
        new.client.replicaof("127.0.0.1", old.port)
        run = job.start().wait_until(lambda: len(job.site.visits) > 5)
        run.wait_until(lambda: new.client.info("replication")["master_link_status"] == "up")
        new.client.replicaof("NO", "ONE")
        old.client.replicaof("127.0.0.1", new.port)
        run.wait_until(lambda: "waiting for it" in run.output)
        address.unlink()
        address.symlink_to(folders[1] / "s")
        assert run.wait().code == 0, run.output
    assert pages.keys() <= run.captures.keys() and "is back" in run.output
