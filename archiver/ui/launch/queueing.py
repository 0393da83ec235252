"""Records a launch with its input files. The background process finds it there."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from archiver.collection.warc.fixity import sha256_of
from archiver.crawls.control import Steering, read_commands
from archiver.crawls.folder import is_running, runs_of
from archiver.errors import ArchiverError
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.base.models import Installation
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.launch.environment import crawl_settings
from archiver.ui.launch.models import Launch
from archiver.ui.sites.models import KnownCollection

MANUAL, PATCHES, TRIALS = "manual", "patches", "trials"  # lanes. Each frequency is one too


def contact() -> str:
    given = crawl_settings().get("ARCHIVER_CONTACT") or os.environ.get("ARCHIVER_CONTACT", "")
    return Installation.get().contact or given


def need_contact() -> None:
    if not contact():
        raise ArchiverError(
            _("Site owners must be able to reach you. An administrator can give a contact under Settings.")
        )


@contextmanager
def drafting(spider: str, lane: str, **arguments: str) -> Iterator[Launch]:
    """A launch that is not yet saved. Its files are removed again unless it is."""
    launch = Launch(spider=spider, lane=lane, arguments=arguments)
    launch.folder.mkdir(parents=True)
    try:
        yield launch
    finally:
        if not Launch.objects.filter(name=launch.name).exists():
            shutil.rmtree(launch.folder, ignore_errors=True)


def input_file(launch: Launch, argument: str, suffix: str = ".csv") -> Path:
    """Where to write the file that the spider gets as this argument."""
    launch.arguments.pop(argument, None)
    launch.files[argument] = argument + suffix
    return launch.folder / (argument + suffix)


def queue_new(
    launch: Launch,
    collection: KnownCollection,
    kind: str,
    label: str,
    user: User | None,
    action: str,
    **details: object,
) -> Harvest:
    """Gives the harvest that waits or runs already, if it was asked for in just the same way."""
    _sign(launch, collection.pk, kind)
    with transaction.atomic():
        if twin := Launch.objects.filter(
            is_open=True, is_cancelled=False, fingerprint=launch.fingerprint
        ).first():
            return twin.harvest
        launch.crawl = _free_name(collection, kind, label)
        launch.harvest = Harvest.objects.create(
            collection=collection, crawl=launch.crawl, kind=kind, started=timezone.now(), started_by=user
        )
        launch.save()
        audit.record(user, action, launch.harvest, **details)
    return launch.harvest


def queue_more(launch: Launch, harvest: Harvest, user: User, action: str, **details: object) -> None:
    """More work on a harvest, which has one launch at a time."""
    _sign(launch, harvest.pk)
    launch.harvest, launch.crawl = harvest, launch.crawl or harvest.crawl
    launch.runs_before = len(runs_of(launch.crawl_folder))
    launch.stops_before = Steering(read_commands(launch.crawl_folder)).stops
    with transaction.atomic():
        harvest.refresh_from_db()
        other = harvest.launches.filter(is_open=True).first()
        if other and other.fingerprint == launch.fingerprint and not other.is_cancelled:
            return
        if other or is_running(harvest.folder):
            raise ArchiverError(_("This harvest is still running, or waits to. Try again when it has ended."))
        harvest.launches.all().delete()
        launch.state_before = harvest.state
        launch.save()
        harvest.state, harvest.problem = State.WAITING, ""
        harvest.save(update_fields=["state", "problem"])
        audit.record(user, action, harvest, **details)


def _sign(launch: Launch, *more: object) -> None:
    files = {argument: sha256_of(launch.folder / name) for argument, name in launch.files.items()}
    request = json.dumps([launch.spider, launch.arguments, launch.settings, files, *more], sort_keys=True)
    launch.fingerprint = hashlib.sha256(request.encode()).hexdigest()


def _free_name(collection: KnownCollection, kind: str, label: str) -> str:
    words = slugify(re.sub(r"[./]", " ", label))[:50].strip("-_") or kind
    now = timezone.now().astimezone(ZoneInfo(Installation.get().time_zone))
    stem = f"{'trial-' * (kind == Kind.TRIAL)}{words}-{now:%Y%m%d-%H%M%S}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(
        name
        for name in names
        if not Harvest.objects.filter(crawl=name).exists()
        and not Harvest(collection=collection, crawl=name, kind=kind).folder.exists()
    )
