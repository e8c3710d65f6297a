"""One-time sign-in links."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts import mail
from accounts.actions.people import set_password, verify_email
from accounts.models import Person, SignInLink
from accounts.queries import find_person
from accounts.token_format import digest_of, new_secret
from streams.refusals import NotFound

PRINTED_LIFETIME = timedelta(days=3)
MAILED_LIFETIME = timedelta(hours=1)


def url_with_secret(page: str, secret: str) -> str:
    # Browsers send a fragment to no server, so it reaches no log and no Referer.
    return f"{settings.PUBLIC_URL}{reverse(page)}#{secret}"


def sign_in_link(email: str, lifetime: timedelta = PRINTED_LIFETIME) -> str:
    """For the server's operator or the person's own mailbox, and no one else."""
    secret, now = new_secret(), timezone.now()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    SignInLink.objects.create(digest=digest_of(secret), person=find_person(email), expires_at=now + lifetime)
    return url_with_secret("sign_in_link", secret)


def mail_sign_in_link(person: Person) -> None:
    if person.email_claimed:  # a link could lead this mailbox's holder into an account with another's tokens
        advice = "This address was never confirmed. Ask whoever runs the server for a sign-in link.\n"
        mail.send("Your Stoat password cannot be reset by mail", advice, person.email)
        return
    mail.send(
        "Choose a new Stoat password",
        f"Open this link to choose a new password. It works once, for an hour.\n\n"
        f"{sign_in_link(person.email, MAILED_LIFETIME)}\n\n"
        "If you did not ask for it, ignore this mail. Nothing has changed.\n",
        person.email,
    )


def person_for_link(secret: str) -> Person:
    """Does not consume the link."""
    people = Person.objects.filter(
        is_active=True, sign_in_links__digest=digest_of(secret), sign_in_links__expires_at__gt=timezone.now()
    )
    if person := people.first():
        return person
    raise NotFound(
        "This link has been used, has expired or was not copied whole. "
        "Whoever runs the server can print a new one with `stoat-server signinlink`."
    )


@transaction.atomic
def use_link(secret: str, new_password: str | None) -> Person:
    """Consumes the link and returns its person. The caller signs them in."""
    SignInLink.objects.select_for_update().filter(digest=digest_of(secret)).first()  # locks the link
    person = person_for_link(secret)
    person.sign_in_links.all().delete()
    verify_email(person)
    if new_password:
        set_password(person, new_password)
    return person
