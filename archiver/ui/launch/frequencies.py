"""Harvests each collection's sites by their frequency: one harvest for all that are due together."""

import time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext_noop

from archiver.schedule.calendar import Calendar
from archiver.ui.base.models import Installation
from archiver.ui.harvests.models import Kind
from archiver.ui.launch.models import Launch, Round
from archiver.ui.launch.overlap import in_hand
from archiver.ui.launch.queueing import drafting, input_file, queue_new
from archiver.ui.sites.models import Site
from archiver.ui.sites.seed_lists import write_seed_list


class Rhythm(NamedTuple):
    cron: str
    max_duration: str  # which ends well before the next


RHYTHMS = {
    "daily": Rhythm("0 1 * * *", "20h"),
    "weekly": Rhythm("0 4 * * sat", "6d"),
    "monthly": Rhythm("0 5 1 * *", "25d"),
    "quarterly": Rhythm("0 5 8 1,4,7,10 *", "80d"),
    "biannual": Rhythm("0 5 15 2,8 *", "160d"),
    "yearly": Rhythm("0 5 22 3 *", "330d"),
}


def calendars() -> dict[str, Calendar]:
    zone = ZoneInfo(Installation.get().time_zone)
    return {frequency: Calendar(rhythm.cron, zone) for frequency, rhythm in RHYTHMS.items()}


def site_counts() -> dict[tuple[int, str], int]:
    """By collection and frequency."""
    sites = Site.objects.harvestable().filter(frequency__in=RHYTHMS)
    rows = sites.values_list("collection", "frequency").annotate(Count("pk")).order_by()
    return {(collection, frequency): count for collection, frequency, count in rows}


def start_due_harvests() -> None:
    """What fell due while the app was off, or while the last one still ran, is harvested once."""
    now, counts, calendar = time.time(), site_counts(), calendars()
    rounds = {(one.collection_id, one.frequency): one for one in Round.objects.select_related("collection")}
    for collection, frequency in counts.keys() - rounds.keys():
        Round.objects.create(collection_id=collection, frequency=frequency, since=now)
    for key, one in rounds.items():
        if key not in counts:
            one.delete()
        elif (due := calendar[one.frequency].latest(one.since, now)) and not _is_busy(one):
            _start(one, due)


def _is_busy(one: Round) -> bool:
    return Launch.objects.filter(is_open=True, lane=one.frequency, harvest=one.harvest_id).exists()


def _start(one: Round, due: float) -> None:
    """A site that is being harvested just now is left out, so that the others need not wait for it."""
    sites = list(one.collection.sites.harvestable().filter(frequency=one.frequency).order_by("pk"))
    others = Launch.objects.filter(is_open=True, harvest__collection=one.collection, harvest__kind=Kind.SITES)
    taken = {
        url
        for url, seed, harvest in in_hand([site.seed() for site in sites], others.exclude(spider="patch"))
        if url == seed and harvest.collection_id == one.collection_id and harvest.kind == Kind.SITES
    }
    sites, one.since = [site for site in sites if site.url not in taken], due
    with drafting("seeds_deep", one.frequency, max_duration=RHYTHMS[one.frequency].max_duration) as launch:
        write_seed_list(sites, input_file(launch, "seeds"))
        with transaction.atomic():
            if sites:
                action = gettext_noop("started a harvest by frequency")
                counts = {"sites": len(sites), "being harvested already": len(taken)}
                one.harvest = queue_new(
                    launch, one.collection, Kind.SITES, one.frequency, None, action, **counts
                )
            one.save()
