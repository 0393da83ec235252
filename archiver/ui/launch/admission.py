"""Decides which of the waiting launches may go to the timer, and tells the others why not."""

from django.utils import timezone
from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.ui.harvests.models import Kind
from archiver.ui.launch.endings import close, tell
from archiver.ui.launch.models import Launch
from archiver.ui.launch.overlap import in_hand, seeds_of
from archiver.ui.launch.queueing import contact
from archiver.ui.launch.refusals import honour_refusals

PLACES = 4  # in each lane, so that no trial, patch or daily harvest waits behind long harvests

NO_CONTACT = gettext_noop("It waits until an administrator gives a contact for site owners, under Settings.")
NO_PLACE = gettext_noop("It waits for one of the %(count)s harvests of its kind that are running to end.")
SITE_IN_HAND = gettext_noop(
    "It waits until the harvest %(harvest)s is done with %(url)s, to spare that site."
)


def admit(launch: Launch, admitted: list[Launch]) -> bool:
    if obstacle := _obstacle(launch, admitted):
        tell(launch, obstacle)
        return False
    try:
        launch.harvest.collection.open()
        honour_refusals(launch)
    except (ArchiverError, OSError) as error:
        close(launch, str(error))
        return False
    launch.admitted = timezone.now()
    launch.save(update_fields=["admitted", "files"])
    tell(launch, "")
    return True


def _obstacle(launch: Launch, admitted: list[Launch]) -> str:
    has_own = launch.is_patch or launch.harvest.kind == Kind.TRIAL or "ARCHIVER_CONTACT" in launch.settings
    if not (has_own or contact()):
        return NO_CONTACT
    if sum(other.lane == launch.lane for other in admitted) >= PLACES:
        return NO_PLACE % {"count": PLACES}
    for url, _, harvest in in_hand(seeds_of(launch), admitted):
        return SITE_IN_HAND % {"harvest": harvest.crawl, "url": url}
    return ""
