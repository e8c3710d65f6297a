from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.audit import audit_log
from accounts.views.access import TeamRequest, team_page, validated_data
from streams.tenancy.principal import Access, Principal


class PageForm(forms.Form):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**53)


@team_page(Access.ADMIN)
def audit(request: TeamRequest, principal: Principal) -> HttpResponse:
    page = audit_log(principal, validated_data(PageForm(request.GET))["before"])
    return render(request, "accounts/audit.html", {"page": page})
