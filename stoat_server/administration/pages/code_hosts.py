"""A settings page for each code host's token."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views.access import TeamRequest, refusals_as_form_errors, team_page
from plans.actions.credentials import host_settings, remove_host_token, set_host_token
from plans.observers.protocol import CodeHost
from streams.tenancy.principal import Access, Principal


class TokenForm(forms.Form):
    token = forms.CharField(widget=forms.PasswordInput({"autocomplete": "off"}))


@team_page(Access.ADMIN)
def host_token(request: TeamRequest, principal: Principal, host: CodeHost) -> HttpResponse:
    if "remove" in request.POST:
        remove_host_token(principal, host)
        messages.success(request, f"Removed the {host.label} token.")
        return redirect(request.path)
    form = TokenForm(request.POST or None)
    form.fields["token"].label = f"{host.label} token"
    form.fields["token"].help_text = host.token_help
    if form.is_valid():
        with refusals_as_form_errors(form):
            set_host_token(principal, host, form.cleaned_data["token"])
            messages.success(request, f"Saved the {host.label} token.")
            return redirect(request.path)
    context = {"form": form, "host": host, "stored": host_settings(principal, host)}
    return render(request, "administration/code_host.html", context)
