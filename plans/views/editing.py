import re
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, refusals_as_form_errors, refusals_as_messages, team_page
from memories.views.forms import SourceField
from memories.views.merging import merge_form
from plans import queries
from plans.actions import claims, editing, reopening
from plans.actions.stream import lock_plan
from plans.format.document import refusal_at
from plans.format.parser import Definition, parse_plan
from plans.kinds import KINDS
from plans.models import Plan
from plans.schemas import SaveArguments
from plans.versions import editors_since, source_at
from streams.refusals import Conflict
from streams.tenancy.principal import Access, Principal

_EXAMPLE = """\
plan: my-plan
title: What this plan achieves
nodes:
  - {id: build, kind: task, title: Make the change}
  - {id: tests, kind: gate, run: make test, needs: [build]}
  - {id: go, kind: decision, question: "Ship it?", options: [yes, no], proceed_on: [yes], needs: [tests]}
"""


class PlanForm(forms.Form):
    yaml = SourceField(label="Plan, in YAML", rows=24, wrap="off")
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)

    def error_line(self) -> str:
        """A refusal of a plan's text starts with its line."""
        named = re.match(r"Line (\d+)", " ".join(map(str, self.errors.get("yaml", []))))
        return named[1] if named else ""


@team_page(Access.WRITE)
def edit(request: TeamRequest, principal: Principal, slug: str | None = None) -> HttpResponse:
    """Without a slug, it creates a plan."""
    if slug and request.POST:
        lock_plan(slug)
    plan = queries.access_plan(principal, slug) if slug else None
    version = plan.version if plan else 0
    form = PlanForm(
        request.POST or None, initial={"yaml": plan.source if plan else _EXAMPLE, "version": version}
    )
    conflict = None
    if plan and form.is_valid() and form.cleaned_data["version"] != version:
        seen = form.cleaned_data["version"]
        base, editors = {"yaml": source_at(plan, seen)}, editors_since(plan, seen)
        merged, conflict = merge_form(request, base, form.cleaned_data, form.initial, editors)
        form = PlanForm(merged)
    losses: dict[str, Any] = {}
    if form.is_valid() and not conflict:
        text, discard = form.cleaned_data["yaml"], request.POST.get("discard")
        with refusals_as_form_errors(form):
            _check_name(principal, plan, parse_plan(text))
            arguments = SaveArguments.parse({"yaml": text, "expected_version": version, "discard": discard})
            try:
                return redirect("plan", request.team, editing.save(principal, arguments).plan)
            except editing.WouldLoseProgress as refusal:
                losses = refusal.facts
                raise Conflict("Nothing was saved, because this edit would lose progress.") from None
    context = {"plan": plan, "form": form, "conflict": conflict, "kinds": KINDS, **losses}
    return render(request, "plans/edit.html", context)


def _check_name(principal: Principal, plan: Plan | None, written: Definition) -> None:
    named, line = written.slug, written.name_line
    if plan and named != plan.slug:
        raise refusal_at(line, f"a plan keeps its name. Leave it as `plan: {plan.slug}`.")
    if not plan and queries.visible_plans(principal).filter(slug=named).exists():
        raise refusal_at(line, f"there is a plan '{named}' already. Choose another name.")


@require_POST
@team_page(Access.WRITE)
def set_archived(request: TeamRequest, principal: Principal, slug: str, archived: bool) -> HttpResponse:
    with refusals_as_messages(request):
        editing.set_archived(principal, slug, request.POST.get("seen", ""), archived=archived)
    return redirect("plan", request.team, slug)


@require_POST
@team_page(Access.WRITE)
def end_claim(request: TeamRequest, principal: Principal, slug: str, key: str) -> HttpResponse:
    with refusals_as_messages(request):
        claims.end_claim(principal, slug, key, request.POST.get("seen", ""))
    return redirect_to_node(request, slug, key)


@require_POST
@team_page(Access.WRITE)
def reopen(request: TeamRequest, principal: Principal, slug: str, key: str) -> HttpResponse:
    with refusals_as_messages(request):
        reopening.reopen(principal, slug, key, request.POST.get("seen", ""))
    return redirect_to_node(request, slug, key)


def redirect_to_node(request: TeamRequest, slug: str, key: str) -> HttpResponse:
    return redirect(f"{reverse('plan', args=[request.team, slug])}?{urlencode({'node': key})}")
