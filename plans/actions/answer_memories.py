"""The memory that a decision's answer becomes, and what it says once that answer no longer stands."""

from collections.abc import Iterable

from django.utils import timezone

from memories.actions import links, record
from memories.actions.stream import append_to
from memories.events import MemoryRevised
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.schemas import RecordArguments
from plans.board import Board, NodeState
from plans.events import DecisionAnswered, event_types
from plans.queries import answer_memory, node_history
from stoat_common.secrets import scrubbed
from stoat_common.text import one_line, shortened
from streams.tenancy.principal import Principal


def record_answer(
    principal: Principal, board: Board, node: NodeState, answer: str, reason: str | None, *, proceeds: bool
) -> Memory:
    question = node.spec.question
    paragraphs = [
        question,
        f"Answer: {answer}",
        reason,
        None if node.asked_from else f"The plan {'proceeds' if proceeds else 'stops here'}.",
        f"Decided at `{board.plan.slug}/{node.spec.id}`, {_now()}.",
    ]
    memory, _ = record.record(
        principal,
        RecordArguments(
            # A mark that let the question through may be cut off, or be a comment in the plan.
            title=scrubbed(f"{shortened(one_line(question), 135)} → {shortened(one_line(answer), 60)}"),
            body=scrubbed("\n\n".join(filter(None, paragraphs))),
            kind="decision",
            scope="plan",
            plan=board.plan.slug,
        ),
    )
    # From the history, because an edit or a reopening forgets a node's answer, but not its memory.
    for event in node_history(principal, board, node.spec.id, event_types(DecisionAnswered), limit=1):
        earlier = answer_memory(principal, event.data["evidence"])
        if earlier and earlier != memory and scrubbed(question) in earlier.body:
            links.link(principal, memory.slug, "supersedes", earlier.slug)
    return memory


def withdraw_answers(principal: Principal, nodes: Iterable[NodeState], cause: str) -> None:
    """Rewords the memories of these nodes' answers. `cause` is what `principal` did: "reopened it"."""
    # As the server, since the memory may have been refiled beyond the caller's reach.
    server = Principal.server(principal.team_id)
    for node in nodes:
        memory = answer_memory(server, node.outcome.evidence) if node.outcome else None
        if memory is None or memory.redacted:
            continue
        memory = access_memory_to_change(server, memory.slug)
        notice = f"This answer no longer stands: {principal.actor} {cause}, {_now()}. It was:"
        revision = MemoryRevised(
            title=scrubbed(f"No longer decided: {shortened(one_line(node.spec.question), 180)}"),
            body=f"{notice}\n\n{memory.body}",
            reworded=True,
        )
        append_to(server, memory, revision)


def _now() -> str:
    return f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC"
