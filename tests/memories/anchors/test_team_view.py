from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from memories.anchors import queries
from memories.anchors.models import AnchorFinding, CachedTrust, Checkout
from memories.anchors.team_view import reset_team_view
from memories.facets.models import MemoryFacets
from memories.models import Memory
from stoat_server.administration.repositories import fold_repository
from streams.refusals import Forbidden
from streams.tenancy import in_team
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.teams import API, WEB


def observed(team):
    team.work()
    return [event for event in team.owner.events() if event["origin"] == "observed"]


def tip(agent, slug):
    return agent.get(slug)["judged"]["commit"]


def test_the_worker_announces_drift_moves_and_recovery_on_the_default_branch(mine, team, owner):
    slug = mine.record(RETRY)
    steps = [
        {"src/app.py": EDITED},
        {"other.txt": "x"},
        {"src/app.py": APP},
        {"src/app.py": "", "core.py": APP},
    ]
    commits = []
    for files in steps:
        commits.append(mine.push(files))
        mine.sync()
        team.work()

    events = observed(team)

    assert [(event["type"], event["data"]["commit"]) for event in events] == [
        ("AnchorDrifted", commits[0]),
        ("AnchorRecovered", commits[2]),
        ("AnchorMoved", commits[3]),
    ]
    assert events[2]["data"].items() >= {"slug": slug, "anchor": RETRY, "moved_to": "core.py#retry"}.items()
    assert (events[0]["actor"]["agent"], events[0]["repository"]) == (owner.name, API)
    assert owner.get(slug)["version"] == 1


def test_a_confirmation_recovers_and_sliding_lines_are_no_news(mine, team):
    slug = mine.record(RETRY, "src/app.py#L11-L12")
    mine.push({"src/app.py": "import os\n" + EDITED})
    mine.sync()
    team.work()

    mine.tool("confirm_memory", slug=slug)

    assert [event["type"] for event in observed(team)] == ["AnchorDrifted", "AnchorRecovered"]


def test_the_view_is_the_remote_tip_whatever_is_checked_out(mine, theirs, team, owner):
    slug = mine.record(RETRY)
    theirs.branch("feature")
    theirs.push({"src/app.py": EDITED})
    theirs.sync()
    assert (state(owner.get(slug)), observed(team)) == ("valid", [])

    commit = mine.push({"src/app.py": ""})
    theirs.git("fetch", "--quiet")
    theirs.sync()

    assert (state(owner.get(slug)), tip(owner, slug)) == ("missing", commit)


def test_neither_a_clone_that_lags_nor_a_read_token_moves_the_view(mine, theirs, make_clone, team, owner):
    slug = mine.record(RETRY)
    reported = mine.push({"src/app.py": EDITED})
    mine.sync()
    mine.push({"src/app.py": APP})

    theirs.sync()
    assert make_clone(team.agent(access="read")).state(slug) == "valid"

    assert (state(owner.get(slug)), tip(owner, slug)) == ("changed", reported)
    stray = {"repository": API, "branch": "main", "commit": "a" * 40, "replaces": "b" * 40}
    assert not owner.call("report_team_view", **stray)["accepted"]
    assert not owner.call("report_team_view", **stray | {"branch": "x", "replaces": reported})["accepted"]


def test_the_view_follows_a_force_push_and_a_clone_that_missed_it_cannot_undo_that(mine, theirs, owner):
    slug, start = mine.record(RETRY), mine.git("rev-parse", "HEAD")
    dropped = mine.push({"src/app.py": EDITED})
    theirs.pull()
    theirs.sync()
    mine.git("push", "--quiet", "--force", "origin", f"{start}:main")

    mine.sync()
    theirs.sync()
    assert (state(owner.get(slug)), tip(owner, slug)) == ("valid", start)

    mine.git("push", "--quiet", "origin", "main")
    mine.sync()
    assert (state(owner.get(slug)), tip(owner, slug)) == ("changed", dropped)


def test_an_admin_can_reset_a_view_that_no_clone_can_vouch_for(mine, make_clone, team, owner, teammate):
    slug, old = mine.record(RETRY), mine.git("rev-parse", "HEAD")
    mine.git("commit", "--quiet", "--amend", "--message", "Rewritten")
    mine.git("push", "--quiet", "--force", "origin", "main")
    fresh = make_clone(teammate)
    fresh.sync()
    assert tip(owner, slug) == old

    with pytest.raises(Forbidden):
        reset_team_view(teammate.principal, API)
    reset_team_view(team.operator, API)

    assert (state(owner.get(slug)), owner.get(slug)["judged"]) == ("not_reported", None)
    fresh.sync()
    assert (state(owner.get(slug)), tip(owner, slug)) == ("valid", fresh.git("rev-parse", "HEAD"))


def test_a_partial_clone_fetches_nothing_and_leaves_what_it_lacks_to_others(
    mine, make_clone, owner, teammate
):
    slug = mine.record(RETRY)
    remote = mine.git("remote", "get-url", "origin").removeprefix("file://")
    mine.git("-C", remote, "config", "uploadpack.allowFilter", "true")
    partial = make_clone(teammate, "--filter=blob:none")
    mine.push({"src/app.py": EDITED})
    partial.git("fetch", "--quiet")

    assert (partial.state(slug), state(owner.get(slug))) == ("valid", "not_reported")
    mine.sync()
    assert state(owner.get(slug)) == "changed"


def test_anchors_in_another_repository_are_judged_by_its_team_view(mine, make_clone, owner):
    slug = mine.record(RETRY, repository=WEB)
    web = make_clone(owner, url=f"https://{WEB}")
    web.write({"src/app.py": EDITED})  # the same path, in the wrong repository
    [result] = web.tool("recall", query="retry")["results"]
    assert (result["trust"], result["judged"]["against"], result["judged"]["repository"]) == (
        "trusted",
        "team_view",
        API,
    )

    mine.push({"src/app.py": EDITED})
    mine.sync()

    assert web.get(slug)["trust"] == "stale"
    assert web.tool("recall", path="src")["results"] == []


def test_the_worker_stores_verdicts_for_lists_counts_and_review(mine, team, owner):
    stale, trusted = mine.record(RETRY), mine.record("README.md", title="Readme")
    mine.record(title="Plain")
    mine.push({"src/app.py": EDITED})
    mine.write({"new.py": "x = 1\n"})
    unmerged = mine.record("new.py", title="Unmerged")
    assert owner.call("status")["pending_checks"] == 2

    team.work()

    assert owner.call("status")["pending_checks"] == 0
    with in_team(team.id):
        memories = Memory.objects.all()
        trust = {memories.get(id=row.memory_id).slug: row.trust for row in MemoryFacets.objects.all()}
        assert trust == {stale: "stale", trusted: "trusted", unmerged: "unverified", "plain": "unanchored"}
        assert queries.trust_by_day(30) == {timezone.localdate(): dict.fromkeys(trust.values(), 1)}
        assert [memory.slug for memory in queries.drifted(memories)] == [stale]
        states = queries.states_of(owner.principal, memories.get(slug=unmerged))
        assert [(one.is_team_view, verdict.trust) for one, verdict in states] == [
            (True, "unverified"),
            (False, "trusted"),
        ]
        assert not queries.long_unmerged(memories)
        CachedTrust.objects.update(since=F("since") - timedelta(days=14))
        assert [memory.slug for memory in queries.long_unmerged(memories)] == [unmerged]


def test_an_idle_checkout_expires_and_is_reported_afresh_when_it_wakes(mine, team):
    slug = mine.record(RETRY)
    with in_team(team.id):
        Checkout.objects.update(reported_at=F("reported_at") - timedelta(days=8))

    team.work()

    with in_team(team.id):
        assert [checkout.is_team_view for checkout in Checkout.objects.all()] == [True]
        assert AnchorFinding.objects.count() == CachedTrust.objects.count() == 1
    assert mine.state(slug) == "valid"


def test_anchors_follow_a_repository_that_is_folded_into_another(mine, make_clone, team, owner):
    slug = mine.record(RETRY)
    renamed = make_clone(owner, url=f"https://{WEB}")
    owner.record(title="Registers the new name", repository=WEB)

    fold_repository(team.operator, API, WEB)

    renamed.write({"src/app.py": EDITED})
    assert (renamed.state(slug), mine.state(slug)) == ("changed", "valid")
    assert owner.get(slug)["judged"]["repository"] == WEB
