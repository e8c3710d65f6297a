from collections import defaultdict
from uuid import UUID

from django.db.models import Q
from pydantic import BaseModel, Field

from accounts.queries import access_repository, find_repository
from memories import presentation
from memories.actions import landing, proposing
from memories.actions.anchoring import confirm
from memories.anchors import checkouts, findings, queries, team_view
from memories.anchors.schemas import (
    MAX_FINDINGS,
    Anchored,
    CheckoutName,
    CheckoutReport,
    CheckoutReported,
    TeamViewArguments,
    TeamViewDispute,
    TeamViewReport,
    TeamViewReported,
    TeamViewState,
)
from memories.applicability import pattern_lists
from memories.baselines import Digest
from memories.pending.holding import holdings, in_force
from memories.queries import access_memory, id_array, live_memories
from memories.schemas import ConfirmArguments, MemoryCard, RepositorySpelling, Slug, Written
from memories.search.places import searched_places
from memories.supersession import replaced_ids, superseded_ids
from stoat_common.anchors.conditions import split_condition
from streams.operations.arguments import Arguments
from streams.operations.registry import operation
from streams.tenancy.principal import Access, Principal

_STALE_PAGE, _STALE_PAGE_ANCHORS = 200, 1000


@operation("POST", "/memories/{slug}/confirm", Access.WRITE)
def confirm_memory(principal: Principal, arguments: ConfirmArguments) -> Written:
    """Say that a stale or unverified memory holds for the code as it is now, once you have checked."""
    return proposing.written(confirm(principal, arguments))


@operation("POST", "/checkouts/report", Access.READ, tool=False)
def report_checkout(principal: Principal, arguments: CheckoutReport) -> CheckoutReported:
    """Report what became of anchors in the caller's own checkout, and learn which are still to be judged."""
    repository = find_repository(principal, arguments.repository)
    if repository is None:
        return CheckoutReported(gone=list(arguments.findings))
    reply = checkouts.report(principal, repository, arguments)
    if reply.accepted and not reply.wanted:
        places = searched_places(principal, repository, None)
        reply.applies_to = pattern_lists(live_memories(principal, places))
    if principal.access >= Access.WRITE and reply.accepted and not reply.wanted:
        reply.team_view = team_view.state(principal, repository, arguments.source or arguments.repository)
    return reply


@operation("POST", "/checkouts/team-view", Access.WRITE, tool=False)
def report_team_view(principal: Principal, arguments: TeamViewReport) -> TeamViewReported:
    """Report what became of anchors at the tip of the remote default branch."""
    repository = access_repository(principal, arguments.repository)
    changed = landing.lock_changed_memories(repository)
    reply = team_view.report(principal, repository, arguments)
    reply.landed = reply.accepted and landing.land_merged(principal.team_id, changed)
    return reply


@operation("POST", "/checkouts/team-view/dispute", Access.WRITE, tool=False)
def dispute_team_view(principal: Principal, arguments: TeamViewDispute) -> TeamViewReported:
    """Say that the default branch was since seen at a commit that cannot be shown to follow the view's."""
    repository = access_repository(principal, arguments.repository)
    return TeamViewReported(accepted=team_view.dispute(repository, arguments))


@operation("GET", "/checkouts/team-view/state", Access.READ, tool=False)
def get_team_view(principal: Principal, arguments: TeamViewArguments) -> TeamViewState:
    """Where a repository's team view stands, and whether it is disputed."""
    repository = access_repository(principal, arguments.repository)
    return team_view.state(principal, repository, arguments.source or arguments.repository)


class StaleArguments(Arguments):
    checkout: CheckoutName
    after: Slug | None = Field(None, description="The last page's `next`.")
    unverified: bool = Field(False, description="Also those that the checkout could not verify.")
    changed_uses: bool = Field(False, description="Also those whose code uses something that has changed.")
    reported_wrong: bool = Field(False, description="Also those that are recalled here and reported wrong.")
    slugs: list[Slug] | None = Field(None, max_length=MAX_FINDINGS, description="Only among these.")


class Stale(BaseModel):
    memories: list[MemoryCard]
    next: str | None


@operation("POST", "/checkouts/stale", Access.READ, tool=False)
def list_stale(principal: Principal, arguments: StaleArguments) -> Stale:
    """The memories in use that are stale in the caller's checkout, by slug."""
    places = ~Q(scope="session") | Q(session=principal.session_key)
    listed = ("stale", "unverified") if arguments.unverified else ("stale",)
    # A successor in some other repository hides nothing, since recall goes on giving the memory.
    recalled = searched_places(principal, find_repository(principal, arguments.checkout.repository), None)
    replaced = superseded_ids(principal, recalled) | replaced_ids(principal)
    in_use = live_memories(principal, places).exclude(id__in=id_array(replaced))
    untrusted = queries.possibly_untrusted(principal, arguments.checkout, changed_uses=arguments.changed_uses)
    if arguments.slugs is not None:
        in_use = in_use.filter(slug__in=arguments.slugs)
    if arguments.checkout.partial:  # so nothing stored says which are intact
        untrusted = in_use
    suspects = untrusted.filter(provisional=False).values("id")
    if arguments.reported_wrong:
        suspects = suspects.union(in_use.filter(recalled, reported_wrong=True).values("id"))
    page = list(in_use.filter(id__in=suspects, slug__gt=arguments.after or "").order_by("slug")[:_STALE_PAGE])
    more = len(page) == _STALE_PAGE
    fitting = queries.count_within(page, _STALE_PAGE_ANCHORS)
    if fitting < len(page):
        page, more = page[:fitting], True
    here = [memory for memory in in_force(principal, page, arguments.checkout) if memory in page]
    cards = presentation.cards(principal, here, arguments.checkout)
    if not arguments.unverified:  # as a client asks that would fail to read a condition as part of a path
        for anchor in (anchor for card in cards for anchor in card.anchors):
            anchor.target, _ = split_condition(anchor.target)
            anchor.moved_to = anchor.moved_to and split_condition(anchor.moved_to)[0]
    return Stale(
        memories=[
            card
            for card in cards
            if card.trust in listed
            or (arguments.reported_wrong and card.reported_wrong)
            or (arguments.changed_uses and any(one.changed_uses for one in card.anchors))
        ],
        next=page[-1].slug if more else None,
    )


class TextsArguments(Arguments):
    repository: RepositorySpelling
    id: Digest = Field("", description="The checkout whose wordings to give. Default: the team view.")
    anchors: list[UUID] = Field(max_length=50)


class MemoryText(BaseModel):
    anchors: list[UUID]
    version: int
    title: str
    body: str


class Texts(BaseModel):
    memories: list[MemoryText]


@operation("POST", "/checkouts/texts", Access.READ, tool=False)
def get_anchored_texts(principal: Principal, arguments: TextsArguments) -> Texts:
    """What the memories of these anchors say, for a client to weigh a change against."""
    repository = access_repository(principal, arguments.repository)
    anchors = findings.reportable_anchors(principal, repository).filter(id__in=arguments.anchors)
    anchor_ids = defaultdict(list)
    for anchor in anchors.select_related("memory").defer("fingerprints"):
        anchor_ids[anchor.memory].append(anchor.id)
    checkout = CheckoutName(repository=repository, id=arguments.id) if arguments.id else None
    held = [holding.memory for holding in holdings(principal, list(anchor_ids), checkout)]
    return Texts(
        memories=[
            MemoryText(
                anchors=anchor_ids[memory], version=memory.version, title=memory.title, body=memory.body
            )
            for memory in held
        ]
    )


class BaselinesArguments(Arguments):
    slug: Slug


@operation("GET", "/memories/{slug}/baselines", Access.READ, tool=False)
def get_baselines(principal: Principal, arguments: BaselinesArguments) -> Anchored:
    """A memory's anchors with their hashes, in the form that record_memory takes."""
    memory = access_memory(principal, arguments.slug)
    return queries.anchoring_of(principal, [memory])[memory.id]
