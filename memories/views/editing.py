"""Creating and editing a memory."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, refusals_as_form_errors, team_page
from memories.actions import record
from memories.fields import EDITABLE_FIELDS
from memories.queries import access_memory, access_memory_to_change, revised_since
from memories.schemas import RecordArguments, ReviseArguments
from memories.views.forms import RecordForm, ReviseForm, rebased
from memories.views.reading import as_text, changes
from stoat_common.text import visible
from streams.tenancy.principal import Access, Principal

_MAX_PREVIEWED = 32_000


@team_page(Access.WRITE)
def create(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = RecordForm(principal, request.POST or None)
    if form.is_valid():
        with refusals_as_form_errors(form):
            values = {name: form.cleaned_data[name] for name in EDITABLE_FIELDS}
            memory, _ = record.record(principal, RecordArguments.parse(values | form.place_arguments()))
            return redirect("memory", request.team, memory.slug)
    return render(request, "memories/edit.html", {"form": form})


@team_page(Access.WRITE)
def edit(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    memory = (access_memory_to_change if request.POST else access_memory)(principal, slug)
    if memory.redacted:
        return redirect("memory", request.team, slug)
    stored = {name: as_text(getattr(memory, name)) for name in EDITABLE_FIELDS}
    form = ReviseForm(request.POST or None, initial={**stored, "version": memory.version})
    overwrites = []
    if form.is_valid():
        differences = changes(stored, form.cleaned_data)
        if differences and revised_since(memory, form.cleaned_data["version"]):
            form, overwrites = rebased(form, memory.version), differences
        else:
            with refusals_as_form_errors(form):
                if differences:
                    changed = {change.field: change.new for change in differences}
                    arguments = {"slug": slug, "expected_version": memory.version, **changed}
                    record.revise(principal, ReviseArguments.parse(arguments))
                return redirect("memory", request.team, slug)
    return render(request, "memories/edit.html", {"memory": memory, "form": form, "overwrites": overwrites})


@require_POST
@team_page(Access.WRITE)
def preview(request: TeamRequest, principal: Principal) -> HttpResponse:
    body = visible(request.POST.get("body", ""))[:_MAX_PREVIEWED]
    return render(request, "memories/parts/preview.html", {"body": body})
