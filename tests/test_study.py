"""The manual's worked study, run as written on WARCs that wget makes of some made-up towns."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest

from support.crawl import environment
from support.programs import need

PAGE = Path(__file__).parents[1] / "docs" / "research" / "study.md"
YEARS = range(2015, 2023)
# The year in which each town takes up the subject.
TOWNS = {"aldwick": 2017, "brenton": 2018, "corley": 2019, "dunmere": 2019, "elsham": 2020, "farnby": 2021}


def site(town, year):
    """The paragraph of each page. There is one more news item each year."""
    grant = "install a heat pump" if year >= TOWNS[town] else "replace an old gas boiler"
    pages = {
        "/": f"Welcome to the website of the town of {town}.",
        "/housing": f"The council gives a grant to households that {grant}.",
    }
    for written in range(2012, year + 1):
        subject = "heat pumps" if written > TOWNS[town] else "the roads"
        pages[f"/news/{written}"] = f"In {written} the council of {town} held a meeting about {subject}."
    return pages


class Towns(BaseHTTPRequestHandler):
    """Answers as a proxy, so that wget looks up no name."""

    def do_GET(self):
        url = urlsplit(self.path)
        pages = site(town := url.hostname.removesuffix(".example"), self.server.year)
        if url.path not in pages:
            self.send_error(404)
            return
        menu = "".join(f'<a href="{path}">{path}</a> ' for path in pages)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<title>{town}</title><nav>{menu}</nav><main><p>{pages[url.path]}</main>".encode())

    def log_message(self, *_):
        pass


def harvest(folder):
    (folder / "warcs").mkdir()
    with HTTPServer(("127.0.0.1", 0), Towns) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        env = {"PATH": os.environ["PATH"], "http_proxy": f"http://127.0.0.1:{server.server_port}"}
        for server.year in YEARS:
            warc = folder / "warcs" / f"towns-{server.year}.warc"
            options = "--no-config -q -r --delete-after --no-http-keep-alive --no-warc-compression"
            seeds = [f"http://{town}.example/" for town in TOWNS]
            command = ["wget", *options.split(), "-P", "pages", f"--warc-file=warcs/{warc.stem}", *seeds]
            subprocess.run(command, cwd=folder, env=env, check=True)
            date = b"WARC-Date: %d-06-01T12:00:00Z" % server.year  # wget cannot be told the time
            warc.write_bytes(re.sub(rb"WARC-Date: \S+", date, warc.read_bytes()))
        server.shutdown()


@pytest.mark.slow
def test_the_worked_study_runs_as_written(tmp_path):
    need(shutil.which("wget"), "wget")
    harvest(tmp_path)
    env = environment() | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    runners, output = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}, ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S):
        if language == "text":  # what the block before it printed
            assert [part for part in block.split("…\n") if part not in output] == [], output
        else:
            done = subprocess.run(
                [*runners[language], block],
                cwd=tmp_path,
                env=env,
                capture_output=True,
                text=True,
                check=False,
            )
            assert done.returncode == 0, (block, done.stdout, done.stderr)
            output = done.stdout

    truth = {year: [text for town in TOWNS for text in site(town, year).values()] for year in YEARS}
    rows = csv.DictReader((tmp_path / "heat-pumps.csv").read_text("utf-8-sig").splitlines())
    found = {int(row["period"]): (int(row["pages"]), int(row["all_pages"])) for row in rows}
    assert found == {
        year: (sum("heat pump" in t for t in texts), len(texts)) for year, texts in truth.items()
    }
    assert "on {} of their {} pages".format(*found[2022]) in PAGE.read_text("utf-8")
    assert (tmp_path / "heat-pumps.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "heat-pumps.json").read_text())["provenance"]["inputs"] == [
        str(tmp_path / "towns")
    ]
