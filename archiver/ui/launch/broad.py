"""National and focused crawls, from a list that a curator pastes or uploads."""

from collections.abc import Iterable

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.seeds import Duplicate, Rejected, Seed, SeedList
from archiver.ui.accounts.models import User
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.launch.models import Launch
from archiver.ui.launch.queueing import input_file, need_contact, queue_new
from archiver.ui.sites.models import KnownCollection

BROAD = "broad"  # their lane
SHOWN = 5


class BadLines(ArchiverError):
    def __init__(self, first: list[Rejected], count: int) -> None:
        super().__init__(count)
        self.first, self.count = first, count


def take_list(launch: Launch, chunks: Iterable[bytes], suffix: str, skips_bad_lines: bool) -> int:
    """Keeps the list as it came, as it may have millions of lines. Returns how many seeds it has."""
    path = input_file(launch, "seeds", suffix)
    with path.open("wb") as file:
        file.writelines(chunks)
    seeds = bad = 0
    first: list[Rejected] = []
    try:
        for item in SeedList(path):
            seeds += isinstance(item, Seed)
            if isinstance(item, Rejected) and not isinstance(item, Duplicate):
                bad += 1
                first += [item][: SHOWN - len(first)]
    except ArchiverError as error:
        raise ArchiverError(str(error).replace(str(path), _("The list"))) from None
    if bad and not (skips_bad_lines and seeds):
        raise BadLines(first, bad)
    return seeds


def start(launch: Launch, collection: KnownCollection, label: str, user: User, seeds: int) -> Harvest:
    need_contact()
    collection.open()
    is_national = launch.spider == "nl_broad"
    kind = Kind.NATIONAL if is_national else Kind.FOCUSED
    action = (
        gettext_noop("started a national crawl") if is_national else gettext_noop("started a topic crawl")
    )
    return queue_new(launch, collection, kind, label, user, action, seeds=seeds, **launch.arguments)
