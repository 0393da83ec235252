import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import redis

from archiver.schedule.folder import copy_templates


@pytest.fixture
def folder(tmp_path_factory):
    copy_templates(folder := tmp_path_factory.mktemp("deploy"))
    return folder


def test_init_overwrites_nothing(folder):
    (folder / "schedule.toml").write_text("mine")
    (folder / "redis.conf").unlink()
    assert copy_templates(folder) == [folder / "redis.conf"]
    assert (folder / "schedule.toml").read_text() == "mine"


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis: apt-get install redis-server")
def test_redis_persists_and_never_evicts(folder):
    command = ["redis-server", "redis.conf", "--port", "0", "--unixsocket", folder / "s"]
    with subprocess.Popen(command, cwd=folder) as server:
        try:
            client, config = redis.Redis(unix_socket_path=str(folder / "s"), decode_responses=True), None
            while config is None and server.poll() is None:
                time.sleep(0.02)
                with suppress(redis.ConnectionError):
                    config = client.config_get()
        finally:
            server.terminate()
    names = ("bind", "appendonly", "appendfsync", "maxmemory-policy")
    assert [config[name] for name in names] == ["127.0.0.1", "yes", "everysec", "noeviction"]


def test_the_systemd_units_are_valid(folder):
    units = sorted(folder.glob("systemd/*.service"))
    assert len(units) == 4
    assert "KillMode=mixed" in (folder / "systemd/archiver-scrapyd.service").read_text()
    if shutil.which("systemd-analyze"):
        for unit in units:
            text = unit.read_text().replace("/opt/archiver/bin", str(Path(sys.executable).parent))
            unit.write_text(text.replace("/usr/bin/redis-server", sys.executable))
        result = subprocess.run(
            ["systemd-analyze", "verify", *units], capture_output=True, text=True, check=False
        )
        assert "archiver-" not in result.stdout + result.stderr
