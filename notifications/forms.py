from collections.abc import Mapping
from typing import Any

from django import forms

from accounts.forms import offer_repositories
from notifications.actions import MAX_NAME_LENGTH, SECRET_HELP
from notifications.models import Destination, Topic
from notifications.services import SERVICES

# A password field is never filled in again, and this keeps a browser from putting a login's password there.
_WRITE_ONLY = forms.PasswordInput({"autocomplete": "new-password"})


class DestinationForm(forms.Form):
    """For a new destination, or with `destination` for one that exists."""

    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "off", "placeholder": "#releases"}),
    )
    service = forms.ChoiceField(choices=[(name, service.label) for name, service in SERVICES.items()])
    url = forms.CharField(
        label="Webhook address", help_text="It is stored encrypted and never shown.", widget=_WRITE_ONLY
    )
    secret = forms.CharField(
        label="Signing secret",
        help_text=f"Only for a JSON webhook. {SECRET_HELP}",
        required=False,
        widget=_WRITE_ONLY,
    )
    topics = forms.MultipleChoiceField(
        label="Send when", choices=Topic.choices, initial=Topic.values, widget=forms.CheckboxSelectMultiple
    )
    repositories = forms.MultipleChoiceField(
        label="Limit to repositories",
        help_text="With none ticked, it hears of all of them, and new ones too.",
        required=False,
    )

    def __init__(
        self, data: Any, repositories: Mapping[str, list[str]], destination: Destination | None = None
    ) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        offer_repositories(self, repositories)
        if destination:
            self.initial = {name: getattr(destination, name) for name in ("name", "topics", "repositories")}
            for field in (fields["url"], fields["secret"]):
                field.required, field.help_text = False, "Leave it empty to keep the present one."
            del fields["service"]
            if not SERVICES[destination.service].signed:
                del fields["secret"]
