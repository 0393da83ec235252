"""Runs pywb from a temporary folder, for as long as this process lives."""

import errno
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.curation.replay.acl import acl_files
from archiver.curation.replay.endpoint import HOST
from archiver.errors import ArchiverError

START_SECONDS = 120
ANSWER_SECONDS = 10
LOG_TAIL = 2000

# Leads pywb's process group. Its input closes however this process ends, even by kill -9.
_GUARD = 'read -r _; rm -rf -- "$1"; kill -s KILL 0'

# Stands in for pywb's service worker, which shows a message of its own for any status above 400 but 404.
# It takes the true status from x-redirect-status. The real worker is still at a collection's path.
SERVICE_WORKER = """
const plainFetch = self.fetch.bind(self);
self.fetch = async (...request) => {
  const response = await plainFetch(...request);
  if (response.status <= 400 || !response.headers.has("memento-datetime")) return response;
  const headers = new Headers(response.headers);
  headers.set("x-redirect-status", response.status);
  return new Response(response.body, {status: 400, headers});
};
importScripts("_/pywb/wabacSW.js");
"""
# pywb's client-side replay drops an address's fragment, which is the route in some applications.
_FRAME = """{% include "frame_insert.html" %}
<script>if (cframe instanceof WabacReplay) cframe.url += location.hash</script>
"""


@dataclass
class Pywb:
    process: subprocess.Popen[bytes]
    port: int
    name: str
    log: Path

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/{self.name}/"

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self.process.poll() is not None:
                raise self.failure("did not start")
            if time.monotonic() > deadline:
                raise self.failure(f"did not answer within {START_SECONDS} s")
            time.sleep(0.1)

    def failure(self, what: str) -> ArchiverError:
        with self.log.open("rb") as log:
            log.seek(max(self.log.stat().st_size - LOG_TAIL, 0))
            last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return ArchiverError(f"pywb {what}. Its last output: {last or 'none'}")

    def _answers(self) -> bool:
        try:
            with closing(HTTPConnection(HOST, self.port, timeout=ANSWER_SECONDS)) as connection:
                connection.request("GET", f"/{self.name}/")
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False


def free_port(port: int) -> int:
    """The port if it is free, or any free one for 0."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise ArchiverError(
            f"port {port} {cause}; choose another with --port, or any with --port 0"
        ) from None


def route_name(collection: Collection) -> str:
    """The folder's name, as far as a URL and pywb's templates can hold it. /static/ is pywb's own."""
    name = "-".join(re.findall(r"[A-Za-z0-9_]+", collection.root.resolve().name))
    return "collection" if name in ("", "static") else name


@contextmanager
def running(
    wayback: Path, collection: Collection | None, name: str, source: Mapping[str, object], port: int
) -> Iterator[Pywb]:
    """Gives pywb once it answers. `source` gives it the captures, and `collection` its own access rules."""
    folder = Path(tempfile.mkdtemp(prefix="archiver-replay-"))
    with subprocess.Popen(
        ["/bin/sh", "-c", _GUARD, "sh", folder], stdin=subprocess.PIPE, process_group=0
    ) as guard:
        _configure(folder, name, collection, source)
        process = _start(wayback, folder, port, guard.pid)
        try:
            pywb = Pywb(process, port, name, folder / "pywb.log")
            pywb.wait_until_ready()
            yield pywb
        finally:
            process.kill()
            process.wait()


def _configure(folder: Path, name: str, collection: Collection | None, source: Mapping[str, object]) -> None:
    """pywb reads {, $ and * in a path as patterns, so it only gets to see links with plain names."""
    access = []
    for number, own in enumerate(acl_files(collection.root) if collection else []):
        (folder / f"{number}.aclj").symlink_to(own)
        access.append(f"./{number}.aclj")
    config = {
        "collections": {name: {**source, "acl_paths": access}},
        "enable_auto_colls": False,
        "client_side_replay": True,  # the server's own rewriting breaks JavaScript modules
        "frame_insert_html": "frame.html",
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    (folder / "static").mkdir()
    (folder / "static/wabacSW.js").write_text(SERVICE_WORKER)
    (folder / "templates").mkdir()
    (folder / "templates/frame.html").write_text(_FRAME)


def _start(wayback: Path, folder: Path, port: int, group: int) -> subprocess.Popen[bytes]:
    # PYWB_CONFIG_FILE would replace the configuration, and a proxy would get pywb's requests to itself.
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYWB_", "PYTHON"))
    }
    try:
        with (folder / "pywb.log").open("wb") as log:
            return subprocess.Popen(
                [wayback, "--bind", HOST, "--port", str(port)],
                cwd=folder,
                env=environment | {"no_proxy": "*"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=group,
            )
    except OSError as error:
        raise ArchiverError(f"cannot run {wayback}: {error.strerror}") from error
