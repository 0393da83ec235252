"""`archiver demo --serve`."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.app import PASSWORD, App, Visitor, until

pytestmark = pytest.mark.slow

DEMO = [sys.executable, "-m", "archiver", "demo"]


@contextmanager
def demo(place):
    """Yields what it has printed."""
    log = place / "demo.log"
    command = [*DEMO, "--serve", "--port", "0"]
    with log.open("w") as out, subprocess.Popen(command, cwd=place, stdout=out, stderr=out) as process:
        try:
            until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
            yield log.read_text()
        finally:
            process.terminate()
    assert process.returncode == 0, log.read_text()
    assert "Traceback" not in log.read_text()


def test_the_demo_has_something_to_review_and_search_and_keeps_it(tmp_path):
    app = App(tmp_path / "demo-archive")
    with demo(tmp_path) as output:
        visitor = Visitor(re.search(r"(http://\S+?)/\n", output)[1])
        form = visitor.get(re.search(r"http\S+/welcome/\S+", output)[0])
        assert "IJsclub" in form.submit("Save", new_password1=PASSWORD, new_password2=PASSWORD).text
        until(lambda: "Gemeente Verzinseldam" in visitor.get("/review/").text, 240)
        until(lambda: "museum-verzinseldam.nl" in visitor.get("/search/?q=stadsmuseum").text)
    with demo(tmp_path) as output:
        assert "/welcome/" not in output
    assert app.sql("SELECT count(*) FROM sites_site") == [(5,)]
    assert app.sql("SELECT state FROM harvests_harvest") == [("finished",)]


def test_the_demo_keeps_out_of_a_real_archive(tmp_path):
    (tmp_path / "archiver.sqlite3").touch()
    command = [*DEMO, "--collection", tmp_path, "--serve"]
    assert "is a real archive" in subprocess.run(command, capture_output=True, text=True, check=False).stderr
