"""Questions for people, and their answers."""

from itertools import count

from memories.models import Memory
from plans.actions.answer_memories import record_answer
from plans.actions.claims import require_claim
from plans.actions.stream import (
    advance_plan,
    append_to_node,
    board_to_change,
    require_person,
    require_unblocked,
)
from plans.board import Board, NodeState
from plans.events import ClaimRenewed, DecisionAnswered, QuestionAsked
from plans.leases import lease_end
from plans.queries import answer_memory
from plans.schemas import AnswerArguments, AskArguments
from plans.seen import require_node_as_seen
from stoat_common.text import one_line, shortened
from streams.refusals import Conflict, Invalid
from streams.tenancy.principal import Principal

MAX_QUESTIONS = 20  # from one node


def ask(principal: Principal, arguments: AskArguments) -> tuple[Board, str]:
    """Returns the id of the decision too. An open question that is asked again stays one question."""
    board = board_to_change(principal, arguments.plan)
    node = board.node(arguments.node)
    require_claim(principal, node, arguments.claim)
    if node.status == "done":
        raise Conflict(f"'{arguments.node}' is done, so nothing would wait for the answer.", field="node")
    for key in node.open_questions:
        asked = board.nodes[key].spec
        if (asked.question, list(asked.options)) == (arguments.question, arguments.options):
            return board, key
    if len(node.questions) >= MAX_QUESTIONS:
        raise Conflict(f"a node can ask at most {MAX_QUESTIONS} questions.", field="question")
    candidates = (f"{arguments.node}-q{number}" for number in count(1))
    key = next(candidate for candidate in candidates if candidate not in board.nodes)
    payload = QuestionAsked(
        node=key, asked_from=arguments.node, **arguments.model_dump(include={"question", "options", "why"})
    )
    append_to_node(principal, board, payload)
    return advance_plan(arguments.plan), key


def answer(principal: Principal, arguments: AnswerArguments) -> Memory:
    """Returns the `decision` memory that it records. An answer that stopped the plan can be given anew."""
    require_person(principal, "answer a decision")
    board = board_to_change(principal, arguments.plan)
    node = board.node(arguments.node)
    if memory := _same_answer(principal, node, arguments):
        return memory
    _require_answerable(node, arguments.seen)
    chosen = _matching_option(node, arguments.answer)
    proceeds = _proceeds(node, chosen, arguments.proceeds)
    memory = record_answer(principal, board, node, chosen, arguments.reason, proceeds=proceeds)
    payload = DecisionAnswered(
        node=arguments.node,
        state="done" if proceeds else "failed",
        reason=f"The answer is '{shortened(one_line(chosen), 200)}'"
        + ("." if proceeds else ", which stops it."),
        evidence={"answer": chosen, "reason": arguments.reason, "memory": str(memory.id)},
    )
    append_to_node(principal, board, payload)
    if node.asked_from and (claim := board.nodes[node.asked_from].claim):
        renewal = ClaimRenewed(node=node.asked_from, expires_at=lease_end(claim.minutes))
        append_to_node(Principal.server(principal.team_id), board, renewal)
    advance_plan(arguments.plan)
    return memory


def _same_answer(principal: Principal, node: NodeState, arguments: AnswerArguments) -> Memory | None:
    """The memory of the standing answer, if this is that one sent twice, as by a double click."""
    outcome = node.outcome
    if outcome is None or outcome.by != principal.actor:
        return None
    given = (outcome.evidence.get("answer"), outcome.evidence.get("reason"))
    is_same_choice = arguments.proceeds in (None, outcome.state == "done")
    if given == (arguments.answer, arguments.reason) and is_same_choice:
        return answer_memory(principal, outcome.evidence)
    return None


def _require_answerable(node: NodeState, seen: str) -> None:
    if not node.spec.rules.done_by_answer:
        raise Invalid(f"'{node.spec.id}' is a {node.spec.kind}, not a decision.", field="node")
    require_node_as_seen(node, seen)
    if node.outcome and node.status == "done":
        raise Conflict(f"{node.outcome.by} has already answered. {node.outcome.reason}", field="node")
    require_unblocked(node)


def _matching_option(node: NodeState, answer: str) -> str:
    options = {option.casefold(): option for option in node.spec.options}
    if options and answer.casefold() not in options:
        raise Invalid(f"must be one of: {', '.join(node.spec.options)}.", field="answer")
    return options.get(answer.casefold(), answer)


def _proceeds(node: NodeState, answer: str, choice: bool | None) -> bool:
    """Whether the plan goes on. The plan or the person says so; it is never guessed from the answer."""
    if node.asks_whether_to_proceed:
        if choice is None:
            raise Invalid("Choose Proceed or Stop beside your answer.")
        return choice
    # A question from the middle of work informs its asker, whatever the answer. Only a planned one can stop.
    proceeds = bool(node.asked_from) or answer in node.spec.proceeding_options()
    if choice not in (None, proceeds):
        raise Invalid(f"Here the answer '{shortened(answer, 60)}' {'proceeds' if proceeds else 'stops'}.")
    return proceeds
