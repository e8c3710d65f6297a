"""Importing history steps through the ordinary actions, with their authors and times marked as imported."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from memories import slugs
from memories.actions import archiving, links, record, refiling
from memories.actions.anchoring import confirm
from memories.actions.stream import append_to
from memories.events import MemoryConfirmed, MemoryUnvouched, MemoryVouched
from memories.fields import EDITABLE_FIELDS, WORDING, changes_wording, parts_of
from memories.models import Memory
from memories.queries import access_memory, access_memory_to_change, visible_memories
from memories.schemas import (
    ConfirmArguments,
    LinkArguments,
    ReasonArguments,
    RecordArguments,
    RefileArguments,
    ReviseArguments,
)
from memories.transfer.matching import (
    find_imported_copy,
    latest_steps,
    link_part,
    matching_versions,
    parts_changed_locally,
)
from memories.transfer.schemas import (
    ImportArguments,
    ImportedStep,
    ProposalArguments,
    RevisionArguments,
    StepOutcome,
)
from memories.transfer.withdrawing import changed_by_the_team, is_withdrawn
from streams.models import Event
from streams.operations.arguments import Arguments
from streams.refusals import Conflict, Invalid, Refusal
from streams.tenancy import lock, writing
from streams.tenancy.principal import Imported, Principal

_Action = Callable[[Principal, Memory, dict[str, Any]], Memory]


class _RollBackDryRun(Exception):
    pass


def import_steps(principal: Principal, arguments: ImportArguments) -> list[StepOutcome]:
    lock("import")  # two at once would take the same slugs' locks in different orders
    with suppress(_RollBackDryRun), writing(principal.team_id):
        outcomes = [_import_step(principal, raw) for raw in arguments.steps]
        if arguments.dry_run:
            raise _RollBackDryRun
    return outcomes


def _import_step(principal: Principal, raw: dict[str, Any]) -> StepOutcome:
    try:
        with writing(principal.team_id):
            step = ImportedStep.parse(raw)
            importer = _import_first_step if step.type == "MemoryRecorded" else _import_later_step
            return importer(_importing_principal(principal, step), step)
    except Refusal as refusal:
        return StepOutcome(outcome="skipped", reason=str(refusal))


def _importing_principal(principal: Principal, step: ImportedStep) -> Principal:
    origin: dict[str, Any] = {"source": step.source, "document": step.document} if step.source else {}
    changes: dict[str, Any] = {"imported": Imported(**dict(step.author), at=step.at, **origin)}
    if step.arguments.get("scope") == "session":
        changes["session"] = "import"  # the session that it belonged to cannot be resumed here
    return replace(principal, actor=principal.actor.model_copy(update=changes))


def _import_first_step(principal: Principal, step: ImportedStep) -> StepOutcome:
    arguments = RecordArguments.parse({**step.arguments, "idempotency_key": step.key})
    known = _imported_before(principal, step, arguments)
    if known and known.redacted:
        raise Conflict("this memory was redacted in Stoat, and is not brought back.")
    if step.page:
        _make_way_for_sections(principal, step.page, is_new=not known)
    if known and is_withdrawn(known):
        restored = archiving.restore(principal, known.slug, "It was imported again.")
        return _import_again(principal, step, restored, arguments).model_copy(update={"outcome": "added"})
    if known:
        return _import_again(principal, step, known, arguments)
    copy = find_imported_copy(principal, arguments) if step.follows_source else None
    if copy and not is_withdrawn(copy):
        return StepOutcome(outcome="present", slug=copy.slug)
    try:
        memory, created = record.record(principal, arguments)
    except Conflict as conflict:
        if conflict.field != "slug" or not arguments.slug:
            raise
        numbered = slugs.numbered(arguments.slug, principal.owner_id)
        memory, created = record.record(principal, arguments.model_copy(update={"slug": numbered}))
    return StepOutcome(outcome="added" if created else "present", slug=memory.slug)


def _import_again(
    principal: Principal, step: ImportedStep, memory: Memory, arguments: RecordArguments
) -> StepOutcome:
    if step.follows_source:
        return _update_from_source(principal, memory, arguments)
    return StepOutcome(outcome="present", slug=memory.slug, latest=latest_steps(memory))


def _make_way_for_sections(principal: Principal, page_key: str, *, is_new: bool) -> None:
    """The page may have been imported whole, when it was shorter or by an earlier version of Stoat."""
    whole = _with_keys(principal, [page_key])
    memory = whole.first()
    if memory and not changed_by_the_team(whole).exists():
        archiving.archive(principal, memory.slug, "Its page was imported again, in sections.")
    elif memory and is_new:
        raise Conflict(f"its page was imported whole, as '{memory.slug}', and has been changed in Stoat.")


def _with_keys(principal: Principal, keys: list[str]) -> QuerySet[Memory]:
    stored = [record.retry_key(principal, key) for key in keys]
    return visible_memories(principal).exclude(retry_key="").filter(retry_key__in=stored)


def _imported_before(principal: Principal, step: ImportedStep, arguments: RecordArguments) -> Memory | None:
    """The memory that this step made in an earlier import, or that it was exported from."""
    memories = visible_memories(principal)
    by_key = _with_keys(principal, [step.key]).first()
    if step.other_keys and not by_key:
        by_key = _with_keys(principal, step.other_keys).first()
    if by_key or not (arguments.slug and step.at):
        return by_key
    same_slug = memories.filter(slug=arguments.slug).first()
    if same_slug and matching_versions(same_slug, step.type, step.at).exists():
        return same_slug
    # Redaction took its slug, but not the microsecond at which it was recorded here. The range has an index.
    tombstones = memories.filter(slug__range=("redacted-", "redacted."), redacted=True)
    return tombstones.filter(created_at=step.at).exclude(author__has_key="imported").first()


def _update_from_source(principal: Principal, memory: Memory, arguments: RecordArguments) -> StepOutcome:
    """Takes what was edited in the file, but for the parts that the team has changed here."""
    edited = {name for name in EDITABLE_FIELDS if getattr(arguments, name) != getattr(memory, name)}
    kept = parts_changed_locally(memory) if edited else set()
    reworded = changes_wording(edited)
    if reworded and WORDING in kept:
        raise Conflict(f"'{memory.slug}' has been reworded in Stoat, and keeps that wording.")
    given = {name: getattr(arguments, name) for name in edited if EDITABLE_FIELDS[name].part not in kept}
    gains_anchors = arguments.baselines and not memory.anchored and not parts_changed_locally(memory)
    if gains_anchors or (reworded and "anchors" not in kept):
        given |= {"anchors": arguments.anchors, "baselines": arguments.baselines}
    if not given or (memory.archived and not reworded):
        return StepOutcome(outcome="present", slug=memory.slug)
    record.revise(principal, ReviseArguments(slug=memory.slug, expected_version=memory.version, **given))
    return StepOutcome(outcome="updated", slug=memory.slug)


def _import_later_step(principal: Principal, step: ImportedStep) -> StepOutcome:
    """An import neither repeats itself nor undoes what the team has done since."""
    if step.type not in _LATER_STEPS:
        raise Invalid(f"must be MemoryRecorded or one of {', '.join(_LATER_STEPS)}.", field="type")
    memory = access_memory_to_change(principal, str(step.arguments.get("slug")))
    # Actions read a memory's stored events, and this request's are stored as it ends.
    if not Event.objects.filter(stream=memory.id, version=memory.version).exists():
        raise Conflict("A request may hold one step for each memory. Send this one in the next.")
    present = StepOutcome(outcome="present", slug=memory.slug)
    if step.at and matching_versions(memory, step.type, step.at).count() >= step.occurrence:
        return present
    arguments = step.arguments | _withdraw_argument(memory, step)
    if _LATER_STEPS[step.type](principal, memory, arguments).version == memory.version:
        return present
    if conflicting := parts_changed_locally(memory, step.includes) & _parts_affected(principal, step):
        part = min(conflicting).split()[0]
        raise Conflict(f"'{memory.slug}' has had its {part} changed in Stoat, and stays as it is.")
    return StepOutcome(outcome="updated", slug=memory.slug)


def _withdraw_argument(memory: Memory, step: ImportedStep) -> dict[str, int]:
    """A confirmation's version here need not be its number in the file."""
    if not step.withdraws:
        return {}
    versions = list(matching_versions(memory, MemoryConfirmed.stored_type, step.withdraws.at))
    if not 0 < step.withdraws.occurrence <= len(versions):
        raise Conflict("the confirmation that it takes back was not imported.")
    return {"withdraw": versions[step.withdraws.occurrence - 1]}


def _parts_affected(principal: Principal, step: ImportedStep) -> set[str]:
    """What the step changes or depends on. A baseline or an archiving depends on the wording."""
    arguments = step.arguments
    if step.type == "MemoryChangeProposed":
        return {WORDING}
    if "target" in arguments:
        link = LinkArguments.parse(arguments)
        return {link_part(link.relation, access_memory(principal, link.target).id)}
    if step.type == "MemoryRefiled":
        return {"scope"}
    if step.type in ("MemoryArchived", "MemoryRestored"):
        return {"archiving", WORDING}
    if arguments.keys() & {"anchors", "baseline"}:
        return {"anchors", WORDING} | parts_of(arguments)
    return parts_of(arguments)


def _revise(principal: Principal, memory: Memory, raw: dict[str, Any]) -> Memory:
    arguments = RevisionArguments.parse({**raw, "expected_version": memory.version})
    return record.revise(principal, arguments, arguments.outdates_baselines)


def _propose(principal: Principal, memory: Memory, raw: dict[str, Any]) -> Memory:
    given = ProposalArguments.parse(raw)
    if given.action == "revise":
        shared = {"slug": memory.slug, "reason": given.reason, "unmerged": raw["unmerged"]}
        return _revise(principal, memory, given.revision | shared)
    if given.action == "archive":
        return archiving.archive(principal, memory.slug, given.reason, given.unmerged)
    links.link_once_merged(principal, given.target or "", "supersedes", memory.slug, given.unmerged)
    return access_memory(principal, memory.slug)


def _with_arguments(action: Callable[..., Memory], schema: type[Arguments]) -> _Action:
    """For an action whose parameters are the schema's fields."""
    return lambda principal, memory, raw: action(principal, **dict(schema.parse(raw)))


def _confirm(principal: Principal, memory: Memory, raw: dict[str, Any]) -> Memory:
    return confirm(principal, ConfirmArguments.parse(raw))


_LATER_STEPS: dict[str, _Action] = {
    "MemoryRevised": _revise,
    "MemoryRefiled": _with_arguments(refiling.refile, RefileArguments),
    "MemoryLinked": _with_arguments(links.link, LinkArguments),
    "MemoryUnlinked": _with_arguments(links.unlink, LinkArguments),
    "MemoryArchived": _with_arguments(archiving.archive, ReasonArguments),
    "MemoryRestored": _with_arguments(archiving.restore, ReasonArguments),
    "MemoryChangeProposed": _propose,
    "MemoryConfirmed": _confirm,
    "MemoryConfirmationWithdrawn": _confirm,
    # These stay in the history and count for nothing: only a signed-in person can vouch.
    "MemoryVouched": lambda principal, memory, raw: append_to(principal, memory, MemoryVouched()),
    "MemoryUnvouched": lambda principal, memory, raw: append_to(principal, memory, MemoryUnvouched()),
}
