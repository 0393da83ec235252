"""A real redis-server on loopback, with its data in a folder of the test's."""

import os
import shutil
import subprocess
import time

import pytest
from redis import Redis, RedisError

from support.ports import free_port

PROGRAM = shutil.which("redis-server") or shutil.which("valkey-server")


class RedisServer:
    def __init__(self, folder, *options, password=None):
        if not PROGRAM:
            advice = "needs redis-server: apt-get install redis-server, or brew install redis"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)
        self.port = free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url, decode_responses=True)
        login = ["--requirepass", password] if password else []
        self._command = [
            PROGRAM,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--dir",
            folder,
            "--save",
            "",
        ]
        self._command += [*login, *options]

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while True:
            try:
                self.client.ping()
            except RedisError:
                assert self.process.poll() is None, "redis-server did not start"
                time.sleep(0.02)
            else:
                return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.client.close()
        self.kill()
