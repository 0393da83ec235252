"""Gives a crawl a command of `archiver control`, in a user's name."""

import asyncio
from typing import Any

from django.contrib import messages
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from archiver.curation.control.request import CommandRequest, parse_request
from archiver.curation.control.send import send
from archiver.ui.accounts import audit
from archiver.ui.accounts.roles import Request
from archiver.ui.harvests.mirror import mirror_now
from archiver.ui.harvests.models import Harvest, State
from archiver.ui.harvests.pages import active_folder

# What the logs call each, and what its giver is told.
ACTIONS: dict[str, tuple[str, Any]] = {
    "pause": (
        gettext_noop("Paused a harvest"),
        _("The harvest is paused. Nothing is fetched until you resume it."),
    ),
    "resume": (gettext_noop("Lifted a pause"), _("The harvest goes on.")),
    "stop": (gettext_noop("Stopped a harvest"), _("The harvest is stopping. What it has fetched is kept.")),
    "exclude": (gettext_noop("Excluded a pattern"), _("The pattern is excluded. You can undo that below.")),
    "undo-exclude": (gettext_noop("Lifted an exclusion"), _("The pattern is no longer excluded.")),
    "delay": (
        gettext_noop("Set a pause between requests"),
        _("The new pause between requests holds from now on."),
    ),
    "undo-delay": (
        gettext_noop("Went back to the usual pause"),
        _("The usual pause between requests holds again."),
    ),
    "quota": (
        gettext_noop("Changed a limit"),
        _("The new limit holds. What the old one kept out is looked at again."),
    ),
    "undo-quota": (gettext_noop("Went back to the earlier limit"), _("The earlier limit holds again.")),
    "add-seeds": (gettext_noop("Added sites to a harvest"), ""),
}


def give(request: Request, harvest: Harvest, command: CommandRequest, reason: str = "") -> None:
    """Raises ArchiverError if the crawl cannot take it."""
    folder, (action, told) = active_folder(harvest), ACTIONS[command.action]
    result = asyncio.run(send(folder.parents[1], folder.name, command, reason, who=request.user.username))
    if command.action == "stop" and harvest.state == State.PAUSED:  # or it would go on paused when resumed
        asyncio.run(send(folder.parents[1], folder.name, parse_request("resume"), who=request.user.username))
    details: dict[str, Any] = {
        name: value for name, value in (command.details | {"reason": reason}).items() if value
    }
    details |= details.pop("limits", {})
    if patterns := details.pop("patterns", None):
        details["pattern"] = " ".join(patterns)  # the trail reads a list as before and after
    audit.record(request.user, action, harvest, **details)
    mirror_now(harvest)
    if result["workers"] and not result["taken_up"] and command.action != "stop":
        messages.warning(request, gettext("The change is saved, but the crawler has not taken it up yet."))
    else:
        messages.success(request, told)
