from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views.access import TeamRequest, refusals_as_form_errors, team_page
from plans import queries
from plans.actions import decisions
from plans.progress import node_stream
from plans.schemas import AnswerArguments
from plans.views.editing import redirect_to_node
from streams.tenancy.principal import Access, Principal

_PAGE_SIZE = 25


class AnswerForm(forms.Form):
    """Rendered by hand, since an answer is a button, a choice or free text."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    answer = forms.CharField()
    proceeds = forms.NullBooleanField()
    reason = forms.CharField(required=False)


@team_page(Access.READ)
def inbox(request: TeamRequest, principal: Principal) -> HttpResponse:
    page = Paginator(queries.waiting_decisions(principal), _PAGE_SIZE).get_page(request.GET.get("page"))
    waiting = {node_stream(plan.id, node.spec.id): (plan, node) for plan, node in page}
    askers = queries.askers(waiting)
    rows = [(plan, node, askers.get(stream)) for stream, (plan, node) in waiting.items()]
    return render(request, "plans/inbox.html", {"page": page, "decisions": rows})


@team_page(Access.WRITE)
def answer(request: TeamRequest, principal: Principal, slug: str, key: str) -> HttpResponse:
    """It has a page of its own so that a refused answer keeps its text."""
    form = AnswerForm(request.POST or None)
    if form.is_valid():
        with refusals_as_form_errors(form):
            given = {**form.cleaned_data, "reason": form.cleaned_data["reason"] or None}
            decisions.answer(principal, AnswerArguments.parse({**given, "plan": slug, "node": key}))
            messages.success(request, "Answered, and recorded as a decision that agents can recall.")
            from_inbox = "inbox" in request.GET
            return redirect("inbox", request.team) if from_inbox else redirect_to_node(request, slug, key)
    board = queries.access_board(principal, slug)
    node = board.node(key)
    if not (form.is_bound or node.answerable):
        return redirect_to_node(request, slug, key)
    return render(request, "plans/answer.html", {"plan": board.plan, "decision": node, "form": form})
