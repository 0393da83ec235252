"""Debian's copies of two real sites give every URL that wget finds."""

import mimetypes
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from support.crawl import PATIENCE
from support.programs import need
from support.web import Site, response

MANUALS = {
    "python3-doc": Path("/usr/share/doc/python3-doc/html"),
    "postgresql-doc-15": Path("/usr/share/doc/postgresql-doc-15/html"),
}


def files_of(root):
    def serve(visit):
        path = root / unquote(visit.target.partition("?")[0]).lstrip("/")
        if not path.is_file():
            return response("Not found", 404)
        return response(path.read_bytes(), mime=mimetypes.guess_type(path)[0] or "application/octet-stream")

    return {"*": serve}


@pytest.mark.slow
@pytest.mark.parametrize("package", MANUALS)
def test_all_that_wget_finds_is_captured(new_job, tmp_path, package):
    need(MANUALS[package].is_dir() and shutil.which("wget"), f"wget and {package}")
    with Site(files_of(MANUALS[package])) as site:
        command = ["wget", "--no-config", "--no-proxy", "-q", "-r", "-p", "-l", "inf", "-P", tmp_path]
        subprocess.run([*command, f"http://127.0.0.1:{site.port}/index.html"], timeout=PATIENCE, check=False)
    found = {f"manual.nl{visit.target}" for visit in site.visits}
    assert len(found) > 500

    run = new_job(files_of(MANUALS[package]), ["http://manual.nl/index.html"]).run()
    run.assert_sound()
    assert found - run.captures.keys() == set()
    assert len(run.asked) <= 1.02 * len(set(run.asked))  # a few are fetched twice, to compare
