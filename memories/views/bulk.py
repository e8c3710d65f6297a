"""Acting on the memories that are ticked in any list.

A page includes `memories/parts/tick.html` in each row, and `memories/parts/bulk_bar.html` once, with a
`BulkForm` as `bulk`.
"""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from accounts.submissions.returning import form_page
from accounts.views.access import TeamRequest, error_message, refusals_as_messages, team_page, validated_data
from memories.actions import archiving, bulk, refiling
from memories.events import Scope
from memories.schemas import Slug, Tags, Version
from memories.views.forms import PlaceForm
from streams.operations.arguments import Arguments
from streams.refusals import Invalid
from streams.tenancy.principal import Access, Principal

_DONE = {
    "tag": "Tagged",
    "untag": "Removed the tags from",
    "refile": "Refiled",
    "archive": "Archived",
    "restore": "Restored",
}


class BulkForm(PlaceForm):
    use_required_attribute = False  # only Refile needs a place

    action = forms.ChoiceField(choices=list(_DONE.items()))


class _Tick(Arguments):
    slug: Slug
    version: Version


class _Destination(Arguments):
    scope: Scope
    repository: str | None = None
    plan: str | None = None


class _TagArguments(Arguments):
    tags: Tags = []


@require_POST
@team_page(Access.WRITE)
def act(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = BulkForm(principal, request.POST)
    form.fields["place"].required = request.POST.get("action") == "refile"
    with refusals_as_messages(request):
        name = validated_data(form)["action"]
        result = bulk.apply_to_each(principal, _versions_seen(request), _action(principal, name, form))
        if result.done:
            messages.success(request, f"{_DONE[name]} {result.done} memor{pluralize(result.done, 'y,ies')}.")
        slugs_by_reason: dict[str, list[str]] = {}
        for slug, refusal in result.refused.items():
            slugs_by_reason.setdefault(error_message(refusal), []).append(slug)
        for reason, slugs in slugs_by_reason.items():
            messages.warning(request, f"Left alone: {', '.join(slugs)}. {reason}")
    return redirect(form_page(request))


def _versions_seen(request: TeamRequest) -> dict[str, int]:
    parts = (value.rpartition("@") for value in request.POST.getlist("ticked"))
    ticks = (_Tick.parse({"slug": slug, "version": version}) for slug, _, version in parts)
    return {tick.slug: tick.version for tick in ticks}


def _action(principal: Principal, name: str, form: BulkForm) -> bulk.Action:
    if name == "archive":
        return lambda memory: archiving.archive(principal, memory.slug)
    if name == "restore":
        return lambda memory: archiving.restore(principal, memory.slug)
    if name == "refile":
        to = _Destination.parse(form.place_arguments())
        return lambda memory: refiling.refile(principal, memory.slug, to.scope, to.repository, to.plan)
    tags = _TagArguments.parse({"tags": form.data.get("tags") or None}).tags
    if not tags:
        raise Invalid("type the tags to add or remove.", field="tags")
    if name == "tag":
        return lambda memory: bulk.retag(principal, memory, add=tags)
    removed = [*tags, *(tag.removeprefix("#") for tag in tags)]  # lists show a tag with that sign
    return lambda memory: bulk.retag(principal, memory, remove=removed)
