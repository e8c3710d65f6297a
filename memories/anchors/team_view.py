"""The team view: the tip of a repository's default branch, as the clients with write access report it."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from accounts.events import append_audit_event
from accounts.queries import access_repository, parse_repository
from memories.anchors import checkouts, findings, sources
from memories.anchors.events import TeamViewReset
from memories.anchors.models import TEAM, AnchorFinding, CachedTrust, Checkout
from memories.anchors.schemas import (
    MAX_FINDINGS,
    TeamViewDispute,
    TeamViewReport,
    TeamViewReported,
    TeamViewState,
)
from streams import log
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal

# With no report for this long from any clone that may move the view, the repository has probably moved.
_ABANDONED_AFTER = timedelta(days=3)


# Given a repository and the view's commit, it returns the anchors to be judged there.
AnchorSource = Callable[[str, str], list[str]]
_anchor_sources: list[AnchorSource] = []


def awaits_anchors(source: AnchorSource) -> AnchorSource:
    """Registers a source of anchors that belong to no memory, for clients to report on."""
    _anchor_sources.append(source)
    return source


def _awaited(view: Checkout) -> list[str]:
    if view.disputed_by:
        return []
    return [anchor for source in _anchor_sources for anchor in source(view.repository, view.commit)]


def branch_at(repository: str, commit: str) -> str | None:
    """The view's branch, if the view stands undisputed at that commit."""
    views = Checkout.objects.filter(id=checkouts.team_view_id(repository), commit=commit, disputed_by="")
    return views.values_list("branch", flat=True).first()


def state(principal: Principal, repository: str, source: str) -> TeamViewState:
    """The view as a clone of `source` needs to know it."""
    view = Checkout.objects.filter(id=checkouts.team_view_id(repository)).first()
    view = view or Checkout(repository=repository, reported_at=timezone.now())
    if sources.takes_over(view, source):
        return TeamViewState()
    known = TeamViewState(
        branch=view.branch,
        commit=view.commit,
        dropped_commit=view.dropped_commit,
        disputed_by=view.disputed_by,
        age_seconds=(timezone.now() - view.reported_at).total_seconds(),
        movable=sources.may_move(view, source),
    )
    head = log.head(principal.team_id)
    if view.commit and principal.access >= Access.WRITE:
        due = checkouts.unreported(principal, view)
        if view.complete_at == head:  # but for personal memories, which only their owners' clients can judge
            due = due.filter(memory__owner__gt=0)
        else:
            known.awaited = _awaited(view)
        known.unreported = list(due.values_list("id", flat=True)[:MAX_FINDINGS])
        if view.complete_at != head and not (known.unreported or known.awaited or principal.limited):
            Checkout.objects.filter(id=view.id, commit=view.commit).update(complete_at=head)
    return known


def report(principal: Principal, repository: str, sent: TeamViewReport) -> TeamViewReported:
    """The server has no git graph, so a report counts only if it names the tip that it replaces.

    Any clone that has the view's own commit may add findings for it, since a commit is the same in a fork.
    """
    view, source = checkouts.locked_checkout(TEAM, repository), sent.source or sent.repository
    if sources.takes_over(view, source):
        _clear(view)
    moves = view.commit != sent.commit
    if (
        view.commit not in (sent.replaces, sent.commit)
        or (view.branch not in ("", sent.branch) and not sent.verified)
        or ((moves or sent.verified or sent.settles) and not sources.may_move(view, source))
    ):
        return TeamViewReported(accepted=False)
    if moves and sent.forced:
        view.dropped_commit = view.commit
    if moves or sent.verified:
        view.branch, view.commit, view.reported_at = sent.branch, sent.commit, timezone.now()
        view.source = source
    if sent.settles and view.disputed_by:
        _set_dispute(view, "")
    view.reported_by, view.complete_at = principal.actor.model_dump(mode="json"), None
    view.save()
    findings.drop_obsolete(view, findings.reportable_anchors(Principal.server(view.team_id), repository))
    stored = findings.store(principal, view, sent.findings, replace_all=moves)
    return TeamViewReported(accepted=True, deferred=stored.deferred, awaited=_awaited(view))


def dispute(repository: str, sent: TeamViewDispute) -> bool:
    """Leaves every anchor unverified in the view, until a report settles where the branch is."""
    view = checkouts.locked_checkout(TEAM, repository)
    if view.commit != sent.disputes:
        return False
    if sources.may_move(view, sent.source or sent.repository):
        _set_dispute(view, sent.commit)
    elif _is_abandoned(view):
        _set_dispute(view, view.commit)  # a fork's commit may never arrive, so any later tip settles this
    else:
        return False
    return True


def _is_abandoned(view: Checkout) -> bool:
    recent = Checkout.objects.filter(
        repository=view.repository, reported_at__gt=timezone.now() - _ABANDONED_AFTER
    )
    return not any(
        sources.may_move(view, source) for source in recent.values_list("source", flat=True).distinct()
    )


def _set_dispute(view: Checkout, commit: str) -> None:
    view.disputed_by = commit
    view.save(update_fields=["disputed_by"])
    findings.check_again(CachedTrust.objects.filter(checkout=view))


def _clear(view: Checkout) -> None:
    view.branch = view.commit = view.dropped_commit = view.disputed_by = view.source = ""
    AnchorFinding.objects.filter(checkout=view).delete()
    findings.check_again(CachedTrust.objects.filter(checkout=view))


def reset_team_view(principal: Principal, repository: str, branch: str = "", remote: str = "") -> None:
    """Forgets the tip, so that any report counts next. With no `branch`, that report names the branch.

    Clones of `remote` may move the view from then on, as those of the repository's own name do.
    """
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        view = checkouts.locked_checkout(TEAM, access_repository(principal, repository))
        _clear(view)
        view.branch = branch.strip()
        view.chosen_source = parse_repository(remote, field="remote") if remote.strip() else ""
        view.save()
        append_audit_event(principal, TeamViewReset(repository=view.repository, branch=view.branch))
