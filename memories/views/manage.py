"""Refiling, archiving, linking and vouching, from a memory's page or from Review."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, refusals_as_form_errors, validated_data
from memories.actions import archiving, links, refiling, reverting, vouching
from memories.queries import access_memory
from memories.schemas import LinkArguments, ReasonArguments, RefileArguments, RestoreArguments
from memories.search.ranking import search
from memories.views.forms import LinkForm, PlaceForm, ReasonForm, VouchForm, place_choice
from memories.views.returning import redirect_back
from memories.views.version_checks import checking_versions, versioned_page
from streams.tenancy.principal import Principal

_CANDIDATES = 8


def _form_page(request: TeamRequest, slug: str, form: forms.Form, verb: str, effect: str) -> HttpResponse:
    context = {"memory": access_memory(request.principal, slug), "form": form, "verb": verb, "effect": effect}
    return render(request, "memories/action.html", context)


@versioned_page
def refile(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = access_memory(principal, slug)
    form = PlaceForm(principal, request.POST or None, initial={"place": place_choice(memory)})
    if form.is_valid():
        with refusals_as_form_errors(form):
            given = RefileArguments.parse({"slug": slug, **form.place_arguments()})
            with checking_versions(request, slug):
                memory = refiling.refile(principal, slug, given.scope, given.repository, given.plan)
            return redirect_back(request, memory.slug, "Refiled.")
    return _form_page(
        request, slug, form, "Refile", "Where a memory is filed decides which agents recall it."
    )


@versioned_page
def archive(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    form = ReasonForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_as_form_errors(form):
            given = ReasonArguments.parse({"slug": slug, "reason": form.cleaned_data["reason"] or None})
            with checking_versions(request, slug):
                memory = archiving.archive(principal, slug, given.reason)
            return redirect_back(request, slug, f"Archived “{memory.title}”.")
    effect = "Agents stop recalling it. Its history stays, and it can be restored."
    return _form_page(request, slug, form, "Archive", effect)


@require_POST
@versioned_page
def restore(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    given = RestoreArguments.parse({"slug": slug, "version": request.POST.get("restored_version")})
    with checking_versions(request, slug):
        reverting.restore(principal, given)
    return redirect_back(
        request, slug, f"Restored version {given.version}." if given.version else "Restored."
    )


@versioned_page
def link(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = access_memory(principal, slug)
    form = LinkForm(request.POST or None)
    if form.is_valid():
        with refusals_as_form_errors(form):
            given = LinkArguments.parse({"slug": slug, **form.cleaned_data})
            with checking_versions(request, slug, given.target):
                _, waits = links.link_once_merged(principal, slug, given.relation, given.target)
            when = ", once its code is merged" if waits else ""
            return redirect_back(
                request, slug, f"“{memory.title}” is linked: {given.relation} {given.target}{when}."
            )
    text = request.GET.get("q") or memory.title
    found = search(principal, text, limit=_CANDIDATES + 1, min_relevance=0, with_superseded=True).memories()
    candidates = [other for _, other in found if other != memory][:_CANDIDATES]
    return render(request, "memories/link.html", {"memory": memory, "form": form, "candidates": candidates})


@require_POST
@versioned_page
def unlink(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    """`slug` is the page to return to, which may be either end."""
    posted = {name: request.POST.get(name) for name in LinkArguments.model_fields}
    given = LinkArguments.parse(posted)
    with checking_versions(request, slug, given.slug, given.target):
        links.unlink(principal, given.slug, given.relation, given.target)
    return redirect_back(request, slug, "Unlinked.")


@require_POST
@versioned_page
def vouch(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    with checking_versions(request, slug):
        read = validated_data(VouchForm(request.POST))
        vouching.vouch(principal, slug, read["version"], read["latest"])
    return redirect_back(request, slug, "Agents now see that you vouch for this wording.")


@require_POST
@versioned_page
def withdraw_vouch(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    with checking_versions(request, slug):
        vouching.withdraw(principal, slug)
    return redirect_back(request, slug, "You no longer vouch for it.")
