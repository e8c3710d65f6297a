from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.actions.repositories import add_alias, remove_alias
from accounts.views.access import TeamRequest, paginate, refusals_as_form_errors, team_page
from memories.anchors.team_view import reset_team_view
from stoat_server.administration.repositories import fold_repository, list_repositories, rename_repository
from streams.refusals import NotFound
from streams.tenancy.principal import Access, Principal


class AliasForm(forms.Form):
    alias = forms.CharField(
        label="New alias",
        help_text="Another remote that means this repository, such as an SSH host alias.",
        widget=forms.TextInput({"placeholder": "git@github-work:acme/api.git"}),
    )


class RenameForm(forms.Form):
    name = forms.CharField(label="New name", help_text="Its new remote URL, or host/org/name.")


class ResetForm(forms.Form):
    branch = forms.CharField(
        label="Default branch",
        required=False,
        max_length=255,
        help_text="Leave it empty, and the next sync names it.",
    )
    remote = forms.CharField(
        label="New remote",
        required=False,
        help_text="Only if the repository has moved to another owner. Its clones may then move the view.",
    )


class FoldForm(forms.Form):
    into = forms.CharField(label="The right repository", widget=forms.Select)


@team_page(Access.READ)
def repositories(request: TeamRequest, principal: Principal) -> HttpResponse:
    page = paginate(request, list_repositories(principal))
    return render(request, "administration/repositories.html", {"page": page})


@team_page(Access.ADMIN, alone=True)
def repository(request: TeamRequest, principal: Principal, name: str) -> HttpResponse:
    others = {found.name: found for found in list_repositories(principal)}
    if name not in others:
        name = next((found.name for found in others.values() if name in found.aliases), "")
        if not name:
            raise NotFound("The team has no such repository.")
        if request.method != "POST":
            return redirect("repository", request.team, name)
    shown, action = others.pop(name), request.POST.get("action")
    alias = AliasForm(request.POST if action in ("add", "remove") else None)
    rename = RenameForm(request.POST if action == "rename" else None)
    reset = ResetForm(request.POST if action == "reset" else None)
    fold = FoldForm(request.POST if action == "fold" else None)
    fold.fields["into"].widget.choices = [("", "Choose one"), *((other, other) for other in others)]
    if alias.is_valid():
        with refusals_as_form_errors(alias):
            if action == "add":
                add_alias(principal, name, alias.cleaned_data["alias"])
            else:
                remove_alias(principal, alias.cleaned_data["alias"])
            return redirect(request.path)
    if rename.is_valid():
        with refusals_as_form_errors(rename):
            renamed = rename_repository(principal, name, rename.cleaned_data["name"])
            messages.success(request, f"The repository is now {renamed}.")
            return redirect("repository", request.team, renamed)
    if reset.is_valid():
        with refusals_as_form_errors(reset):
            reset_team_view(principal, name, **reset.cleaned_data)
            messages.success(request, "Reset the team view. The next sync reports it afresh.")
            return redirect(request.path)
    if fold.is_valid():
        with refusals_as_form_errors(fold):
            moved = fold_repository(principal, name, fold.cleaned_data["into"])
            messages.success(
                request, f"Folded {name}, and moved {moved} {pluralize(moved, 'memory,memories')}."
            )
            return redirect("repositories", request.team)
    context = {
        "repository": shown,
        "alias": alias,
        "rename": rename,
        "reset": reset,
        "fold": fold if others else None,
    }
    return render(request, "administration/repository.html", context)
