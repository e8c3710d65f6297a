"""A person's account, which spans teams.

An admin who copies an invitation could accept it themselves, and so hold an account under another's address.
Such an address is unverified, and until its real holder verifies it, the account has access only to the
teams that invited it. An address that someone changed to without proof is claimed: no provider finds the
account by it, and no team is offered to it.
"""

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from accounts.models import Person
from streams.refusals import Invalid


def parse_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > 254:
        raise Invalid("must be at most 254 characters.", field="email")
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid("must be an e-mail address.", field="email") from None
    if not email.isprintable():
        raise Invalid("must be an e-mail address.", field="email")
    return email


@transaction.atomic
def get_or_create_person(email: str, *, verified: bool) -> tuple[Person, bool]:
    """The person with this address, and whether they are new. A new one has no password."""
    person, created = Person.objects.get_or_create(email=email, defaults={"password": make_password(None)})
    if created:
        EmailAddress.objects.create(user=person, email=email, primary=True, verified=verified)
    return person, created


def has_verified_email(person: Person) -> bool:
    return not person.email_claimed and EmailAddress.objects.filter(user=person, verified=True).exists()


@transaction.atomic
def verify_email(person: Person) -> None:
    """Also removes the password, logins and providers that were set while the address was unverified."""
    if not has_verified_email(person):
        store_email(person, person.email, proved=True)
        SocialAccount.objects.filter(user=person).delete()
        set_password(person, None)


def store_email(person: Person, email: str, *, proved: bool) -> None:
    """Without proof, the person keeps access to the teams that they had, and gains none."""
    person.email, person.email_claimed = email, not proved
    person.save(update_fields=["email", "email_claimed"])
    verified = {"verified": True} if proved else {}
    EmailAddress.objects.update_or_create(user=person, primary=True, defaults={"email": email, **verified})


def set_password(person: Person, password: str | None) -> None:
    """Also invalidates the person's logins and unused sign-in links."""
    person.set_password(password)
    person.save(update_fields=["password"])
    person.sign_in_links.all().delete()


def remove_second_factor(person: Person) -> None:
    Authenticator.objects.filter(user=person).delete()
