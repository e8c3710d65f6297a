from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.http import urlencode

from accounts.queries import live_tokens
from accounts.views.access import TeamRequest, add_form_error, refusals_as_messages, team_page
from stoat_server.administration.recovery import (
    Recovery,
    WriteFilter,
    find_writes,
    past_tokens,
    preview_recovery,
    recover,
)
from streams.refusals import Invalid, NotFound
from streams.tenancy.principal import Access, Principal

_TIME_INPUT = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")


class WritesForm(forms.Form):
    token = forms.CharField(required=False, widget=forms.Select)
    session = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Any session"}))
    since = forms.DateTimeField(
        label="Since (UTC)", initial=lambda: timezone.now() - timedelta(days=1), widget=_TIME_INPUT
    )
    until = forms.DateTimeField(
        label="Until (UTC)",
        required=False,
        widget=_TIME_INPUT,
        help_text="When you rotated the token, if you did.",
    )


class PreviewedForm(WritesForm):
    position = forms.IntegerField(min_value=0, max_value=2**53)


@team_page(Access.ADMIN)
def recovery(request: TeamRequest, principal: Principal) -> HttpResponse:
    """The query says whose writes are previewed. The page's one form previews others, or undoes these."""
    form = WritesForm(request.GET if "since" in request.GET else None, initial=request.GET.dict())
    writes = _writes_from(form)
    context: dict[str, object] = {}
    if request.method == "POST":
        posted = PreviewedForm(request.POST)
        if "undo" not in request.POST or not writes or _writes_from(posted) != writes:
            if "undo" in request.POST:
                messages.error(request, "Nothing was undone: the fields were changed. This is their preview.")
            query = {name: request.POST.get(name, "") for name in form.fields}
            return redirect(f"{request.path}?{urlencode(query)}")
        ticked = [slug for slug in request.POST.getlist("only") if "\0" not in slug]
        with refusals_as_messages(request):
            done = recover(principal, writes, posted.cleaned_data["position"], ticked)
            messages.success(request, _success_message(done))
            return redirect(request.get_full_path())
        context |= {"refused": True, "ticked": ticked}
    if writes:
        context["found"] = preview_recovery(principal, writes, request.GET.get("after", ""))
        token = writes.token.id if writes.token else None  # the address may give its name
        form = WritesForm(initial=form.cleaned_data | {"token": token})
        context["live_token"] = token and live_tokens(principal).filter(id=token).first()
    form.fields["token"].widget.choices = [("", "Any token"), *_token_choices(writes)]
    return render(request, "administration/recovery.html", context | {"form": form})


def _token_choices(writes: WriteFilter | None) -> list[tuple[str, str]]:
    tokens = past_tokens()
    if writes and writes.token and writes.token not in tokens:
        tokens.append(writes.token)
    tokens.sort(key=lambda token: token.name)
    return [
        (token.id, f"{token.name} ({token.email}, made {token.created_at:%Y-%m-%d %H:%M})")
        for token in tokens
    ]


def _writes_from(form: WritesForm) -> WriteFilter | None:
    if form.is_valid():
        try:
            return find_writes(**{name: form.cleaned_data[name] for name in WritesForm.base_fields})
        except (Invalid, NotFound) as refusal:
            add_form_error(form, refusal)
    return None


def _success_message(done: Recovery) -> str:
    archived, restored = len(done.to_archive), len(done.to_restore)
    if not (archived or restored):
        return "Nothing that is ticked is left to undo."
    return f"Archived {archived} {pluralize(archived, 'memory,memories')}, and restored {restored}."
