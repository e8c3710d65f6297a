"""Recovery and redaction reach ratings and their notes."""

from datetime import UTC, datetime

from memories.usage.models import MemoryUsage
from stoat_server.administration.recovery import find_writes, preview_recovery, recover
from streams.tenancy import in_team


def notes(agent, slug):
    return [(one["note"], one["by"]["agent"]) for one in agent.get(slug).get("reported_wrong", [])]


def test_recovery_takes_back_a_tokens_ratings_and_reopens_the_reports_that_it_settled(team, owner, teammate):
    smeared, praised, confirmed, revised = slugs = [owner.record(name) for name in "abcd"]
    bad = team.agent(name="bad", session="one")
    for slug in (smeared, confirmed, revised):
        teammate.call("rate_memory", slug=slug, verdict="wrong", note="True report")
    for slug in (smeared, revised):
        bad.call("rate_memory", slug=slug, verdict="wrong", note="Smear")
    bad.call("rate_memory", slug=praised, verdict="helped")
    bad.call("confirm_memory", slug=confirmed)
    bad.call("revise_memory", slug=revised, expected_version=1, body="Vandalised")

    with in_team(team.id):
        writes = find_writes("bad", "", datetime(2020, 1, 1, tzinfo=UTC))
        assert [change.slug for change in preview_recovery(team.operator, writes).to_restore] == slugs
    recover(team.operator, writes)

    assert [notes(owner, slug) for slug in (smeared, confirmed, revised)] == [
        [("True report", "teammate-agent")]
    ] * 3
    with in_team(team.id):
        totals = MemoryUsage.objects.get(memory__slug=praised)
        assert (totals.helped, totals.helped_votes, totals.first_helped_other_at) == (0, 0, None)
        assert preview_recovery(team.operator, writes).to_restore == []
