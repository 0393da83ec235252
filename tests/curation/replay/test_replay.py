import json
import os
import re
import shutil
import signal
import socket
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.log import format_line
from archiver.curation.replay.environment import environment_folder, find_wayback
from archiver.curation.replay.serve import serve
from archiver.errors import ArchiverError
from support.captures import contents, exchange, harvest
from support.readers import own_wayback, replaying

TAKEDOWNS = """\
https://www.a.example/Secret
a.example/folder/
a.example/draft*
http://a.example/item?b=2&a=1
http://a.example/café
https://host.example/
domain.example
https://front.example/$
"""
HIDDEN = [
    *(f"a.example/{path}" for path in ("secret", "folder/", "folder/x", "folder/?p=2", "draft-2")),
    *("a.example/item?a=1&b=2", "a.example/caf%C3%A9", "host.example/x", "host.example:81/x"),
    *("domain.example/", "sub.domain.example/x", "front.example/"),
]
SHOWN = [
    *(f"a.example/{path}" for path in ("", "secrets", "secret/x", "folder2", "dra", "item?a=1&b=23")),
    *("sub.host.example/", "hostel.example/", "domains.example/", "front.example/x"),
]


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    collection = Collection.create(tmp_path_factory.mktemp("replay") / "Oogst {één} $HOME #1")
    harvest(collection, [exchange(f"http://{url}", f"<p>Text of {url}".encode()) for url in HIDDEN + SHOWN])
    (collection.crawls / "test").mkdir()
    seeds = [format_line(time=0, status=200, url=f"http://{host}.example/") for host in ("domain", "a")]
    (collection.crawls / "test/crawl.log").write_text("".join(seeds))
    (collection.root / "takedown.txt").write_text(TAKEDOWNS, "utf-8")
    return collection


def program(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def get(port, target):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", f"/Oogst-n-HOME-1/{target}")
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.parametrize(
    "entry", ["/news/", "*.pdf", "re:a.+b", "a.nl/*/x", "a.nl/?id=1*", "*.a.nl/x", "oops"]
)
def test_a_bad_entry_refuses_to_start(collection, tmp_path, entry):
    (tmp_path / "list").write_text(f"b.nl\n{entry}\n")
    with pytest.raises(ArchiverError, match=re.escape(entry)):
        serve(collection, 0, tmp_path / "list", tmp_path / "no-wayback", print)


def test_a_taken_port_is_named(collection, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(ArchiverError, match="is taken"):
        serve(collection, other.getsockname()[1], None, tmp_path / "no-wayback", print)


def test_a_pywb_that_fails_is_quoted(collection, tmp_path):
    wayback = program(tmp_path / "wayback", "#!/bin/sh\necho No module named gevent; exit 1")
    with pytest.raises(ArchiverError, match=r"did not start.*No module named gevent"):
        serve(collection, 0, None, wayback, print)


def test_a_failed_set_up_is_tried_again_and_a_whole_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda _: None)
    folder = environment_folder()
    (folder / "bin").mkdir(parents=True)
    wayback = program(folder / "bin/wayback", "")
    program(folder / "bin/python", "#!/bin/sh\nexit 1")
    monkeypatch.setattr(sys, "executable", str(folder / "bin/python"))
    with pytest.raises(ArchiverError, match="python3-venv"):
        find_wayback(None, print)
    monkeypatch.setattr(sys, "executable", str(program(tmp_path / "python", "#!/bin/sh\n")))
    with pytest.raises(ArchiverError, match="package index"):
        find_wayback(None, print)
    program(folder / "bin/python", "#!/bin/sh\n")
    assert find_wayback(None, print) == wayback
    assert find_wayback(None, pytest.fail) == wayback


@pytest.mark.parametrize(
    ("answer", "is_recent"),
    [("pywb 2.9.0", True), ("pywb 2.10.1", True), ("pywb 2.8.3", False), ("wayback version 3.1", False)],
)
def test_an_old_pywb_is_passed_over_unless_it_is_named(tmp_path, monkeypatch, answer, is_recent):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    (environment_folder() / "bin").mkdir(parents=True)
    *_, ours = (program(environment_folder() / name, "") for name in ("ready", "bin/python", "bin/wayback"))
    theirs, said = program(tmp_path / "wayback", f"#!/bin/sh\necho {answer}"), []
    assert find_wayback(None, said.append) == (theirs if is_recent else ours)
    assert find_wayback(theirs, said.append) == theirs
    assert sum("not pywb 2.9 or later" in line for line in said) == (0 if is_recent else 2)


def test_a_missing_current_view_is_named(collection):
    with pytest.raises(ArchiverError, match="no current view"):
        serve(collection, 0, None, None, print, current=True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_server_ends_with_the_command(collection, tmp_path, stop):
    server = f'"{sys.executable}" -m http.server --bind "$2" "$4"'
    script = f"#!/bin/sh\n[ $1 = --version ] && exit\nmkdir Oogst-n-HOME-1\n{server}\nexit"
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with replaying(collection, program(tmp_path / "wayback", script)) as (process, port, _):
        signal.signal(signal.SIGINT, before)
        assert get(port, "")[0] == 200
        os.kill(process.pid, stop)
        assert process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
    deadline = time.monotonic() + 30
    while True:
        try:
            socket.create_server(("127.0.0.1", port)).close()
            break
        except OSError:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.slow
def test_pywb_hides_what_is_taken_down_and_nothing_else(collection):
    before = contents(collection)
    with replaying(collection, own_wayback()) as (_, port, output):
        assert "/http://a.example/\n" in output
        assert "domain.example" not in output
        for url in SHOWN:
            assert get(port, f"2025id_/http://{url}") == (200, f"<p>Text of {url}")
        for url in HIDDEN:
            for start in ("2025id_/http://", "2025mp_/https://", "id_/https://www."):
                assert f"Text of {url}" not in get(port, start + url)[1]
        assert get(port, "2025id_/http://a.example/secret")[0] == 404
        assert get(port, "2025id_/http://a.example/never-captured")[0] == 404
        listed = get(port, "cdx?url=*.example&output=json")[1].splitlines()
        assert {json.loads(line)["url"] for line in listed} == {f"http://{url}" for url in SHOWN}
        for query in ("", "&fl=urlkey", "&fields=urlkey"):
            assert not get(port, f"cdx?url=a.example/secret{query}")[1]
    assert contents(collection) == before
