"""A checkout's report that holds no news travels with a recall, which saves the client a request."""

from django.utils import timezone

from memories.anchors import checkouts, sources, team_view
from memories.anchors.models import Checkout
from memories.anchors.schemas import DeferredReport
from streams.refusals import Conflict
from streams.tenancy.principal import Access, Principal


def accept(principal: Principal, repository: str | None, report: DeferredReport) -> None:
    """Raises Conflict if the client has anything to judge, forget or report."""
    if not (
        repository
        and (_changes_nothing(principal, repository, report) or _apply(principal, repository, report))
    ):
        raise Conflict("This checkout must be reported first. Call report_checkout, and then try again.")


def _changes_nothing(principal: Principal, repository: str, report: DeferredReport) -> bool:
    """The usual case, told in one query and without a lock."""
    ids = checkouts.checkout_id(principal.key, repository, report.id), checkouts.team_view_id(repository)
    rows, head = checkouts.checkouts_by_id(list(ids)), principal.as_of
    own, view = rows.get(ids[0]), rows.get(ids[1]) or Checkout(repository=repository)
    source = report.source or report.repository
    return (
        own is not None
        and (own.state, own.commit, own.branch, own.source)
        == (report.after, report.commit, report.branch, source)
        and own.complete_at == head
        and timezone.now() - own.reported_at <= checkouts.HEARTBEAT
        and (view.branch, view.commit, view.disputed_by) == (report.view_branch, report.view_commit, "")
        and (not view.commit or view.complete_at == head)
        and not sources.takes_over(view, source)
    )


def _apply(principal: Principal, repository: str, report: DeferredReport) -> bool:
    """Takes it as any other report, and returns whether the reply would leave the client nothing to do."""
    reply = checkouts.report(principal, repository, report)
    if not reply.accepted or reply.wanted or reply.gone:
        return False
    if principal.access < Access.WRITE:
        return True
    view = team_view.state(principal, repository, report.source or report.repository)
    agreed = (view.branch, view.commit) == (report.view_branch, report.view_commit)
    return agreed and not (view.disputed_by or view.unreported or view.awaited)
