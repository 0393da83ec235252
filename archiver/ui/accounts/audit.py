"""The audit trail: who changed what, and when."""

from collections.abc import Iterable

from django.db.models import Model

from archiver.ui.accounts.models import AuditEntry, User


def record(user: User | None, action: str, subject: Model | str, **details: object) -> None:
    """`action` is marked with gettext_noop. A changed value is given as `name=[before, after]`."""
    record_each(user, action, [(subject, details)])


def record_each(
    user: User | None, action: str, changes: Iterable[tuple[Model | str, dict[str, object]]]
) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            user=user, action=action, subject=str(subject), subject_key=key_of(subject), details=details
        )
        for subject, details in changes
    )


def key_of(subject: Model | str) -> str:
    return f"{subject._meta.label_lower}:{subject.pk}" if isinstance(subject, Model) else ""
