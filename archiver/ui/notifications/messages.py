"""What a notification says, in the language that is active. A webhook gets all of it as JSON."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from archiver.ui.base.formats import number, size
from archiver.ui.base.sentences import translated
from archiver.ui.harvests.models import Harvest, State

FORMAT_VERSION = 1
NAMED = 10  # sites with a problem


def about(harvest: Harvest, has_failed: bool) -> dict[str, Any]:
    if has_failed:
        subject, lines = _("Harvest failed: %(name)s"), [translated(harvest.problem)]
        link = reverse("harvests:harvest", args=[harvest.pk])
    else:
        subject = {
            "pass": _("Harvest passed its check: %(name)s"),
            "fail": _("Harvest needs attention: %(name)s"),
        }.get(harvest.verdict, _("Harvest ended, but could not be judged: %(name)s"))
        lines, link = _findings(harvest), reverse("review:inbox", query={"harvest": harvest.pk})
    facts = {
        "id": harvest.pk,
        "collection": harvest.collection.name,
        "name": harvest.crawl,
        "state": harvest.state,
        "verdict": None if has_failed else harvest.verdict,
        "problem": harvest.problem,
        "urls": harvest.urls,
        "bytes": harvest.size,
    }
    event = "failed" if has_failed else "finished"
    return _message(event, subject % {"name": harvest}, lines, link) | {"harvest": facts}


def test_message() -> dict[str, Any]:
    lines = [_("Notifications of harvests will arrive like this.")]
    return _message("test", _("A test from the web archive"), lines, reverse("notifications:settings"))


def _findings(harvest: Harvest) -> list[str]:
    totals = {"urls": number(harvest.urls), "size": size(harvest.size)}
    lines = [_("Addresses archived: %(urls)s (%(size)s).") % totals]
    if harvest.state == State.STOPPED:
        lines.append(_("It was stopped before its end."))
    worst = harvest.results.filter(severity__gt=0).order_by("-severity")
    for result in worst[:NAMED]:
        finding = translated(result.finding or next(iter(result.failures), ""))
        lines.append(f"- {result.seed}: {finding}" if result.seed else f"- {finding}")
    if (more := worst.count() - NAMED) > 0:
        lines.append(_("and %(count)s more") % {"count": number(more)})
    return lines


def _message(event: str, subject: str, lines: list[str], path: str) -> dict[str, Any]:
    url = settings.ORIGIN + path
    return {
        "format_version": FORMAT_VERSION,
        "id": uuid4().hex,  # the same in each attempt
        "event": event,
        "subject": subject,
        "text": "\n".join([subject, "", *lines, "", url]),
        "url": url,
    }
