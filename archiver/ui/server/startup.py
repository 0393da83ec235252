"""Makes Django ready to work on one folder."""

from pathlib import Path

import django
import polib
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.ui import settings as defaults
from archiver.ui.server.folder import checked_database


def set_up(folder: Path, **chosen: object) -> None:
    """`chosen` are settings that depend on how the app is reached."""
    database = checked_database(folder)
    settings.configure(
        **{name: value for name, value in vars(defaults).items() if name.isupper()}
        | {
            "FOLDER": folder,
            "DATABASES": {"default": defaults.SQLITE | {"NAME": database}},
            "LOCALE_PATHS": [_compile_translations(folder / "var" / "locale")],
        }
        | chosen
    )
    django.setup()
    migrations = MigrationLoader(connection)
    if migrations.applied_migrations.keys() - migrations.graph.nodes.keys():
        raise ArchiverError(f"{database} was written by a newer archiver: upgrade archiver to open it")
    call_command("migrate", verbosity=0, skip_checks=True)

    from archiver.ui.base.models import Installation

    settings.SECRET_KEY = Installation.get().secret_key


def _compile_translations(target: Path) -> Path:
    """At each start, so that neither the source nor its user needs compiled files or gettext's tools."""
    catalog = polib.POFile()
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for path in sorted(Path(defaults.__file__).parent.glob("*/nl.po")):
        catalog.extend(polib.pofile(path))
    folder = target / "nl" / "LC_MESSAGES"
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "django.mo", catalog.to_binary())
    return target
