"""Small archives for `archiver links`, and ways to run it."""

import os
import sys

import pyarrow.parquet as pq

from support.command import invoke, result_in

COMMAND = [sys.executable, "-m", "archiver", "links"]

# Python loads this when it starts. A worker then dies, or hangs, on opening a file with such a name.
_MISHAPS = """
import os, signal, sys, time

def on_open(event, arguments):
    name = os.path.basename(str(arguments[0])) if event == "open" else ""
    if name == "deadly.warc":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "endless.warc":
        open(f"{arguments[0]}.stuck", "w").close()
        time.sleep(60)

if "archiver.cores.serving" in sys.orig_argv:
    sys.addaudithook(on_open)
"""


def allow_mishaps(folder, monkeypatch):
    (folder / "sitecustomize.py").write_text(_MISHAPS)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def warc(path, *texts):
    """A page for each text, with an anchor of that text and an image."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for text in texts:
            block = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
            block += f'<a href="http://b.example/">{text}</a><img src="/i.png">'
            file.write(
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:test:{text}>\r\n"
                f"WARC-Target-URI: http://a.example/{text}\r\nWARC-Date: 2020-01-02T03:04:05Z\r\n"
                f"Content-Type: application/http; msgtype=response\r\n"
                f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n".encode()
            )
    return path


def run(*arguments):
    return invoke("links", *arguments)


def summary(*arguments):
    result = run(*arguments, "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    return result_in(result.stdout)


def rows(out):
    """By the name of their file."""
    return {path.name: pq.read_table(path).to_pylist() for path in out.rglob("*.parquet")}


def anchors(out):
    return sorted(row["anchor_text"] for row in pq.read_table(out).to_pylist() if row["kind"] == "a")
