"""The error pages, in the real app with a few more views that fail."""

import json
import subprocess
import sys

import pytest

from support.crawl import environment

PROGRAM = """
import errno, json, sys
from pathlib import Path
from archiver.ui.server.startup import set_up

set_up(Path(sys.argv[1]), ORIGIN="http://testserver", ALLOWED_HOSTS=["testserver"])

from django.db import connection
from django.test import Client
from django.urls import path
from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role, User
from archiver.ui.accounts.roles import public, requires
from archiver.ui.server.urls import urlpatterns

def fail(request, how):
    if how == "database":
        connection.cursor().execute("PRAGMA max_page_count = 1")
        connection.cursor().execute("CREATE TABLE filler AS SELECT zeroblob(10000000)")
    raise {
        "known": ArchiverError("there is no capture to export"),
        "path": ArchiverError("/srv/<b> is damaged"),
        "disk": OSError(errno.ENOSPC, "No space left on device"),
        "bug": KeyError("a secret"),
    }[how]

urlpatterns += [path("fail/<how>", public(fail)), path("closed", requires(Role.ADMINISTRATOR)(lambda _: 0))]
curator = Client(raise_request_exception=False, HTTP_HOST="testserver")
strict = Client(enforce_csrf_checks=True, HTTP_HOST="testserver")
curator.force_login(User.objects.create(username="ada", role=Role.CURATOR))
answers = {
    "get": curator.get("/fail/known"),
    "post": curator.post("/fail/known", headers={"Referer": "http://testserver/nowhere"}, follow=True),
    "from elsewhere": curator.post("/fail/known", headers={"Referer": "http://other.example/"}),
    "dutch": curator.get("/fail/known", headers={"Accept-Language": "nl"}),
    "untranslated": curator.get("/fail/path", headers={"Accept-Language": "nl"}),
    "stranger": strict.get("/fail/path"),
    "disk": curator.post("/fail/disk"),
    "bug": curator.get("/fail/bug"),
    "closed": curator.get("/closed"),
    "missing": curator.get("/nowhere"),
    "expired": strict.post("/language/"),
    "garbled": curator.generic("POST", "/language/", "x", "multipart/form-data"),
    "database": curator.post("/fail/database"),
}
print(json.dumps({name: [answer.status_code, answer.text] for name, answer in answers.items()}))
"""


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    command = [sys.executable, "-c", PROGRAM, tmp_path_factory.mktemp("app")]
    return json.loads(subprocess.check_output(command, env=environment()))


@pytest.mark.parametrize(
    ("case", "status", "words"),
    [
        ("get", 409, "There is no capture to export."),
        ("post", 404, 'role="alert">There is no capture to export.'),
        ("from elsewhere", 409, "There is no capture to export."),
        ("dutch", 409, "Er is niets geoogst om te exporteren."),
        ("untranslated", 409, '<span lang="en">/srv/&lt;b&gt; is damaged.</span>'),
        ("stranger", 500, "Something went wrong"),
        ("disk", 507, "disk is full"),
        ("database", 507, "disk is full"),
        ("bug", 500, "Something went wrong"),
        ("closed", 403, "An administrator can change that"),
        ("missing", 404, "There is no such page"),
        ("expired", 403, "This form has expired"),
        ("garbled", 400, "not understood"),
    ],
)
def test_a_failure_is_a_page_of_the_app_that_says_what_happened(answers, case, status, words):
    assert answers[case][0] == status
    assert words in answers[case][1]
    assert "app.css" in answers[case][1]


def test_a_failure_gives_nothing_away(answers):
    assert "/srv" not in answers["stranger"][1]
    assert "a secret" not in answers["bug"][1]
    assert "other.example" not in answers["from elsewhere"][1]
