"""Rating a memory from its page, and dismissing reports that it is wrong."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, refusals_as_form_errors, validated_data
from memories.actions import rating
from memories.queries import access_memory
from memories.schemas import RateArguments
from memories.views.returning import redirect_back
from memories.views.version_checks import checking_versions, versioned_page
from streams.tenancy.principal import Principal


class ReportForm(forms.Form):
    verdict = forms.CharField(initial="wrong", widget=forms.HiddenInput)
    note = forms.CharField(label="What is wrong?", required=False, widget=forms.Textarea({"rows": 3}))


class DismissForm(forms.Form):
    latest = forms.DateTimeField()


@versioned_page
def rate(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = access_memory(principal, slug)
    form = ReportForm(request.POST or None)
    if form.is_valid():
        with refusals_as_form_errors(form):
            given = RateArguments.parse({"slug": slug, **form.cleaned_data})
            with checking_versions(request, slug):
                rating.rate(principal, given)
            return redirect_back(request, slug, f"You rated it: {given.verdict}.")
    effect = (
        "It goes to Review, and agents see your note with it until someone confirms, revises or archives it."
    )
    context = {"memory": memory, "form": form, "verb": "Report as wrong", "effect": effect}
    return render(request, "memories/action.html", context)


@require_POST
@versioned_page
def dismiss_reports(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    with checking_versions(request, slug):
        rating.dismiss_seen(principal, slug, validated_data(DismissForm(request.POST))["latest"])
    return redirect_back(request, slug, "Dismissed what you saw reported.")
