"""What was changed with `archiver control`."""

from collections.abc import Sequence

from archiver.crawls.control import Command
from archiver.report.model import Column, Section, Table

ITEMS_SHOWN = 10
_ACTIONS = {
    "pause": "Paused",
    "resume": "Resumed",
    "stop": "Stopped",
    "exclude": "Excluded",
    "undo-exclude": "Exclusion lifted",
    "delay": "Delay changed",
    "undo-delay": "Delay restored",
    "quota": "Quota changed",
    "undo-quota": "Quota restored",
}


def change_section(commands: Sequence[Command]) -> Section:
    title = "Changes during the crawl"
    rows = [
        (c.time[:19].replace("T", " "), _action(c.action), _plain(c.details), c.who, c.reason)
        for c in commands
    ]
    columns = [Column(name) for name in ("Time (UTC)", "Change", "Details", "By", "Reason")]
    return Section(title, [Table("changes", title, columns, rows)])


def _action(name: str) -> str:
    return _ACTIONS.get(name) or name.replace("-", " ").capitalize()


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key.replace('_', ' ')}: {_plain(item)}" for key, item in value.items())
    if isinstance(value, list):
        more = f" and {len(value) - ITEMS_SHOWN:,} more" if len(value) > ITEMS_SHOWN else ""
        return ", ".join(map(_plain, value[:ITEMS_SHOWN])) + more
    return str(value)
