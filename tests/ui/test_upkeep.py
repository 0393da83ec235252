"""What must follow a change to the app's words or tables."""

import shutil
import subprocess
import sys
from collections import defaultdict

import polib
import pytest

from archiver.ui.base import catalogs
from archiver.ui.base.sentences import CORE, PLACEHOLDER, UI
from support.crawl import environment
from support.programs import need

CATALOGS = [*sorted(UI.glob("*/nl.po")), CORE]


def dutch_of(entry):
    return tuple(entry.msgstr_plural.values()) or (entry.msgstr,)


@pytest.mark.parametrize("app", catalogs.apps())
def test_every_message_has_a_dutch_translation(app):
    need(shutil.which("xgettext"), "gettext")
    path = UI / app / "nl.po"
    there = polib.pofile(path).translated_entries() if path.exists() else []
    wanted = {(entry.msgctxt, entry.msgid, entry.comment) for entry in catalogs.messages_of(app)}
    assert wanted - {(e.msgctxt, e.msgid, e.comment) for e in there} == set(), "run `make translations`"


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: str(path.relative_to(UI)))
def test_a_translation_has_the_placeholders_of_its_message(path):
    for entry in polib.pofile(path):
        known = set(PLACEHOLDER.findall(entry.msgid + entry.msgid_plural))
        for english, dutch in zip((entry.msgid, entry.msgid_plural), dutch_of(entry), strict=False):
            assert set(PLACEHOLDER.findall(english)) <= set(PLACEHOLDER.findall(dutch)) <= known, english


def test_the_apps_agree_on_a_message_that_they_share():
    found = defaultdict(dict)
    for path in UI.glob("*/nl.po"):
        for entry in polib.pofile(path).translated_entries():
            found[entry.msgctxt, entry.msgid, entry.msgid_plural][path.parent.name] = dutch_of(entry)
    assert {message: by_app for message, by_app in found.items() if len(set(by_app.values())) > 1} == {}


def test_no_model_lacks_its_migration():
    command = [sys.executable, "-m", "django", "makemigrations", "--check", "--settings=archiver.ui.settings"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
