from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from memories.presentation import cards
from plans import presentation, queries
from plans.board import Board, load_boards
from plans.related_memories import relevant_memories
from plans.seen import node_digest, plan_digest
from plans.views.evidence import evidence_rows, number_of
from plans.views.graph_layout import draw
from streams.tenancy.principal import Access, Principal

_PAGE_SIZE = 25
_TAB_FILTERS = {
    "active": {"done": False, "archived": False},
    "done": {"done": True, "archived": False},
    "archived": {"archived": True},
}


@team_page(Access.READ)
def plans(request: TeamRequest, principal: Principal) -> HttpResponse:
    by_tab = {
        name: queries.visible_plans(principal).filter(**filters) for name, filters in _TAB_FILTERS.items()
    }
    asked = request.GET.get("show", "")
    tab = asked if asked in by_tab else "active"
    page = Paginator(by_tab[tab], _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "tabs": [(name, found.count()) for name, found in by_tab.items()],
        "tab": tab,
        "page": page,
        "plans": [(presentation.plan_card(board), len(board.nodes)) for board in load_boards(list(page))],
    }
    return render(request, "plans/plans.html", context)


@team_page(Access.READ)
def plan(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    board = queries.access_board(principal, slug)
    detail = presentation.plan_detail(principal, board)
    context: dict[str, Any] = {"plan": detail, "plan_seen": plan_digest(board), "drawing": draw(detail.nodes)}
    if board.nodes:
        asked = request.GET.get("node", "")
        key = asked if asked in board.nodes else _most_pressing(board)
        context |= _node_context(principal, board, key)
    return render(request, "plans/plan.html", context)


def _most_pressing(board: Board) -> str:
    order = ["waiting", "failed", "claimed", "ready", "unknown", "blocked", "done"]
    return min(board.nodes, key=lambda key: order.index(board.nodes[key].status))


def _node_context(principal: Principal, board: Board, key: str) -> dict[str, Any]:
    node, guards = board.node(key), board.passed_guards_after(key)
    return {
        "node": presentation.node_card(board, node),
        "details": node.spec.rules.details(node.spec),
        "evidence": evidence_rows(node),
        "number": number_of(node),
        "history": presentation.history(principal, board, key)[::-1],
        "memories": cards(principal, relevant_memories(principal, board, node)),
        "answer_memory": node.outcome and queries.answer_memory(principal, node.outcome.evidence),
        "answerable": node.answerable,
        "state": node,
        "reopen_seen": node_digest(node, also=guards),
        "reopened_with_it": [guard.spec.id for guard in guards],
    }
