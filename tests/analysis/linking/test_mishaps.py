import os
import pty
import resource
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from archiver.collection.indexes.link_files import find_link_files
from archiver.errors import ArchiverError
from support.command import invoke
from support.linking import COMMAND, allow_mishaps, anchors, summary, warc

pytestmark = pytest.mark.slow


def assert_refused(out, words):
    for read in (find_link_files, lambda path: invoke("graph", "stats", path)):
        with pytest.raises(ArchiverError, match=words):
            read(out)


def test_a_dying_worker_costs_one_file_until_the_next_run(tmp_path, monkeypatch):
    files = warc(tmp_path / "deadly.warc", "larger"), warc(tmp_path / "a.warc", "a")
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        allow_mishaps(tmp_path, patch)
        (damage,) = summary(*files, "--out", out, "--jobs", 1)["damaged"]
    assert damage["file"] == str(files[0]) and "died (Killed" in damage["cause"]
    assert anchors(out) == ["a"]
    assert_refused(out, "deadly.warc")
    again = summary(*files, "--out", out)
    assert (again["skipped"], again["damaged"], anchors(out)) == (1, [], ["a", "larger"])
    assert again["unread"] == [] and len(find_link_files(out).records) == 2


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_worker_and_is_continued(tmp_path, monkeypatch, stop, status):
    arguments = [warc(tmp_path / "a.warc", "larger"), warc(tmp_path / "endless.warc", "e")]
    arguments += ["--out", tmp_path / "out", "--jobs", "1"]
    with monkeypatch.context() as patch:
        allow_mishaps(tmp_path, patch)
        process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
    while not (tmp_path / "endless.warc.stuck").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    errors = process.communicate(timeout=30)[1]  # the worker holds this pipe for as long as it lives
    assert process.returncode == status and "Traceback" not in errors
    assert_refused(tmp_path / "out", "a.warc and 1 other source")
    assert_refused(tmp_path, "out is incomplete")
    another_batch = summary(warc(tmp_path / "b.warc", "b"), "--out", tmp_path / "out")
    assert another_batch["unread"] == [str(arguments[1])]
    assert_refused(tmp_path / "out", "endless.warc: wait")
    assert summary(*arguments)["skipped"] == 1
    assert anchors(tmp_path / "out") == ["b", "e", "larger"]
    assert len(find_link_files(tmp_path / "out").records) == 3


def test_a_failure_to_write_is_an_error_and_no_damage(tmp_path):
    result = subprocess.run(
        [*COMMAND, warc(tmp_path / "a.warc", "a"), "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert result.stderr.startswith("archiver: cannot write to") and result.stderr.count("\n") == 1
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"_state", "_unfinished.json"}


def test_progress_goes_to_a_terminal_and_not_into_the_json(tmp_path):
    screen, terminal = pty.openpty()
    command = [*COMMAND, warc(tmp_path / "a.warc", "a"), "--out", tmp_path / "out", "--json"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        assert process.stdout.read().startswith(b"{")
    assert b"1 of 1 files" in shown
