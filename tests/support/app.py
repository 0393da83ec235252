"""The web app as its own process, and visitors who use it through its pages."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urljoin

import lxml.html
import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher

PASSWORD = "a long enough password"
ROLES = {"reader": 1, "curator": 2, "administrator": 3}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


class App:
    """`with App(folder) as app: app.visitor("curator").get("/sites/")`"""

    def __init__(self, folder, *options, env=None):
        self.folder, self.options, self.env, self.port = folder, options, env or {}, 0
        self.log = folder.with_name(f"{folder.name}.log")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.output, self.output

    @property
    def output(self):
        return self.log.read_text()

    def start(self):
        """On the port that it had before, if any."""
        command = [sys.executable, "-m", "archiver", "serve", self.folder, "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *self.options], stdout=log, stderr=log, env=os.environ | self.env
            )
        until(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.origin, self.port = re.search(r"(http://[^/]+:(\d+))/", self.output).groups()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def sql(self, statement, *values):
        """To prepare what a test is not about."""
        with closing(sqlite3.connect(self.folder / "archiver.sqlite3", timeout=60)) as db, db:
            return db.execute(statement, values).fetchall()

    def add_user(self, role, name=None):
        """Gives the user name. The password is PASSWORD."""
        self.sql(
            "INSERT OR IGNORE INTO accounts_user (username, password, email, role, is_active) "
            "VALUES (?, ?, '', ?, 1)",
            name or role,
            PBKDF2PasswordHasher().encode(PASSWORD, "a salt of sufficient length", 1),
            ROLES[role],
        )
        return name or role

    def visitor(self, role=None, name=None):
        visitor = Visitor(self.origin)
        if role:
            visitor.get("/login/").submit("Log in", username=self.add_user(role, name), password=PASSWORD)
        return visitor


class Visitor:
    def __init__(self, origin):
        self.origin, self.session = origin, requests.Session()
        self.session.trust_env = False

    def get(self, path, **options):
        return Page(self, self.session.get(urljoin(self.origin, path), **options))


class Page:
    def __init__(self, visitor, response):
        self.visitor, self.response = visitor, response
        self.url, self.status = response.url, response.status_code

    @property
    def tree(self):
        return lxml.html.fromstring(self.response.text, base_url=self.url)

    @property
    def text(self):
        return " ".join(" ".join(self.tree.itertext()).split())

    def follow(self, words):
        """The first link that has these words."""
        links = self.tree.xpath("//a[contains(normalize-space(), $words)]/@href", words=words)
        assert links, f"no link {words!r} in: {self.text}"
        return self.visitor.get(urljoin(self.url, links[0]))

    def submit(self, words, /, files=None, **values):
        """Presses the first button that has these words, with its form as it stands but for `values`."""
        tree = self.tree
        buttons = tree.xpath("//button[contains(normalize-space(), $words)]", words=words)
        assert buttons, f"no button {words!r} in: {self.text}"
        button = buttons[0]
        owner = button.get("form")
        form = tree.get_element_by_id(owner) if owner else next(button.iterancestors("form"))
        pressed = [(button.get("name"), button.get("value", ""))] if button.get("name") else []
        kept = [(name, value or "") for name, value in form.form_values() if name not in values]
        fields = kept + pressed + [*values.items()]
        url = urljoin(self.url, button.get("formaction") or form.get("action", ""))
        if button.get("formmethod", form.method).upper() == "GET":
            return self.visitor.get(url.partition("?")[0], params=fields)
        headers = {"Origin": self.visitor.origin}
        return Page(self.visitor, self.visitor.session.post(url, fields, files=files, headers=headers))
