import html
import re
from datetime import timedelta

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.anchors.models import DailyTrustCount
from streams.tenancy import in_team
from tests.support.plans import WorkedPlan
from tests.support.teams import API


def query_counts(client, team, pages):
    counts = {}
    for page in pages:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/t/{team.slug}/{page}").status_code == 200, page
        counts[page] = len(queries)
    return counts


def grow(team, number):
    agent = team.agent(session=f"session-{number}")
    pair = [agent.record(f"Payment {number} is due", slug=f"{end}-{number}", repository=API) for end in "ab"]
    agent.call("link_memories", slug=pair[0], relation="explains", target="retry-ceiling")
    agent.call("link_memories", slug="retry-ceiling", relation="contradicts", target=pair[1])
    # Each node then recalls a memory with anchors and a link, which take lookups that others skip.
    filed = agent.record(f"Step {number}", scope="plan", plan="partial-refunds", anchors=["a.py"])
    agent.call("link_memories", slug=filed, relation="explains", target=pair[0])
    WorkedPlan(team, agent, "id: go, kind: decision, question: Go?", slug=f"plan-{number}")
    team.work()


def test_more_on_a_page_takes_no_more_queries(team, sample, sign_in, settings, monkeypatch):
    settings.EMBEDDING_MODEL = "none"  # or a model that loads meanwhile would add its own
    monkeypatch.setattr("memories.search.ranking.STRONG", 0)  # or a new word could prompt a second search
    client = sign_in()
    grow(team, 0)
    before = query_counts(client, team, sample)
    for number in range(1, 4):
        grow(team, number)
    assert query_counts(client, team, sample) == before
    assert max(before.values()) <= 30


def test_every_page_forbids_inline_and_remote_content(team, sample, sign_in):
    client = sign_in()
    for page in [*sample, "memories/no-such-memory/"]:
        response = client.get(f"/t/{team.slug}/{page}")
        policy = response["Content-Security-Policy"]
        assert "default-src 'none'" in policy.split("; ")
        assert set(re.findall(r" ('[^ ;]+|\S+:|\*)", policy)) == {"'none'", "'self'"}
        assert not re.search(r"<style|\sstyle=|\son\w+=|<script(?![^>]* src=)", response.text), page


def test_a_change_needs_the_forms_csrf_token(team, owner):
    slug = owner.record()
    client = Client(HTTP_HOST="localhost", enforce_csrf_checks=True)
    client.force_login(team.member("owner").person)
    address = f"/t/{team.slug}/memories/{slug}/archive/"
    client.get(address)
    assert client.post(address).status_code == 403
    assert (
        client.post(address, {"csrfmiddlewaretoken": client.cookies["stoat_csrf"].value}).status_code == 302
    )


def test_the_overview_counts_what_waits_and_charts_trust_by_day(team, sample, sign_in):
    yesterday = timezone.localdate() - timedelta(days=1)
    with in_team(team.id):
        DailyTrustCount.objects.create(
            team_id=team.id, day=yesterday, counts={"trusted": 10}, counted_at=timezone.now()
        )
    context = sign_in("viewer").get(f"/t/{team.slug}/").context
    assert context["steps"] is None
    assert len(context["decisions"]) == 1
    assert context["to_review"] == {
        "drifted": 1,
        "wrong": 0,
        "unmerged": 0,
        "pending": 0,
        "unverifiable": 0,
        "contradictions": 1,
        "duplicates": 1,
    }
    assert context["breakdowns"]["repository"] == [("example.com/shop/api", 7), ("example.com/shop/web", 4)]
    heights = [[segment.height for segment in bar.segments] for bar in context["chart"].bars]
    assert heights == [[100, 0, 0], [40, 0, 10]]


def test_a_memory_leads_to_the_journal_of_the_session_that_wrote_it(team, sign_in):
    slug = team.agent(session="../odd session?&#").record("Restore needs a clean cache")
    client = sign_in("viewer")
    [address] = re.findall(
        r'href="([^"]*\?session=[^"]*)"', client.get(f"/t/{team.slug}/memories/{slug}/").text
    )
    assert "Restore needs a clean cache" in client.get(address).text


def test_a_session_and_a_memory_lead_an_admin_to_recovery_and_redaction(team, sign_in):
    agent = team.agent(name="an agent & more", session="session #1")
    slug, client = agent.record("Restore needs a clean cache"), sign_in("admin")

    def follow(page, to):
        [address] = re.findall(f'href="([^"]*/{to}/[^"]*\\?[^"]*)"', page.text)
        return client.get(html.unescape(address))

    memory = client.get(f"/t/{team.slug}/memories/{slug}/")
    assert follow(memory, "redact").context["form"]["slug"].value() == slug
    assert follow(memory, "recovery").context["form"]["token"].value() == str(agent.principal.actor.token)
    assert "Restore needs a clean cache" in follow(follow(memory, "sessions"), "recovery").text


def test_a_redacted_memory_shows_who_erased_it_and_why_and_no_page_shows_its_text(team, sample, sign_in):
    client = sign_in("admin")
    redaction = {"slug": "retry-ceiling", "reason": "It named a customer"}
    receipt = client.post(f"/t/{team.slug}/settings/redact/", redaction).context["preview"].receipt
    client.post(f"/t/{team.slug}/settings/redact/", {**redaction, "receipt": receipt, "confirm": ""})
    team.work()
    for page in [page for page in sample if "retry-ceiling" not in page] + [
        "memories/webhook-raw-body/history/"
    ]:
        response = client.get(f"/t/{team.slug}/{page}")
        assert response.status_code == 200, page
        assert not re.search("retry-ceiling|never wait more", response.text), page
    [(card, _)] = client.get(f"/t/{team.slug}/memories/?archived=1").context["rows"]
    for page in ("", "history/", "edit/"):
        tombstone = client.get(f"/t/{team.slug}/memories/{card.slug}/{page}", follow=True).text
        assert re.search(f"(?s)<main.*{team.email('admin')}.*It named a customer", tombstone)
        assert "30 seconds" not in tombstone


def test_a_live_refresh_leaves_a_message_for_the_next_page(team, owner, sign_in):
    client = sign_in()
    address = client.post(f"/t/{team.slug}/memories/{owner.record()}/archive/").url
    assert "Archived “" not in client.get(address, headers={"HX-Request": "true"}).text
    assert "Archived “" in client.get(address).text


def test_nonsense_in_an_address_is_no_server_error(team, sample, sign_in):
    client = sign_in()
    names = ["page", "show", "node", "q", "kind", "trust", "scope", "repository", "author", "tag", "session"]
    for page in {page.partition("?")[0] for page in sample}:
        for value in ("-1", "9" * 30, "%_\\'", "\0"):
            assert client.get(f"/t/{team.slug}/{page}", dict.fromkeys(names, value)).status_code in (200, 404)
