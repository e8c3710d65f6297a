"""Teams, people, memberships and tokens are read before a team is known, so row-level security skips them."""

import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from streams.models import Snapshot, Tenant
from streams.tenancy.constraints import TeamIsolation
from streams.tenancy.principal import Access


class Person(AbstractBaseUser):
    email = models.EmailField(unique=True)  # in lower case
    # They changed to this address on a server with no mail, so only their word says that it is theirs.
    email_claimed = models.BooleanField(default=False, db_default=False)
    is_active = models.BooleanField(default=True)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"


class Team(models.Model):
    tenant = models.OneToOneField(Tenant, models.CASCADE, primary_key=True, related_name="+")
    slug = models.SlugField(unique=True)
    # Links, scripts and checkouts still use these, so no other team may.
    former_slugs = ArrayField(models.TextField(), default=list, db_default=[])
    created_at = models.DateTimeField(default=timezone.now)


_ROLE_ACCESS = {"owner": Access.OWNER, "admin": Access.ADMIN, "member": Access.WRITE, "viewer": Access.READ}


class Role(models.TextChoices):
    OWNER = "owner"
    ADMIN = "admin"
    MEMBER = "member"
    VIEWER = "viewer"

    @property
    def access(self) -> Access:
        return _ROLE_ACCESS[self]


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(Person, models.CASCADE, related_name="memberships")
    role = models.TextField(choices=Role)
    invited = models.BooleanField(default=False)  # as opposed to added by the server's operator
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "person"], name="membership_once")]


class TokenAccess(models.TextChoices):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"  # for the administration API, and nothing else


class Token(models.Model):
    """An agent's or an admin script's credential. It can never do more than its person may do now."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="tokens")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    name = models.TextField()
    digest = models.TextField(unique=True)
    access = models.TextField(choices=TokenAccess)
    repositories = ArrayField(models.TextField(), null=True)  # null: all of the team's
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    # Another member made or last rotated it, so it does not reach its person's personal memories.
    borrowed = models.BooleanField(default=False, db_default=False)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team", "name"], condition=models.Q(revoked_at=None), name="token_name_once"
            )
        ]

    @property
    def is_admin(self) -> bool:
        return self.access == TokenAccess.ADMIN

    @property
    def exceeds_role(self) -> bool:
        """Whether its holder's role keeps it from doing what its `access` says."""
        needed = {"read": Access.READ, "write": Access.WRITE, "admin": Access.ADMIN}[self.access]
        return Role(self.membership.role).access < needed

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class RepositoryName(Snapshot):
    """A repository's own name, or an alias of it. Other tables refer to it by `repository`."""

    name = models.TextField()
    path = models.TextField()  # the name without its host
    repository = models.TextField()

    class Meta:
        constraints = [
            TeamIsolation(name="repositoryname_isolation"),
            models.UniqueConstraint(fields=["team", "name"], name="repositoryname_once"),
        ]
        indexes = [models.Index(fields=["team", "path"], name="repositoryname_path")]


class Invitation(models.Model):
    """An offer of membership. It is deleted when it is accepted or withdrawn, or when its sender leaves."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    sender = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    email = models.EmailField()
    role = models.TextField(choices=Role)
    digest = models.TextField(unique=True)
    mailed = models.BooleanField()  # then nobody else saw the link, so using it verifies the address
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "email"], name="invitation_once")]

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()

    @property
    def usable(self) -> bool:
        """It is unexpired, and its sender still has the role to send it."""
        needed = max(Access.ADMIN, Role(self.role).access)
        return not self.expired and Role(self.sender.role).access >= needed


class SignInLink(models.Model):
    """Printed for the server's operator or mailed to the person. No team's admin can make one."""

    digest = models.TextField(primary_key=True)
    person = models.ForeignKey(Person, models.CASCADE, related_name="sign_in_links")
    expires_at = models.DateTimeField()


class LoginRequest(models.Model):
    """A `stoat login` that waits for approval. The client holds the secret that approval makes a token."""

    code = models.TextField(primary_key=True)
    digest = models.TextField(unique=True)
    machine = models.TextField()
    address = models.TextField(blank=True)
    expires_at = models.DateTimeField()


class CacheEntry(models.Model):
    """The table of Django's database cache, which counts sign-in attempts and remembers used codes."""

    cache_key = models.CharField(primary_key=True, max_length=255)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)


class EncryptedValue(models.Model):
    """A form's receipt or draft. Only the browser that sent the form can find or decrypt it."""

    key = models.TextField(primary_key=True)
    value = models.TextField()
    expires_at = models.DateTimeField(db_index=True)
