"""Notices the harvests that have ended, and delivers the messages about them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone, translation

from archiver.errors import ArchiverError
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.notifications.mail import send_mail
from archiver.ui.notifications.messages import about
from archiver.ui.notifications.models import Delivery, Noticed, Recipient
from archiver.ui.notifications.webhook import post

PAUSES = (5, 60, 300, 1800, 7200, 21600, 86400)  # seconds before each further attempt
KEPT = timedelta(days=90)


def notify() -> None:
    _notice()
    unreachable = set()  # one that hangs must not keep the others waiting
    for delivery in Delivery.objects.filter(due__lte=timezone.now()).select_related("recipient").reverse():
        if delivery.recipient_id in unreachable:
            continue
        due, problem = None, ""
        try:
            send(delivery.recipient, delivery.message)
        except ArchiverError as error:
            problem = str(error)
            unreachable.add(delivery.recipient_id)
            if delivery.attempts < len(PAUSES):
                due = timezone.now() + timedelta(seconds=PAUSES[delivery.attempts])
        Delivery.objects.filter(pk=delivery.pk).update(due=due, problem=problem, attempts=F("attempts") + 1)


def send(recipient: Recipient, message: dict[str, Any]) -> None:
    (post if recipient.is_webhook else send_mail)(recipient.address, message)


def _notice() -> None:
    """A harvest ends again after a resume or a patch. One that has not failed waits for its verdict."""
    is_checked = Q(state__in=[State.FINISHED, State.STOPPED], checked_revision=F("revision")) & ~Q(
        revision=""
    )
    # Only a new run or a later end is news: the state also changes while a disk is away.
    run = Concat("revision", Value(" "), output_field=TextField())
    is_news = Q(noticed=None) | ~Q(noticed__ending__startswith=run) | Q(noticed__ending__lt=F("ending"))
    ended = (
        Harvest.objects.filter(Q(state=State.FAILED) | is_checked)
        .exclude(kind__in=[Kind.TRIAL, Kind.IMPORTED])
        .annotate(ending=Concat(run, Cast("ended", TextField()), output_field=TextField()))
        .filter(is_news)
    )
    if not ended.exists():
        return
    with transaction.atomic():
        recipients = list(Recipient.objects.all())
        for harvest in ended.select_related("collection")[:100]:
            Noticed.objects.update_or_create(harvest=harvest, defaults={"ending": harvest.ending})
            for recipient in recipients:
                if _concerns(harvest, recipient):
                    with translation.override(recipient.language):
                        message = about(harvest, harvest.state == State.FAILED)
                    Delivery.objects.create(recipient=recipient, message=message)
        Delivery.objects.filter(due=None, made__lt=timezone.now() - KEPT).delete()


def _concerns(harvest: Harvest, recipient: Recipient) -> bool:
    """An old harvest may be found or checked only now. Its end is known to the second."""
    if harvest.ended and harvest.ended < recipient.added.replace(microsecond=0):
        return False
    return not recipient.only_problems or harvest.state == State.FAILED or harvest.verdict != "pass"
