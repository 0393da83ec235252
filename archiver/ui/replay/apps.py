from django.apps import AppConfig, apps
from django.db import connection
from django.db.models.signals import post_migrate, pre_migrate

# When a row of these tables matters to what a reader sees, with {} for its old or new values.
_WATCHED = {"harvests_seedresult": "{}.decision = 'approved'"}
_EVENTS = {"INSERT": ["NEW"], "UPDATE": ["OLD", "NEW"], "DELETE": ["OLD"]}


class ReplayConfig(AppConfig):
    name = "archiver.ui.replay"

    def ready(self) -> None:
        pre_migrate.connect(_drop_triggers, sender=self)
        post_migrate.connect(_make_triggers, sender=self)


def _drop_triggers(**_: object) -> None:
    """A migration cannot remake a table that a trigger names."""
    with connection.cursor() as db:
        db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'rights_*'")
        for (name,) in db.fetchall():
            db.execute(f"DROP TRIGGER {name}")


def _make_triggers(**_: object) -> None:
    """Triggers see every change, in its own transaction: also one in bulk, or by another process."""
    register = {model._meta.db_table: "1" for model in apps.get_app_config("sites").get_models()}
    with connection.cursor() as db:
        db.execute("INSERT OR IGNORE INTO replay_rightsversion VALUES (1, 0)")
        for table, matters in (register | _WATCHED).items():
            for event, rows in _EVENTS.items():
                db.execute(
                    f"CREATE TRIGGER rights_{table}_{event} AFTER {event} ON {table} "
                    f"WHEN {' OR '.join(map(matters.format, rows))} "
                    "BEGIN UPDATE replay_rightsversion SET number = number + 1; END"
                )
