from memories import signals, unanswered
from memories.anchors import checkouts, checks
from memories.anchors.clientless import listings
from memories.review import duplicates
from memories.search import embedding, indexing
from memories.usage import expiry, spells
from streams.jobs import team_task
from streams.tenancy import writing


@team_task(
    "memories.embed_memories", is_pending=embedding.is_pending, inside=None, signal=signals.memories_indexed
)
def embed_memories(team_id: int) -> bool:
    return embedding.embed_pending(team_id)


@team_task(
    "memories.reindex_outdated", is_pending=lambda: indexing.outdated_entries().exists(), inside=writing
)
def reindex_outdated(team_id: int) -> bool:
    return indexing.reindex_outdated()


@team_task(
    "memories.check_reports", is_pending=checks.is_pending, inside=writing, signal=signals.checks_requested
)
def check_reports(team_id: int) -> bool:
    return checks.check_pending()


@team_task("memories.expire_checkouts", is_pending=lambda: checkouts.idle_checkouts().exists())
def expire_checkouts(team_id: int) -> bool:
    return checkouts.delete_one_idle()


@team_task(
    "memories.check_listings",
    is_pending=lambda: listings.unchecked().exists(),
    signal=signals.listing_changed,
)
def check_listings(team_id: int) -> bool:
    return listings.check_batch(team_id)


@team_task("memories.expire_listings", is_pending=lambda: listings.expired().exists())
def expire_listings(team_id: int) -> bool:
    return listings.delete_one_expired()


@team_task("memories.tally_trust", is_pending=checks.tally_is_due)
def tally_trust(team_id: int) -> bool:
    checks.tally_trust(team_id)
    return False


@team_task("memories.find_duplicates", is_pending=duplicates.is_pending)
def find_duplicates(team_id: int) -> bool:
    return duplicates.compare_new_memories()


@team_task("memories.read_stale_spells", is_pending=spells.is_pending)
def read_stale_spells(team_id: int) -> bool:
    return spells.read_new_events()


@team_task("memories.group_queries", is_pending=unanswered.is_pending)
def group_queries(team_id: int) -> bool:
    return unanswered.group_new_queries()


@team_task("memories.expire_usage", is_pending=expiry.is_due)
def expire_usage(team_id: int) -> bool:
    return expiry.delete_expired()
