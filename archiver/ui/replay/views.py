"""The app's page around an archived one: its date, its other versions, and what a curator can do."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from warcio.timeutils import timestamp_to_datetime

from archiver.curation.replay.index import IndexLine
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.replay.links import view_url
from archiver.ui.replay.origin import credentials, pages
from archiver.ui.replay.source import Source
from archiver.web.urls.surt import surt

LATEST = "29991231235959"


class Wanted(NamedTuple):
    source: Source
    url: str
    time: str

    def link(self, page: str = "view", time: str | None = None) -> str:
        source = self.source
        return view_url(
            source.collection, self.url, self.time if time is None else time, source.harvest, page
        )


class Version(NamedTuple):
    time: str
    moment: datetime
    link: str
    status: str
    is_repeat: bool  # of the one before it


@requires(Role.READER)
def view(request: Request) -> HttpResponse:
    about = _about(_wanted(request))
    return render(request, "replay/view.html", about, status=200 if about["shown"] else 404)


@requires(Role.READER)
def banner(request: Request) -> HttpResponse:
    """For the page that the visitor has gone to within the frame."""
    return render(request, "replay/banner.html", _about(_wanted(request)))


@requires(Role.READER)
def versions(request: Request) -> HttpResponse:
    wanted = _wanted(request)
    page = page_of(request, _versions(wanted)[::-1])
    return render(request, "replay/versions.html", {"wanted": wanted, "page": page})


@requires(Role.READER)
def frame(request: Request) -> HttpResponse:
    """Sends a frame, or a download, to the replay origin with the means to get in."""
    source, url, time = _wanted(request)
    if not settings.REPLAY_ORIGIN:
        advice = _("The administrator has to give them an address of their own, with --replay-url.")
        return pages.message(_("Archived pages cannot be shown yet"), advice, status=503)
    if "download" in request.GET:
        target = f"/{source.name}/{time}id_/{url}"
    else:
        target = f"/_/frame?{urlencode({'source': source.name, 'time': time, 'url': url})}"
    return redirect(credentials.entrance(request, target))


def _wanted(request: Request) -> Wanted:
    asked = request.GET.get
    url, time = asked("url", "").strip(), asked("time", "")
    if not url or not re.fullmatch("([0-9]{4,17})?", time):
        raise Http404
    url = url if re.match("https?://", url, re.IGNORECASE) else f"http://{url}"
    try:
        surt(url), timestamp_to_datetime(time or LATEST)
    except ValueError:
        raise Http404 from None
    name = f"h{asked('harvest')}" if asked("harvest") else f"c{asked('collection', '')}"
    return Wanted(Source.open(request, name), url, time[:14])


def _about(wanted: Wanted) -> dict[str, Any]:
    source, url = wanted.source, wanted.url
    match = source.captures.answer(url, wanted.time or LATEST)
    time = match.capture.timestamp[:14] if match else wanted.time
    others = _versions(wanted)
    subject = {"collection": source.collection.pk, "url": url}
    return {
        "wanted": wanted,
        "shown": match and _moment(time),
        "here": wanted.link(time=time),
        "frame": wanted.link("frame", time),
        # A browser does not show these in a sandbox.
        "is_file": match and match.head.status == 200 and not _is_shown_in_frame(match.head.mime),
        "versions": others,
        "all_versions": wanted.link("versions", ""),
        "earlier": next((each for each in reversed(others) if each.time < time), None),
        "later": next((each for each in others if each.time > time), None),
        "whole_collection": view_url(source.collection, url, time),
        "is_taken_down": source.captures.access.hides(url),
        "subject": urlencode(subject | ({"harvest": source.harvest.pk} if source.harvest else {})),
        "replay_origin": settings.REPLAY_ORIGIN,
    }


def _is_shown_in_frame(mime: str) -> bool:
    return not mime.startswith("application/") or mime.endswith(("xml", "json", "javascript"))


def _versions(wanted: Wanted) -> Sequence[Version]:
    """Oldest first. A redirect from http to https is no version of the page that it leads to."""
    key = surt(wanted.url)
    captures = list(wanted.source.captures.between(key + " ", key + "!"))
    by_time: dict[str, IndexLine] = {
        each.timestamp[:14]: each for each in [c for c in captures if not _is_redirect(c)] or captures
    }
    found, digest = [], None
    for time, each in by_time.items():
        with suppress(ValueError):
            found.append(
                Version(time, _moment(time), wanted.link(time=time), each.status, each.digest == digest)
            )
        digest = each.digest
    return found


def _is_redirect(capture: IndexLine) -> bool:
    return capture.status.startswith("3") and capture.status != "304"


def _moment(time: str) -> datetime:
    moment: datetime = timestamp_to_datetime(time)
    return moment.replace(tzinfo=UTC)
