from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views.access import TeamRequest, refusals_as_form_errors, team_page
from stoat_server.administration.redaction.preview import MAX_SECRET_LENGTH, preview_redaction
from stoat_server.administration.redaction.request import (
    MAX_REASON_LENGTH,
    PreviewOutdated,
    request_redaction,
)
from streams.tenancy.principal import Access, Principal


class RedactionForm(forms.Form):
    secret = forms.CharField(
        label="The leaked text",
        required=False,
        max_length=MAX_SECRET_LENGTH,
        help_text="It is cut from every memory, plan, report and log entry that holds it.",
        widget=forms.Textarea({"autocomplete": "off", "spellcheck": "false", "rows": 2}),
    )
    slug = forms.CharField(
        label="A memory to erase whole (optional)",
        required=False,
        help_text="Its slug. Its title, body, tags, anchors and history are erased.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        help_text="Stays in the audit log, with your name.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )


@team_page(Access.ADMIN)
def redaction(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = RedactionForm(request.POST or None, initial={"slug": request.GET.get("slug")})
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        slug, secret, reason = (form.cleaned_data[name] for name in ("slug", "secret", "reason"))
        with refusals_as_form_errors(form):
            if "confirm" in request.POST:
                try:
                    request_redaction(principal, reason, slug, secret, request.POST.get("receipt", ""))
                    return redirect("jobs", request.team)
                except PreviewOutdated:
                    context["outdated"] = True
            context["preview"] = preview_redaction(principal, slug, secret)
    return render(request, "administration/redaction.html", context)
