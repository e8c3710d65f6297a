"""Giving a memory anchors, confirming it, and taking a confirmation back."""

from collections.abc import Sequence

from accounts.actions.repositories import register_repository
from memories.actions import proposing
from memories.actions.stream import append_to
from memories.anchors.checkouts import team_view_id
from memories.anchors.findings import request_check
from memories.anchors.models import NO_BASELINE, Anchor, AnchorFinding, CachedTrust
from memories.anchors.past_texts import current_wording
from memories.anchors.trust import trust_reports
from memories.baselines import Anchoring, Baseline, StoredBaseline, StoredCode, respelt_target
from memories.events import MemoryConfirmationWithdrawn, MemoryConfirmed, MemoryEvent, MemoryRevised
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.schemas import ConfirmArguments
from memories.usage.queries import open_reports
from streams.models import Event
from streams.refusals import Conflict, Forbidden, Invalid, NotFound
from streams.tenancy.principal import Principal


def anchoring_for(
    principal: Principal, targets: list[str], baselines: Sequence[StoredBaseline], repository: str | None
) -> Anchoring:
    """The anchoring of a new memory. `repository` is used if there is no baseline to name one."""
    if baselines and (
        baselines[-1].targets != targets or any(len(one.anchors) != len(targets) for one in baselines)
    ):
        raise Invalid(
            "must each cover all the anchors, and the last must name them alike.", field="baselines"
        )
    if not baselines:
        try:
            targets = list(dict.fromkeys(map(respelt_target, targets)))
        except ValueError as problem:
            raise Invalid(str(problem), field="anchors") from None
    spellings = {baseline.repository for baseline in baselines} or {repository or ""}
    names = {
        register_repository(principal, spelling) if spelling and targets else "" for spelling in spellings
    }
    if len(names) > 1:
        raise Invalid("must all be of one repository.", field="baselines")
    [name] = names
    named = [baseline.model_copy(update={"repository": name}) for baseline in baselines]
    return Anchoring(repository=name, targets=targets, baselines=named, wording=1)


def reanchoring_for(
    principal: Principal,
    memory: Memory,
    targets: list[str],
    baselines: Sequence[StoredBaseline],
    *,
    reworded: bool,
) -> Anchoring:
    """The anchoring for an existing memory's next event."""
    latest = _latest_anchors(memory)
    known = latest[0].repository if latest and principal.covers(latest[0].repository) else ""
    anchoring = anchoring_for(principal, targets, baselines, known or memory.repository)
    current = current_wording(memory.id)
    wording = memory.version + 1 if reworded else current
    previous = _wording_on_default_branch(latest) if latest else current
    return anchoring.model_copy(
        update={"wording": wording, "previous_wording": previous if previous != wording else None}
    )


def at_commit(anchoring: Anchoring, commit: str) -> Anchoring:
    """Has a client take the baseline at the author's commit, unless the author brought one."""
    if not commit or anchoring.baselines or not anchoring.targets:
        return anchoring
    if not anchoring.repository:
        raise Invalid("needs the memory's `repository`, whose clients will look for it.", field="commit")
    return anchoring.model_copy(update={"commit": commit})


def append_anchoring(principal: Principal, memory: Memory, payload: MemoryEvent) -> Memory:
    """Appends an event that changes the memory's baselines, and invalidates its cached trust."""
    memory = append_to(principal, memory, payload)
    cached = CachedTrust.objects.filter(memory=memory)
    repositories = Anchor.objects.filter(memory=memory, active=True).values("repository")
    cached.exclude(checkout__repository__in=repositories).delete()
    if cached.update(pending=True, trust="unverified"):
        request_check()
    return memory


def append_without_anchors(principal: Principal, memory: Memory, revision: MemoryRevised) -> Memory:
    """New words for a stale memory are about the new code, so the old code must not verify them."""
    is_undecided = revision.reworded and revision.outdates_baselines is None
    if is_undecided and trust_reports(principal, [memory], None)[0].trust == "stale":
        revision = revision.model_copy(update={"outdates_baselines": True})
    return append_to(principal, memory, revision)


def confirm(principal: Principal, arguments: ConfirmArguments) -> Memory:
    memory = access_memory_to_change(principal, arguments.slug)
    if memory.archived:
        raise Conflict(f"'{memory.slug}' is archived. Restore it first.", field="slug")
    if arguments.withdraw:
        return _withdraw(principal, memory, arguments.withdraw, arguments.reason)
    baseline = arguments.baseline
    if baseline and proposing.holding_at(principal, memory, baseline.repository, baseline.checkout).revision:
        return _confirm_pending_revision(principal, memory, arguments, baseline)
    anchoring = _confirmed_anchoring(principal, memory, arguments) if memory.anchored else None
    payload = MemoryConfirmed(reason=arguments.reason, anchoring=anchoring)
    return (
        memory
        if _repeats_last_event(principal, memory, payload) and not _is_reported(memory)
        else append_anchoring(principal, memory, payload)
    )


def _confirm_pending_revision(
    principal: Principal, memory: Memory, arguments: ConfirmArguments, baseline: Baseline
) -> Memory:
    """The caller read the branch's words. As the memory's own baseline, this would verify the old ones."""
    _require_unchanged(memory, arguments)
    code = arguments.unmerged or StoredCode(**baseline.model_dump(exclude={"anchors"}), markers=[])
    anchoring = anchoring_for(principal, baseline.targets, [baseline], None)
    return proposing.propose(
        principal, memory, code, "revise", anchoring=anchoring, reason=arguments.reason, confirms=True
    )


def _require_unchanged(memory: Memory, arguments: ConfirmArguments) -> None:
    if arguments.expected_version not in (None, memory.version):
        raise Conflict(f"'{memory.slug}' changed a moment ago. Read it again, then confirm it.", field="slug")


def _confirmed_anchoring(principal: Principal, memory: Memory, arguments: ConfirmArguments) -> Anchoring:
    latest = _latest_anchors(memory)
    repository = latest[0].repository
    if repository and not principal.covers(repository):
        raise Forbidden(f"'{memory.slug}' is anchored in a repository that this token does not cover.")
    needs_checkout = Invalid(
        f"'{memory.slug}' is anchored to code, so only a client with the files can confirm it. Run "
        f"`stoat confirm {memory.slug}`, or use `stoat mcp`, in a checkout of {repository or 'its code'}.",
        field="slug",
    )
    baseline = arguments.baseline
    if baseline is None:
        raise needs_checkout
    _require_unchanged(memory, arguments)
    anchoring = reanchoring_for(principal, memory, baseline.targets, [baseline], reworded=False)
    if repository not in ("", anchoring.repository):
        raise needs_checkout
    if len(baseline.anchors) != len(latest):
        raise Invalid(f"must cover all {len(latest)} of the memory's anchors.", field="baseline")
    return anchoring


def _is_reported(memory: Memory) -> bool:
    """A report leaves the version as it is, so the same confirmation may be needed again."""
    return open_reports().filter(memory=memory, change=None).exists()


def _repeats_last_event(principal: Principal, memory: Memory, payload: MemoryConfirmed) -> bool:
    """Whether this is the memory's last event, sent again."""
    fields = payload.model_dump(mode="json")
    return Event.objects.filter(
        stream=memory.id,
        version=memory.version,
        type=MemoryConfirmed.stored_type,
        actor=principal.actor.model_dump(mode="json"),
        text={name: fields[name] for name in payload.erasable},
    ).exists()


def _withdraw(principal: Principal, memory: Memory, version: int, reason: str | None) -> Memory:
    if withdrawn := proposing.withdraw_confirmation(principal, memory, version, reason):
        return withdrawn
    events = Event.objects.filter(stream=memory.id)
    confirmations = list(events.filter(type=MemoryConfirmed.stored_type).values_list("version", flat=True))
    if version not in confirmations:
        known = ", ".join(map(str, sorted(confirmations)[-10:])) or "none"
        raise NotFound(
            f"must be the version of a confirmation. This memory's are: {known}.", field="withdraw"
        )
    if events.filter(type=MemoryConfirmationWithdrawn.stored_type, data__confirmation=version).exists():
        return memory
    return append_anchoring(
        principal, memory, MemoryConfirmationWithdrawn(confirmation=version, reason=reason)
    )


def _latest_anchors(memory: Memory) -> list[Anchor]:
    anchors = list(Anchor.objects.filter(memory=memory, active=True).order_by("-baseline", "position"))
    return [anchor for anchor in anchors if anchor.baseline == anchors[0].baseline]


def _wording_on_default_branch(latest: list[Anchor]) -> int:
    """The version of the last wording whose code was merged, however many revisions a branch has made."""
    first = latest[0]
    landed = AnchorFinding.objects.filter(
        checkout_id=team_view_id(first.repository),
        anchor_id__in=[anchor.id for anchor in latest],
        landed=True,
    )
    unmerged = first.baseline != NO_BASELINE and landed.count() < len(latest)
    return first.previous_wording if first.previous_wording and unmerged else first.wording
