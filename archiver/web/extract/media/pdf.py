"""The links and the text of a PDF. PDFium reads it in a process of its own, which a bad file can only end."""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from archiver.web.extract.collector import MAX_REFERENCES, LinkSource
from archiver.web.link import RELATED

MAX_CPU_SECONDS = 20
MAX_MEMORY_BYTES = 1024 * 1024 * 1024
MAX_TEXT_PAGES = 200  # searched for URLs that are only written out

UNREADABLE = "pdf-unreadable"

_TOO_COSTLY = "the PDF takes more time or memory than one file may"
_lock = threading.Lock()


def find_links(data: bytes, source: LinkSource) -> None:
    with _lock:
        rows, problem = _read(data, "links", MAX_TEXT_PAGES if source.found.wants_guesses else 0)
    if problem:
        source.found.note(UNREADABLE)
    for kind, reference in rows:
        if kind == "link":
            source.add(f"http://{reference}" if reference.startswith("www.") else reference, RELATED)
        elif kind == "text":
            source.guess(reference)


def read_text(data: bytes, max_chars: int) -> tuple[str, str, str]:
    """The title, the text as far as it could be read, and why that was not to the end."""
    with _lock:
        rows, problem = _read(data, "words", max_chars)
    title = "".join(value for kind, value in rows if kind == "title")
    return title, "\n".join(value for kind, value in rows if kind == "page"), problem


def _read(data: bytes, task: str, limit: int) -> tuple[list[list[str]], str]:
    """What the reader found, and why it did not get through the file."""
    if _reader(os.getpid()).poll() is not None:
        _stop_reader()
    reader = _reader(os.getpid())
    assert reader.stdin and reader.stdout
    rows: list[list[str]] = []
    with suppress(BrokenPipeError, ValueError):
        reader.stdin.write(b"%d %s %d %f\n" % (len(data), task.encode(), limit, MAX_CPU_SECONDS))
        reader.stdin.write(data)
        reader.stdin.flush()
        while len(rows) <= MAX_REFERENCES:
            if (row := json.loads(reader.stdout.readline()))[0] == "end":
                return rows, row[1]
            rows.append(row)
    _stop_reader()
    return rows, _TOO_COSTLY


@cache
def _reader(owner: int) -> "subprocess.Popen[bytes]":
    """It serves one file after another. A forked process is another `owner`, and gets its own."""
    atexit.unregister(_stop_reader)
    atexit.register(_stop_reader)
    return subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("pdf_reader.py"), str(MAX_MEMORY_BYTES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the crawl, which may still need an answer
    )


def _stop_reader() -> None:
    with suppress(BrokenPipeError), _reader(os.getpid()) as reader:
        reader.kill()
    _reader.cache_clear()
    atexit.unregister(_stop_reader)
