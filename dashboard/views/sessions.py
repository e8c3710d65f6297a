from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.queries import members, repositories
from accounts.views.access import TeamRequest, add_form_error, team_page
from plans import journal
from plans.sessions import SessionsArguments, list_sessions
from streams.refusals import Invalid
from streams.tenancy.principal import Access, Principal

_PAGE_SIZE = 40


class FilterForm(forms.Form):
    # Text with suggestions, since those who have left the team had sessions too.
    person = forms.CharField(
        required=False, widget=forms.TextInput({"list": "people", "placeholder": "E-mail address"})
    )
    repository = forms.CharField(required=False, widget=forms.Select)
    day = forms.DateField(label="Day (UTC)", required=False, widget=forms.DateInput({"type": "date"}))


@team_page(Access.READ)
def sessions(request: TeamRequest, principal: Principal) -> HttpResponse:
    form, page = FilterForm(request.GET), None
    form.fields["repository"].widget.choices = [("", "Any"), *((one, one) for one in repositories(principal))]
    if form.is_valid():
        asked = {**form.cleaned_data, "before": request.GET.get("before") or None, "limit": _PAGE_SIZE}
        try:
            page = list_sessions(principal, SessionsArguments.parse(asked))
        except Invalid as refusal:
            add_form_error(form, refusal)
    people = members(principal).values_list("person__email", flat=True)
    return render(request, "dashboard/sessions.html", {"form": form, "page": page, "people": people})


@team_page(Access.READ)
def session(request: TeamRequest, principal: Principal, token: UUID) -> HttpResponse:
    # In the query, since a session's name may hold anything that a path would not keep.
    found = journal.access_journal(principal, request.GET.get("session", ""), str(token))
    context = {"journal": found, "cut": found.truncated}
    return render(request, "dashboard/session.html", context)
