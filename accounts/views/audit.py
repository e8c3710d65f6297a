from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.audit import audit_log, kinds
from accounts.views.access import TeamRequest, team_page, validated_data
from streams.tenancy.principal import Access, Principal


class FilterForm(forms.Form):
    person = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "E-mail address"}))
    kind = forms.ChoiceField(required=False, choices=lambda: [("", "Any"), *kinds()])
    day = forms.DateField(label="Day (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    before = forms.IntegerField(required=False, min_value=1, max_value=2**53, widget=forms.HiddenInput)


@team_page(Access.ADMIN)
def audit(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = FilterForm(request.GET)
    page = audit_log(principal, **validated_data(form))
    return render(request, "accounts/audit.html", {"form": form, "page": page})
