"""`make translations`: brings each app's nl.po up to date with its code and templates."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polib
from django.utils.translation.template import templatize

from archiver.ui.base.sentences import STORED, UI

KEYWORDS = (
    "gettext_lazy",
    f'gettext_noop:1,"{STORED}"',
    "ngettext_lazy:1,2",
    "pgettext:1c,2",
    "pgettext_lazy:1c,2",
    "npgettext:1c,2,3",
)
HEADER = {
    "Language": "nl",
    "Content-Type": "text/plain; charset=UTF-8",
    "Plural-Forms": "nplurals=2; plural=(n != 1);",
}


def apps() -> list[str]:
    return sorted(marker.parent.name for marker in UI.glob("*/__init__.py"))


def messages_of(app: str) -> polib.POFile:
    with TemporaryDirectory() as folder:
        sources = sorted((UI / app).rglob("*.py"))
        for number, template in enumerate(sorted((UI / app).glob("templates/**/*.*"))):
            sources.append(Path(folder, f"{number}-{template.name}"))
            sources[-1].write_text(templatize(template.read_text("utf-8")), "utf-8")
        options = ["--language=Python", "--from-code=UTF-8", "--no-location", "--force-po", "--output=-"]
        keywords = [f"--keyword={keyword}" for keyword in KEYWORDS]
        found = subprocess.check_output(["xgettext", *options, *keywords, *sources], encoding="utf-8")
    return polib.pofile(found)


def updated(app: str) -> polib.POFile:
    """The messages of today, with the Dutch that this app or another already has for them."""
    paths = sorted(UI.glob("*/nl.po"), key=lambda path: path.parent.name == app)
    known = {
        (entry.msgctxt, entry.msgid, entry.msgid_plural): entry
        for path in paths
        for entry in polib.pofile(path).translated_entries()
    }
    catalog = polib.POFile(wrapwidth=0)
    catalog.metadata = HEADER
    for entry in sorted(messages_of(app), key=lambda entry: (entry.msgid, entry.msgctxt or "")):
        if old := known.get((entry.msgctxt, entry.msgid, entry.msgid_plural)):
            entry.msgstr, entry.msgstr_plural = old.msgstr, old.msgstr_plural
        entry.flags = []
        catalog.append(entry)
    return catalog


if __name__ == "__main__":
    for app in sys.argv[1:] or apps():
        if catalog := updated(app):
            catalog.save(str(UI / app / "nl.po"))
        for entry in catalog.untranslated_entries():
            print(f"{app}/nl.po lacks: {entry.msgid}")
