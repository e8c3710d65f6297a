"""Deliveries and opens are counted in rows, off the request's path."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import time_machine
from django.utils import timezone

from memories.usage.counting import save_counts
from memories.usage.models import CountedSession, DailyUsage, MemoryUsage, Rating, StaleSpell
from memories.usage.queries import in_repository
from stoat_server.administration.repositories import fold_repository
from streams.log.replay import rebuild
from streams.tenancy import in_team, pause_writes
from tests.stoat_server.access_table import BASELINE, CHECKOUT, MARK
from tests.support.plans import plan_text
from tests.support.teams import API, WEB
from tests.support.waiting import wait_until


def usage(agent, slug):
    return agent.get(slug, counted=False)["usage"]


def test_each_route_is_counted_without_an_event_and_outlives_a_rebuild(team, owner, daily):
    slug = owner.record("Restore needs a clean cache", repository=API)
    owner.call(
        "save_plan", yaml=plan_text(f"id: a, kind: task, title: Clean cache, repository: {API}", slug="p")
    )
    one, two = team.teammate.in_session("one"), team.teammate.in_session("two")
    one.call("claim_node", plan="p", node="a")
    position = owner.call("status")["position"]

    one.call("recall", query="clean cache", repository=API)
    one.call("recall", query="clean cache", repository=API, counted=False)
    two.call("recall", query="clean cache", repository=API, hook_session="one")
    two.call("recall", query="zebra", repository=API)
    one.call("briefing", repository=API)
    one.call("report_usage", repository=API, route="failure", slugs=[slug], answered=True)
    one.call("report_usage", repository=API, route="failure", answered=False)
    one.call("report_usage", repository=API, route="fixed", slugs=[slug])
    one.get(slug)
    wait_until(lambda: usage(owner, slug)["opened"])  # with no worker
    rebuild(team.id)

    assert usage(owner, slug) | {"last_delivered_at": None} == {
        "delivered": 5,
        "routes": {"claim": 1, "recall": 2, "briefing": 1, "failure": 1},
        "last_delivered_at": None,
        "opened": 1,
        "fixed": 1,
        **dict.fromkeys(["helped", "irrelevant", "wrong"], 0),
    }
    assert daily(API) == {
        "delivered_claim": 1,
        "delivered_recall": 2,
        "delivered_briefing": 1,
        "delivered_failure": 1,
        "recalls": 3,
        "recalls_unanswered": 1,
        "failures": 2,
        "failures_unanswered": 1,
        "sessions": 2,
        "sessions_given": 1,
        "opened": 1,
        "fixed": 1,
    }
    assert owner.call("status")["position"] == position


def test_counts_wait_while_writes_are_paused_and_need_no_redis(team, owner, settings, tmp_path):
    slug = owner.record()
    settings.REDIS_URL = f"unix://{tmp_path}/no-redis"

    with in_team(team.id):
        pause_writes()
        assert owner.call("recall", query="clean cache")["status"] == "FOUND"
        with ThreadPoolExecutor(1) as other:
            other.submit(save_counts).result()
        assert usage(owner, slug)["delivered"] == 0

    wait_until(lambda: usage(owner, slug)["delivered"] == 1)


def test_only_what_the_caller_sees_is_counted_and_nothing_personal_for_the_team(team, owner, daily):
    mine = team.teammate.record("My editor", scope="personal")
    shared, _ = owner.record(repository=API), owner.record("Web", repository=WEB)
    team.teammate.in_session("one").call("recall", query="editor", repository=API)
    owner.call("report_usage", repository=API, route="file", slugs=[mine, "nothing"])
    team.agent(repositories=[WEB]).call("report_usage", repository=WEB, route="file", slugs=[shared])
    team.teammate.call("rate_memory", slug=mine, verdict="helped")

    assert (daily(API), daily(WEB), daily("")) == ({"recalls": 1, "sessions": 1}, {}, {})
    assert (usage(team.teammate, mine)["routes"], usage(owner, shared)["delivered"]) == ({"recall": 1}, 0)


def test_a_folded_repositorys_days_are_read_under_its_new_name(team, owner):
    for repository in (API, WEB):
        owner.record(repository, repository=repository)
        owner.call("recall", query="acme", repository=repository)
    team.work()
    limited = team.agent(repositories=[API]).principal

    def recalls(principal, repository):
        with in_team(team.id):
            return DailyUsage.objects.filter(in_repository(principal, repository), counter="recalls").count()

    assert (recalls(team.operator, None), recalls(team.operator, API), recalls(limited, None)) == (2, 1, 1)
    fold_repository(team.operator, WEB, API)
    assert recalls(team.operator, API) == 2


def test_all_but_a_memorys_totals_expire(team, owner):
    slug, agent = owner.record(repository=API), owner.in_session("one")
    agent.call("recall", query="clean cache", repository=API)
    agent.call("rate_memory", slug=slug, verdict="irrelevant")
    team.work()

    with time_machine.travel(timezone.now() + timedelta(days=401)):
        team.work()

    with in_team(team.id):
        assert [model.objects.count() for model in (DailyUsage, CountedSession, Rating)] == [0, 0, 0]
        totals = MemoryUsage.objects.get()
    assert (totals.delivered, totals.irrelevant, totals.irrelevant_votes) == (1, 1, 0)


def test_each_spell_of_staleness_is_kept_with_what_ended_it(team, owner):
    names = ("reverted", "confirmed", "archived", "superseded", "left")
    for name in names:
        owner.record(name, repository=API, anchors=[MARK], baselines=[BASELINE])
    anchors = {one["slug"]: one["id"] for one in owner.call("report_checkout", **CHECKOUT)["wanted"]}
    tips = []

    def report(**states):
        findings = {anchors[name]: {"state": state} for name, state in states.items()}
        tip = {"commit": str(len(tips) + 1) * 40, "replaces": "".join(tips[-1:])}
        assert owner.call("report_team_view", repository=API, branch="main", findings=findings, **tip)[
            "accepted"
        ]
        tips.append(tip["commit"])
        team.work()

    report(**dict.fromkeys(names, "valid"))
    report(**dict.fromkeys(names, "changed"))
    report(reverted="valid")
    team.teammate.call("confirm_memory", slug="confirmed", baseline=BASELINE)
    owner.call("archive_memory", slug="archived")
    owner.call("link_memories", slug=owner.record(repository=API), relation="supersedes", target="superseded")
    team.work()

    with in_team(team.id):
        spells = StaleSpell.objects.values_list("memory__slug", "outcome", "settled_by__agent")
        assert set(spells) == {
            ("reverted", "recovered", None),
            ("confirmed", "confirmed", "teammate-agent"),
            ("archived", "archived", "owner-agent"),
            ("superseded", "superseded", "owner-agent"),
            ("left", "", None),
        }
