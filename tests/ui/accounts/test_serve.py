"""The command: what it refuses, where it answers, and how it ends."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.ui.server.address import Address
from archiver.ui.server.serve import serve
from support.app import App, until

ROOT = Path(__file__).parents[3]


def refusal(folder, *options, before="pass"):
    program = f"import sys; {before}; from archiver.cli import main; main()"
    command = [sys.executable, "-c", program, "serve", folder, "--port", "0", *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


def workers(app):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split() for line in listing.splitlines() if "server.worker" in line]
    return [int(row[0]) for row in rows if int(row[1]) == app.process.pid]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
    return state.strip()[:1] not in (b"", b"Z")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "archive.example"}, "give an address without a path"),
        ({"url": "https://library.example/archive/"}, "give an address without a path"),
        ({"url": "https://a.example", "replay_url": "https://A.example:8443"}, "another host name"),
        ({"proxy": "*"}, "give an IP address"),
        ({"host": "0.0.0.0"}, "as --url"),
        ({"host": "127.0.0.2", "url": "https://a.example"}, "name your proxy"),
    ],
)
def test_a_wrong_address_is_refused(tmp_path, options, message):
    with pytest.raises(ArchiverError, match=message):
        serve(tmp_path, Address(port=0, **options), print)


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ArchiverError, match="is in use"):
        serve(tmp_path, Address(port=taken.getsockname()[1]), print)


def test_a_collection_is_not_made_an_archive(tmp_path):
    Collection.create(tmp_path / "news")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(ArchiverError, match=f"is a collection.*such as {tmp_path}$"):
        serve(tmp_path / "news", Address(port=0), print)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_named(tmp_path):
    (tmp_path / "shelf").mkdir(0o555)
    with pytest.raises(ArchiverError, match="cannot write to"):
        serve(tmp_path / "shelf", Address(port=0), print)


@pytest.mark.slow
def test_a_missing_extra_is_named(tmp_path):
    assert "pip install '.[app]'" in refusal(tmp_path, before="sys.modules['django'] = None")


@pytest.mark.slow
def test_a_database_that_is_in_use_newer_or_damaged_is_left_alone(tmp_path):
    with App(tmp_path / "archive") as app:
        assert f"open, at {app.origin}" in refusal(app.folder)
    database = app.folder / "archiver.sqlite3"
    assert database.stat().st_mode & 0o777 == 0o600
    app.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('sites', '0099_later', '2099-01-01')")
    assert "newer archiver" in refusal(app.folder)
    sound = database.read_bytes()
    for damaged in (sound[: len(sound) // 2], sound[:8192] + b"x" * 8192 + sound[16384:], b"a letter" * 99):
        database.write_bytes(damaged)
        assert "is damaged" in refusal(app.folder)
        assert database.read_bytes() == damaged


@pytest.mark.slow
def test_other_names_lead_to_the_app_and_too_much_is_refused(tmp_path):
    with App(tmp_path / "archive") as app:
        visitor = app.visitor()
        assert visitor.get(f"http://localhost:{app.port}/").url.startswith(f"{app.origin}/login/")
        assert visitor.get("/login/", headers={"Host": "other.example"}, allow_redirects=False).status == 302
        page = visitor.get("/login/").submit("Log in", username="x" * 21_000_000)
        assert (page.status, "too much at once" in page.text) == (413, True)
        spoofed = app.visitor("administrator").get("/settings/", headers={"X-Forwarded-For": "192.0.2.7"})
        assert "Your own address is 127.0.0.1" in spoofed.text


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_background_process_is_restarted_and_ends_with_the_app(tmp_path, ending):
    with App(tmp_path / "archive") as app:
        [first] = until(lambda: workers(app))
        os.kill(first, signal.SIGKILL)
        Collection.create(app.folder / "later")
        until(lambda: app.sql("SELECT 1 FROM sites_knowncollection WHERE path = 'later'"))
        [second] = workers(app)
        app.process.send_signal(ending)
        assert app.process.wait() == (0 if ending == signal.SIGTERM else -ending)
        app.start()
        until(lambda: not is_running(second))


@pytest.mark.slow
def test_a_wheel_holds_all_of_the_app(tmp_path):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs a checkout")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    held = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    files = subprocess.check_output(["git", "ls-files", "archiver/ui"], cwd=ROOT, text=True).split()
    assert {Path(name).suffix for name in files} >= {".html", ".css", ".po"}
    assert {*files, "archiver/starter_deploy/systemd/archiver-app.service"} - held == set()
