"""Stores a few tiny crawls with the code of a release, for every later version to open. At each release:

mkdir /tmp/release && git archive COMMIT | tar -x -C /tmp/release
PYTHONPATH=tests python -m released.write /tmp/release tests/released/COMMIT
"""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from released import stores
from support.crawl import ARCHIVER, Job, environment
from support.redis import RedisServer
from support.web import Site, response

STOP = {"CLOSESPIDER_PAGECOUNT": 15, "CONCURRENT_REQUESTS": 1, "ARCHIVER_RETRY_DELAY": 30}


def write(kind, code, out):
    with TemporaryDirectory() as name, Site(stores.web()) as site, RedisServer(name) as redis:
        folder = Path(name)
        env = {"PYTHONPATH": str(code), "REDIS_URL": redis.url if kind == "redis" else ""}
        with closing(Job(folder, site, stores.SEEDS, **stores.STOPPED[kind])) as job:
            if kind == "sqlite":
                job.run(env=env, crawl="finished").assert_sound()
            site.routes[stores.RETRIED] = response("Broken", 500)
            run = job.run(env=env, crawl="stopped", **STOP)
        assert run.summary["state"] == "stopped", run.output
        assert stores.RETRIED in run.asked and stores.EXCLUDED not in run.asked, run.asked
        exclude = [*ARCHIVER, "control", job.collection, "exclude", stores.EXCLUDED]
        subprocess.run(exclude, cwd=folder, env=environment(**env), check=True)
        stores.pack(folder, out / f"{kind}.tar.xz")
        if kind == "redis":
            stores.save_keys(redis.client, out / "redis.json")


if __name__ == "__main__":
    code, out = (Path(word).resolve() for word in sys.argv[1:])
    assert (code / "archiver").is_dir(), f"{code} holds no archiver"
    out.mkdir()
    for kind in stores.STOPPED:
        write(kind, code, out)
