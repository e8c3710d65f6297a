"""Sending mail, which is optional."""

import logging
from enum import Enum, auto
from smtplib import SMTPServerDisconnected

from django.conf import settings
from django.core.mail import get_connection, send_mail

from stoat_common.text import one_line

logger = logging.getLogger(__name__)


class Delivery(Enum):
    SENT = auto()
    FAILED = auto()
    UNCONFIRMED = auto()  # the connection dropped part-way, so it may have been sent


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def send(subject: str, body: str, to: str) -> bool:
    """Returns whether the mail server accepted it."""
    return is_set_up() and deliver(subject, body, to) is Delivery.SENT


def deliver(subject: str, body: str, to: str) -> Delivery:
    delivery = Delivery.FAILED
    try:
        with get_connection() as connection:
            try:
                if send_mail(one_line(subject), body, None, [to], connection=connection):
                    delivery = Delivery.SENT
            except SMTPServerDisconnected:  # which smtplib also raises for a timeout
                delivery = Delivery.UNCONFIRMED
                raise
    except (OSError, ValueError) as error:  # SMTP's errors, and an address that mail cannot carry
        if delivery is not Delivery.SENT:
            logger.warning("A mail could not be sent: %s", error)
    return delivery
