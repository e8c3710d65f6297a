"""Giving anchors that came with only a commit the baseline that a client has taken there."""

from memories.actions.anchoring import anchoring_for
from memories.anchors.clientless.events import BaselineEvent, BaselineFailed, BaselineTaken, baseline_stream
from memories.anchors.clientless.schemas import BaselineAtCommit
from memories.anchors.findings import check_again
from memories.anchors.models import NO_BASELINE, Anchor, CachedTrust
from memories.baselines import Baseline
from memories.queries import access_memory_to_change
from streams import log
from streams.models import Event
from streams.refusals import Invalid
from streams.tenancy.principal import Principal


def settle_commit(principal: Principal, repository: str, sent: BaselineAtCommit) -> bool:
    """Returns False if another client came first, or the memory has since been anchored or confirmed."""
    memory = access_memory_to_change(principal, sent.slug)
    anchors = Anchor.objects.filter(memory=memory, baseline=NO_BASELINE, active=True).exclude(commit="")
    waiting = list(anchors.order_by("position"))
    if sent.anchor not in [anchor.id for anchor in waiting] or waiting[0].repository != repository:
        return False
    if not sent.commit.startswith(waiting[0].commit):
        raise Invalid(f"must be {waiting[0].commit}, which the author named.", field="commit")
    payload: BaselineEvent = (
        _taken(principal, waiting, sent.commit, sent.baseline) if sent.baseline else _failed(waiting, sent)
    )
    stream = baseline_stream(memory.id)
    log.append(
        principal, stream, payload, repository=payload.repository, plan=memory.plan, subjects=[memory.id]
    )
    check_again(CachedTrust.objects.filter(memory=memory))
    return True


def _taken(principal: Principal, waiting: list[Anchor], commit: str, baseline: Baseline) -> BaselineTaken:
    first = waiting[0]
    anchoring = anchoring_for(principal, [anchor.target for anchor in waiting], [baseline], None)
    if (anchoring.repository, baseline.commit) != (first.repository, commit):
        raise Invalid("must be of the memory's repository, at that commit.", field="baseline")
    return BaselineTaken(
        anchored_at=first.version, repository=first.repository, commit=commit, anchoring=anchoring
    )


def _failed(waiting: list[Anchor], sent: BaselineAtCommit) -> BaselineFailed:
    first = waiting[0]
    if not sent.problems or not sent.problems.keys() <= {anchor.position for anchor in waiting}:
        raise Invalid("must name some of the memory's anchors, unless there is a baseline.", field="problems")
    author = Event.objects.get(stream=first.memory_id, version=first.version).actor
    return BaselineFailed(
        anchored_at=first.version,
        repository=first.repository,
        commit=sent.commit,
        problems=sent.problems,
        author=author.get("token"),
    )
