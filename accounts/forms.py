"""Most validation is in the actions, so that the pages and the API give the same errors."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone
from django.utils.text import slugify

from accounts.actions.tokens import MAX_NAME_LENGTH, Grant
from accounts.models import Person, Role, Token, TokenAccess
from streams.tenancy.principal import Access, Principal

_LIFETIMES = [
    ("", "Never"),
    ("7", "In 7 days"),
    ("30", "In 30 days"),
    ("90", "In 90 days"),
    ("365", "In a year"),
]
_KEEP_EXPIRY = "kept"
_ACCESS_LABELS = {
    TokenAccess.WRITE: "Agent: recall and write",
    TokenAccess.READ: "Agent: recall only",
    TokenAccess.ADMIN: "Admin: the administration API only",
}


def assignable_roles(principal: Principal) -> list[tuple[str, str]]:
    return [(role.value, role.label) for role in Role if role.access <= principal.access]


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        help_text="At least 10 characters.",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password", "autofocus": True}),
    )

    def __init__(self, data: Any, email: str, *, optional: bool = False) -> None:
        super().__init__(data)
        self.person = Person(email=email)
        if optional:
            field = self.fields["password"]
            field.required, field.label = False, "New password"
            field.help_text = "Leave it empty to keep the one you have."

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        if password:
            validate_password(password, self.person)
        return password


class InvitationForm(forms.Form):
    email = forms.CharField(label="E-mail address", widget=forms.EmailInput({"autocomplete": "off"}))
    role = forms.ChoiceField(choices=Role.choices, initial=Role.MEMBER)

    def __init__(self, data: Any, principal: Principal) -> None:
        super().__init__(data)
        self.fields["role"].widget.choices = assignable_roles(principal)


class MemberForm(forms.Form):
    email = forms.CharField()


class RoleForm(MemberForm):
    role = forms.ChoiceField(choices=Role.choices)


class RepositoryCheckboxes(forms.CheckboxSelectMultiple):
    """An alias ticks its repository, since a page may have been open while that was renamed."""

    def __init__(self, repositories: Mapping[str, list[str]]) -> None:
        super().__init__()
        self.names = {alias: name for name, aliases in repositories.items() for alias in aliases}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        ticked = super().value_from_datadict(data, files, name) or []
        return [self.names.get(value, value) for value in ticked]


def offer_repositories(form: forms.Form, repositories: Mapping[str, list[str]]) -> None:
    """In the form's `repositories` field, which is left out if there are none."""
    field: Any = form.fields["repositories"]
    field.widget = RepositoryCheckboxes(repositories)
    field.choices = [(name, name) for name in repositories]
    if not repositories:
        del form.fields["repositories"]


class GrantForm(forms.Form):
    """For a new token, or with `token` for one that exists."""

    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="Shown as the agent on all that it writes.",
        widget=forms.TextInput({"autocomplete": "off", "placeholder": "claude-on-laptop"}),
    )
    access = forms.ChoiceField()
    expires = forms.ChoiceField(required=False)
    repositories = forms.MultipleChoiceField(
        label="Limit to repositories",
        help_text="With none ticked, it reaches all of them, and new ones too.",
        required=False,
    )

    def __init__(
        self,
        data: Any,
        offered: Iterable[TokenAccess],
        repositories: Mapping[str, list[str]],
        token: Token | None = None,
    ) -> None:
        super().__init__(data)
        self.token = token
        fields: dict[str, Any] = self.fields
        fields["access"].choices = [(access.value, _ACCESS_LABELS[access]) for access in offered]
        fields["expires"].choices = _LIFETIMES
        offer_repositories(self, repositories)
        if token:
            del fields["name"]
            self.initial = {"access": token.access, "repositories": token.repositories}
        if token and token.expires_at:
            fields["expires"].choices = [(_KEEP_EXPIRY, f"As now: {token.expires_at:%d %b %Y}"), *_LIFETIMES]
            self.initial["expires"] = _KEEP_EXPIRY

    def grant(self) -> Grant:
        days = self.cleaned_data["expires"]
        if self.token and days == _KEEP_EXPIRY:
            expires_at = self.token.expires_at
        else:
            expires_at = timezone.now() + timedelta(days=int(days)) if days else None
        access = TokenAccess(self.cleaned_data["access"])
        return Grant(access, self.cleaned_data.get("repositories", ()), expires_at)


def agent_access(principal: Principal) -> list[TokenAccess]:
    return [TokenAccess.WRITE, TokenAccess.READ] if principal.access >= Access.WRITE else [TokenAccess.READ]


class CodeForm(forms.Form):
    code = forms.CharField(
        label="The code that your terminal shows",
        widget=forms.TextInput({"autocomplete": "off", "autofocus": True}),
    )


class TeamNameField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(label="Team name", help_text="Links and commands use it, as in acme-labs.")

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        return slugify(typed.replace("_", " ")) or typed


class TeamNameForm(forms.Form):
    slug = TeamNameField()


class AddressForm(forms.Form):
    email = forms.CharField(label="New e-mail address", widget=forms.EmailInput({"autofocus": True}))
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, data: Any, person: Person) -> None:
        super().__init__(data)
        if not person.has_usable_password():
            del self.fields["password"]


class MailedCodeForm(forms.Form):
    code = forms.CharField(widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True}))


class WelcomeForm(NewPasswordForm):
    """The first owner chooses a password, or gives the one that they have."""

    email = forms.CharField(
        label="Your e-mail address",
        help_text="You sign in with it, and it names you on what your agents write.",
        widget=forms.EmailInput({"autocomplete": "username", "autofocus": True}),
    )
    slug = TeamNameField()
    field_order = ["email", "password", "slug"]

    def __init__(self, data: Any, person: Person, *, names_team: bool) -> None:
        super().__init__(data, data.get("email", "") if data else "")
        self.has_password = person.has_usable_password()
        self.fields["password"].widget.attrs.pop("autofocus")
        if self.has_password:
            self.fields["password"] = AddressForm(None, person).fields["password"]
        if not names_team:
            del self.fields["slug"]

    def clean_password(self) -> str:
        return self.cleaned_data["password"] if self.has_password else super().clean_password()
