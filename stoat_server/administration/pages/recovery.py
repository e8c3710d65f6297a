from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone

from accounts.queries import live_tokens
from accounts.views.access import TeamRequest, cleaned, refusals_told, show_on, team_page
from stoat_server.administration.recovery import Writes, find_writes, past_tokens, preview_recovery, recover
from streams.principal import Access, Principal
from streams.refusals import Invalid, NotFound


class WritesForm(forms.Form):
    token = forms.CharField(required=False, widget=forms.Select)
    session = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Any session"}))
    since = forms.DateTimeField(
        label="Since (UTC)",
        initial=lambda: timezone.now() - timedelta(days=1),
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )


class PreviewedForm(forms.Form):
    position = forms.IntegerField(min_value=0, max_value=2**53)


@team_page(Access.ADMIN)
def recovery(request: TeamRequest, principal: Principal) -> HttpResponse:
    """The query says whose writes. A GET previews them, and a POST undoes those that are ticked."""
    form = WritesForm(request.GET if "since" in request.GET else None, initial=request.GET.dict())
    form.fields["token"].widget.choices = [("", "Any token"), *_token_choices()]
    context: dict[str, object] = {"form": form}
    if writes := _chosen_writes(form):
        if request.method == "POST":
            _undo_ticked(request, writes)
            return redirect(request.get_full_path())
        context["found"] = preview_recovery(principal, writes, request.GET.get("after", ""))
        if writes.token:
            form.data = {**request.GET.dict(), "token": writes.token.id}  # the address may give its name
            context["live_token"] = live_tokens(principal).filter(id=writes.token.id).first()
    return render(request, "administration/recovery.html", context)


def _token_choices() -> list[tuple[str, str]]:
    tokens = sorted(past_tokens(), key=lambda token: token.name)
    return [
        (token.id, f"{token.name} ({token.email}, made {token.created_at:%Y-%m-%d %H:%M})")
        for token in tokens
    ]


def _chosen_writes(form: WritesForm) -> Writes | None:
    if form.is_valid():
        try:
            return find_writes(**form.cleaned_data)
        except (Invalid, NotFound) as refusal:
            show_on(form, refusal)
    return None


def _undo_ticked(request: TeamRequest, writes: Writes) -> None:
    position = cleaned(PreviewedForm(request.POST))["position"]
    ticked = [slug for slug in request.POST.getlist("only") if "\0" not in slug]
    with refusals_told(request):
        done = recover(request.principal, writes, position, ticked)
        archived, restored = len(done.to_archive), len(done.to_restore)
        news = f"Archived {archived} {pluralize(archived, 'memory,memories')}, and restored {restored}."
        messages.success(request, news if archived or restored else "Nothing that is ticked is left to undo.")
