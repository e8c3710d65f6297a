"""Pending changes in hooks, claims, pages, exports, redaction and recovery."""

import pytest
from django.utils.html import strip_tags

from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.responses import respond
from tests.stoat_server.administration.conftest import Administrator
from tests.stoat_server.administration.test_redaction import redact
from tests.support.clones import EDITED, RETRY
from tests.support.pending import NEW, OLD, briefed, found, merge, revise
from tests.support.teams import API, WEB


@pytest.fixture
def slug(mine, theirs):
    return mine.record(RETRY, title=OLD, slug="retry")


@pytest.fixture
def page(team, sign_in):
    """Gets a page, or with a form, posts it."""
    client = sign_in("member")

    def request(path, **form):
        url = f"/t/{team.slug}/{path}"
        return client.post(url, form, follow=True) if form else client.get(url)

    return request


def words(response):
    return " ".join(strip_tags(response.text).split())


def hook(clone, name, **fields):
    with clone.logged_in():
        reply = respond(Payload(name, {"session_id": name, "cwd": str(clone.folder), **fields}))
    return reply["hookSpecificOutput"]["additionalContext"]


def test_reading_the_file_brings_the_wording_that_holds_there_and_no_outdated_label_leads(mine, theirs):
    slug = mine.record(RETRY, title="We are on zod 3")
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, title="On zod 4", body="Four", anchors=[RETRY])

    on_main, on_branch = (
        hook(clone, "file", tool_name="Read", tool_input={"file_path": str(clone.folder / "src/app.py")})
        for clone in (theirs, mine)
    )

    assert ("| We are on zod 3" in on_main, "is pending" in on_main, "zod 4" in on_main) == (
        True,
        True,
        False,
    )
    for reply in (on_branch, str(mine.tool("recall", query="zod")), str(mine.get(slug))):
        assert reply.index("zod 4") < reply.index("zod-3")


def test_a_claim_brings_the_memories_that_hold_in_its_checkout(mine, theirs, owner, slug):
    nodes = ", ".join(f"{{id: {key}, kind: task, repository: {API}, title: {OLD}}}" for key in ("a", "b"))
    owner.call("save_plan", yaml=f"plan: work\ntitle: Work\nnodes: [{nodes}]")
    mine.commit({"src/app.py": EDITED})
    revise(mine)

    claims = [clone.tool("claim_node", plan="work", node=key) for clone, key in ((mine, "a"), (theirs, "b"))]

    assert [[memory["title"] for memory in claim["memories"]] for claim in claims] == [[NEW], [OLD]]


def test_review_lists_pending_changes_to_drop_or_apply_and_the_dashboard_archives_at_once(mine, slug, page):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    first = revise(mine, "A typo")["version"]
    second = revise(mine)["version"]
    listed = words(page("review/?show=pending"))
    assert all(text in listed for text in ("revised it on feature", "Exhaustion", "Drop the change"))
    assert "That change is pending" in words(page("memories/retry/"))
    assert "revise, once feature is merged" in words(page("memories/retry/history/"))

    assert "no longer pending" in words(page("memories/retry/drop-change/", version=first))
    page("memories/retry/drop-change/", version=second)
    assert found(mine) == [(OLD, "stale")]
    assert not page("review/?show=pending").context["rows"]

    page("memories/retry/apply-change/", version=revise(mine)["version"])
    memory = mine.agent.get(slug)
    assert (memory["title"], memory["revised_by"]["agent"]) == (NEW, mine.agent.name)
    page("memories/retry/archive/", version=memory["version"])
    assert mine.agent.get(slug)["archived"]


def test_history_shows_who_superseded_a_memory_and_the_winner_is_not_contradicted(owner, teammate, page):
    loser, winner = owner.record("Use yarn"), owner.record("Use pnpm")
    owner.call("link_memories", slug=winner, relation="contradicts", target=loser)

    teammate.call("link_memories", slug=winner, relation="supersedes", target=loser)

    assert owner.get(winner)["contradicts"] == []
    last = owner.get(loser, include_history=True)["history"][-1]
    assert (last["actor"]["agent"], last["data"]["slug"]) == (teammate.name, winner)
    shown = words(page(f"memories/{loser}/history/"))
    assert teammate.name in shown.partition(f"superseded it with {winner}")[0]
    assert f"superseded it with {winner}" in shown


def test_a_successor_in_another_repository_hides_a_memory_from_nobody(team, mine, owner, slug, page):
    owner.call("link_memories", slug=owner.record("Web", repository=WEB), relation="supersedes", target=slug)
    mine.push({"src/app.py": EDITED})

    assert found(mine) == [(OLD, "stale")]
    assert [memory["slug"] for memory in mine.tool("review_memories")["memories"]] == [slug]
    team.work()
    assert page("memories/retry/").context["memory"].superseded_by == []
    assert [row.slug for row, _ in page("review/?show=drifted").context["rows"]] == [slug]
    assert [memory["slug"] for memory in owner.call("review_memories")["memories"]] == [slug]


@pytest.fixture
def changed(mine, slug):
    """On a branch, one memory is revised, one archived and one superseded."""
    gone, old = (mine.record(RETRY, title=title) for title in ("Gone", "Old"))
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine, "A typo")
    revise(mine, body="It holds zqhjkmnpqrtvwx.")
    mine.tool("archive_memory", slug=gone)
    mine.tool(
        "link_memories",
        slug=mine.record(RETRY, title="Newer zqhjkmnpqrtvwx", slug="newer"),
        relation="supersedes",
        target=old,
    )


def test_pending_changes_survive_an_export_and_land_in_the_team_that_imported_them(
    mine, changed, make_team, make_clone, tmp_path
):
    other = make_clone(make_team().owner)
    assert mine.stoat("export", tmp_path / "all.jsonl").returncode == 0
    imported = other.stoat("import", tmp_path / "all.jsonl")
    assert imported.returncode == 0, imported.stdout
    assert sorted(briefed(other)) == ["Gone", "Old", OLD]

    merge(mine)
    other.pull()

    assert sorted(briefed(other)) == [NEW, "Newer zqhjkmnpqrtvwx"]


def test_redaction_reaches_pending_changes_and_recovery_drops_them(team, mine, theirs, changed):
    admin = Administrator(team, "admin")
    redact(admin, secret="zqhjkmnpqrtvwx")
    assert (mine.get("retry")["body"], found(mine, "zqhjkmnpqrtvwx")) == ("It holds REDACTED.", [])
    assert sorted(briefed(theirs)) == ["Gone", "Old", OLD]
    redact(admin, slug="retry")
    assert found(mine, NEW) == []

    since = mine.agent.get("gone")["pending"][0]["since"]
    admin.call("POST", "recovery/", token=mine.agent.name, since=since)

    assert sorted(briefed(mine)) == ["Gone", "Old"]
