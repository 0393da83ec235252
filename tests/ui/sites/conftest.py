import csv
import io
import re
from itertools import count

import pytest

from support.app import App

NUMBERS = count(1)


class Register:
    """A collection of its own, as one curator works in it."""

    def __init__(self, app, curator):
        self.app, self.curator, self.name = app, curator, f"Collection {next(NUMBERS)}"
        page = curator.get("/collections/new/").submit("Make", name=self.name)
        self.id = re.search(r"collection=(\d+)", page.url)[1]

    def preview(self, content, name="list.csv"):
        page = self.curator.get(f"/sites/add/?collection={self.id}")
        return page.submit("Preview", files={"file": (name, content)})

    def add(self, content, **choices):
        return self.preview(content).submit("Add", **choices)

    def list(self, query=""):
        return self.curator.get(f"/sites/?collection={self.id}&{query}")

    def shown(self, query=""):
        return self.list(query).tree.xpath("//tbody//td[2]/a/text()")

    def download(self):
        return self.list().follow("Download as a spreadsheet").response.content

    def rows(self):
        return {row["url"]: row for row in csv.DictReader(io.StringIO(self.download().decode("utf-8-sig")))}


@pytest.fixture(scope="session")
def register_app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("register") / "archive") as app:
        yield app, app.visitor("curator")


@pytest.fixture
def new_register(register_app):
    return lambda: Register(*register_app)


@pytest.fixture
def register(new_register):
    return new_register()
