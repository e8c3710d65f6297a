from accounts.queries import access_repository
from memories.presentation import cards
from memories.usage.counting import count
from plans import events, hand_off, presentation, queries, schemas
from plans.actions import claims, decisions, editing, gates, landings, reports
from plans.actions.stream import require_free_resource, require_in_use
from plans.related_memories import relevant_memories
from streams import log
from streams.log.feed import EventFilter, within_bytes
from streams.operations.registry import Parked, operation
from streams.refusals import NotFound
from streams.tenancy.principal import Access, Principal

_MAX_LISTED = 1000
_NODE = "/plans/{plan}/nodes/{node}"


@operation("POST", "/plans", Access.WRITE)
def save_plan(principal: Principal, arguments: schemas.SaveArguments) -> schemas.Saved:
    """Create or replace a plan: YAML with `plan` (a slug), `title` and `nodes`. A node has id, kind, title,
    repository, needs, resource (one claim at a time), and by kind: task; issue or pr (number); gate (run, or
    checks: REF and required_checks); decision (question, options, proceed_on); publish (registry:
    nuget|pypi|npm, package, version); landed (holds: ANCHOR). Only a person can weaken a gate or decision."""
    return editing.save(principal, arguments)


@operation("GET", "/plans", Access.READ)
def list_plans(principal: Principal, arguments: schemas.ListArguments) -> schemas.Plans:
    """List the team's plans and their progress."""
    plans = queries.visible_plans(principal)
    if not arguments.include_archived:
        plans = plans.filter(archived=False)
    listed = plans[arguments.offset : arguments.offset + _MAX_LISTED]
    page = within_bytes(map(presentation.plan_card, queries.boards_of(listed)))
    end = arguments.offset + len(page)
    return schemas.Plans(plans=page, next_offset=end if plans[end:].exists() else None)


@operation("GET", "/plans/{plan}", Access.READ)
def get_plan(principal: Principal, arguments: schemas.GetArguments) -> schemas.PlanDetail:
    """Read a plan's nodes, with each one's status, holder and evidence."""
    board = queries.access_board(principal, arguments.plan)
    return presentation.plan_detail(principal, board, arguments.node, with_yaml=arguments.include_yaml)


@operation("GET", "/ready-nodes", Access.READ)
def next_ready(principal: Principal, arguments: schemas.NextArguments) -> schemas.Ready:
    """Find plan nodes that are ready to claim."""
    return presentation.ready_work(principal, arguments.plan, arguments.repository)


@operation("POST", f"{_NODE}/claim", Access.WRITE, idempotent=False)
def claim_node(principal: Principal, arguments: schemas.ClaimArguments) -> schemas.Claimed:
    """Take a node before working on it. Returns your claim, memories, notes and earlier nodes' work."""
    board, claimed = claims.claim(principal, arguments)
    node = board.node(arguments.node)
    memories = relevant_memories(principal, board, node, arguments.checkout)
    count(principal, "claim", [memory.slug for memory in memories], node.spec.repository)
    earlier_work, omitted = hand_off.earlier_work(principal, board, node)
    return schemas.Claimed(
        claim=str(claimed.claim),
        expires_at=claimed.expires_at,
        node=presentation.node_card(board, node),
        instructions=node.spec.rules.instructions,
        notes=presentation.notes(principal, board, arguments.node),
        answers=presentation.answers(board, node),
        earlier_work=earlier_work,
        earlier_work_omitted=omitted,
        memories=cards(principal, memories, arguments.checkout),
    )


@operation("POST", f"{_NODE}/renew", Access.WRITE, tool=False)
def renew_claim(principal: Principal, arguments: schemas.HolderArguments) -> schemas.Lease:
    """Start a claim's lease again without a report."""
    return schemas.Lease(expires_at=claims.renew(principal, arguments))


@operation("POST", f"{_NODE}/release", Access.WRITE, idempotent=False)
def release_node(principal: Principal, arguments: schemas.ReleaseArguments) -> schemas.NodeStatus:
    """Give up your claim, with a note for the next holder."""
    return presentation.node_status(claims.release(principal, arguments), arguments.node)


@operation("POST", f"{_NODE}/report", Access.WRITE, idempotent=False)
def report_node(principal: Principal, arguments: schemas.ReportArguments) -> schemas.NodeStatus:
    """Report progress, which renews your claim. `done` is for a task only: Stoat observes the other kinds,
    and a gate passes through `stoat gate PLAN/NODE -- COMMAND`."""
    return presentation.node_status(reports.report(principal, arguments), arguments.node)


@operation("POST", f"{_NODE}/await", Access.READ)
def await_node(
    principal: Principal, arguments: schemas.AwaitArguments
) -> schemas.Awaited | Parked[schemas.Awaited]:
    """Wait for a node's needs, answers and resource. Call again if not `ready`."""
    after = log.head(principal.team_id)  # first, so that nothing can land unnoticed between the two reads
    board = queries.access_board(principal, arguments.plan)
    require_in_use(board.plan)
    if arguments.node not in board.nodes and queries.was_removed(board.plan, arguments.node):
        raise NotFound(f"'{arguments.node}' was removed from the plan. Stop work on it.", field="node")
    awaited = presentation.awaited(board, board.node(arguments.node))
    if awaited.ready:
        return awaited
    types = events.event_types(events.PlanEvent, events.ResourceFreed) - events.event_types(
        events.ClaimRenewed, events.NodeReported
    )
    return Parked(awaited, after, EventFilter(plan=arguments.plan, types=types), arguments.timeout)


@operation("POST", f"{_NODE}/ask", Access.WRITE)
def ask_person(principal: Principal, arguments: schemas.AskArguments) -> schemas.NodeStatus:
    """Ask what only a person should decide. Your claim holds until they answer; get it with await_node."""
    return presentation.node_status(*decisions.ask(principal, arguments))


@operation("POST", f"{_NODE}/check-gate", Access.WRITE, tool=False)
def check_gate(principal: Principal, arguments: schemas.GateRequest) -> schemas.GateCheck:
    """Refuses if a run of this command, in this repository, could not count for the gate."""
    board = queries.access_board(principal, arguments.plan)
    gates.check_request(principal, board.node(arguments.node), arguments)
    require_free_resource(board.node(arguments.node))
    builds_on = gates.earlier_commits(principal, board, arguments)
    return schemas.GateCheck(**dict(presentation.node_status(board, arguments.node)), builds_on=builds_on)


@operation("POST", f"{_NODE}/gate-runs", Access.WRITE, tool=False, idempotent=False)
def record_gate_run(principal: Principal, arguments: schemas.GateArguments) -> schemas.NodeStatus:
    """Record what `stoat gate` saw."""
    return presentation.node_status(gates.record_run(principal, arguments), arguments.node)


@operation("POST", "/checkouts/team-view/landed", Access.WRITE, tool=False)
def report_landed(principal: Principal, arguments: schemas.LandingReport) -> schemas.LandingReported:
    """Report whether the anchors that plans await hold at the team view's tip."""
    repository = access_repository(principal, arguments.repository)
    if not landings.record_report(principal, repository, arguments):
        return schemas.LandingReported(accepted=False)
    awaited = landings.awaited_anchors(repository, arguments.commit)
    return schemas.LandingReported(accepted=True, awaited=awaited)
