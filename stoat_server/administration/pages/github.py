from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views.access import TeamRequest, refusals_on, team_page
from plans.actions.github_token import github_settings, remove_github_token, set_github_token
from streams.tenancy.principal import Access, Principal


class TokenForm(forms.Form):
    token = forms.CharField(
        label="GitHub token",
        help_text="It must read issues and pull requests. To read checks too, it must be a classic token.",
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )


@team_page(Access.ADMIN)
def github(request: TeamRequest, principal: Principal) -> HttpResponse:
    if "remove" in request.POST:
        remove_github_token(principal)
        messages.success(request, "Removed the GitHub token.")
        return redirect(request.path)
    form = TokenForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            set_github_token(principal, form.cleaned_data["token"])
            messages.success(request, "Saved the GitHub token.")
            return redirect(request.path)
    return render(request, "administration/github.html", {"form": form, "github": github_settings(principal)})
