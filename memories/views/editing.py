"""Creating, editing and superseding a memory."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, refusals_as_form_errors, team_page
from memories.actions import record, superseding
from memories.anchors.trust import trust_reports
from memories.fields import EDITABLE_FIELDS
from memories.history import fields_at, revisers_since
from memories.models import Memory
from memories.queries import access_memory, access_memory_to_change
from memories.schemas import RecordArguments, ReviseArguments
from memories.views.forms import RecordForm, ReviseForm, SupersedeForm, place_choice
from memories.views.merging import merge_form
from memories.views.reading import as_text, changes
from memories.views.returning import back_url, redirect_back
from memories.views.version_checks import checking_versions, versioned_page
from stoat_common.text import visible
from streams.tenancy.principal import Access, Principal

_MAX_PREVIEWED = 32_000


@team_page(Access.WRITE)
def create(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = RecordForm(principal, request.POST or None, initial={"title": request.GET.get("title")})
    if form.is_valid():
        with refusals_as_form_errors(form):
            values = {name: form.cleaned_data[name] for name in EDITABLE_FIELDS}
            memory, _ = record.record(principal, RecordArguments.parse(values | form.place_arguments()))
            return redirect("memory", request.team, memory.slug)
    context = {"verb": "New", "form": form, "back": reverse("memories", args=[request.team])}
    return render(request, "memories/edit.html", context)


@team_page(Access.WRITE)
def edit(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = (access_memory_to_change if request.POST else access_memory)(principal, slug)
    if memory.redacted:
        return redirect("memory", request.team, slug)
    stored, back = _as_typed(memory), back_url(request, slug)
    form = ReviseForm(request.POST or None, initial={**stored, "version": memory.version})
    conflict = None
    if form.is_valid() and (revisers := revisers_since(memory, form.cleaned_data["version"])):
        seen = fields_at(memory, form.cleaned_data["version"])
        base = {name: as_text(seen.get(name, "")) for name in EDITABLE_FIELDS}
        merged, conflict = merge_form(request, base, form.cleaned_data, form.initial, revisers)
        form = ReviseForm(merged)
    if form.is_valid() and not conflict:
        with refusals_as_form_errors(form):
            if changed := {change.field: change.new for change in changes(stored, form.cleaned_data)}:
                arguments = {"slug": slug, "expected_version": memory.version, **changed}
                record.revise(principal, ReviseArguments.parse(arguments))
            return redirect(back)
    context = {"verb": "Edit", "memory": memory, "form": form, "conflict": conflict, "back": back}
    return render(request, "memories/edit.html", context)


@versioned_page
def supersede(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = access_memory(principal, slug)
    version = request.GET.get("version", memory.version)
    initial = {**_as_typed(memory), **_inherited(principal, memory), "version": version}
    form = SupersedeForm(principal, request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_as_form_errors(form):
            arguments = RecordArguments.parse(form.record_arguments())
            with checking_versions(request, slug):
                successor = superseding.supersede(principal, slug, arguments)
            return redirect_back(request, successor.slug, f"Superseded “{memory.title}”.")
    context = {"verb": "Supersede", "memory": memory, "form": form, "back": back_url(request, slug)}
    return render(request, "memories/edit.html", context)


def _as_typed(memory: Memory) -> dict[str, str]:
    return {name: as_text(getattr(memory, name)) for name in EDITABLE_FIELDS}


def _inherited(principal: Principal, memory: Memory) -> dict[str, str | None]:
    """A successor starts in the same place, with the anchors that the default branch still has."""
    [report] = trust_reports(principal, [memory], None)
    anchors = [anchor.moved_to or anchor.target for anchor in report.anchors if anchor.state != "missing"]
    judged = report.judged.model_dump(include={"repository", "commit"}) if report.judged else {}
    return {"place": place_choice(memory), "anchors": "\n".join(anchors), **judged}


@require_POST
@team_page(Access.WRITE)
def preview(request: TeamRequest, principal: Principal) -> HttpResponse:
    body = visible(request.POST.get("body", ""))[:_MAX_PREVIEWED]
    return render(request, "memories/parts/preview.html", {"body": body})
