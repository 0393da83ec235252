"""Sends a message through the operator's mail server."""

import os
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError

SERVER, SENDER = "ARCHIVER_SMTP", "ARCHIVER_MAIL_FROM"
TIMEOUT = 15
NOT_SET_UP = gettext_noop(
    "No mail server is set up. Whoever runs this app can name one in ARCHIVER_SMTP and ARCHIVER_MAIL_FROM."
)


def is_set_up() -> bool:
    return bool(os.environ.get(SERVER) and os.environ.get(SENDER))


def send_mail(address: str, message: dict[str, Any]) -> None:
    if not is_set_up():
        raise ArchiverError(NOT_SET_UP)
    try:
        _hand_over(_mail(address, message))
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(*next(iter(error.recipients.values()))) from error
    except smtplib.SMTPResponseException as error:
        raise _refusal(error.smtp_code, error.smtp_error) from error
    except (OSError, ValueError) as error:
        text = gettext_noop("The mail server cannot be used: %(cause)s")
        raise ArchiverError(text % {"cause": getattr(error, "strerror", None) or error}) from error


def _mail(address: str, message: dict[str, Any]) -> EmailMessage:
    sender, mail = os.environ[SENDER], EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, address, " ".join(message["subject"].split())
    mail["Date"], mail["Auto-Submitted"] = formatdate(), "auto-generated"
    mail["Message-ID"] = f"<{message['id']}@{parseaddr(sender)[1].rpartition('@')[2]}>"
    mail.set_content(message["text"], cte="quoted-printable")
    return mail


def _hand_over(mail: EmailMessage) -> None:
    """A password goes only over TLS."""
    try:
        url = urlsplit(os.environ[SERVER])
        host, port, tls = url.hostname, url.port or 0, ssl.create_default_context()
        if url.scheme not in ("smtp", "smtps") or not host:
            raise ValueError
    except ValueError:  # whose text may hold the password
        raise ArchiverError(gettext_noop("ARCHIVER_SMTP must be like smtp://mail.example.org:587.")) from None
    with closing(
        smtplib.SMTP_SSL(host, port, timeout=TIMEOUT, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, port, timeout=TIMEOUT)
    ) as server:
        if url.username:
            if url.scheme == "smtp":
                server.starttls(context=tls)
            server.login(unquote(url.username), unquote(url.password or ""))
        server.send_message(mail)
        with suppress(OSError):  # it is sent, and must not be sent again
            server.quit()


def _refusal(code: int, answer: bytes | str) -> ArchiverError:
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return ArchiverError(
        gettext_noop("The mail server answered: %(answer)s") % {"answer": f"{code} {text[:200]}"}
    )
