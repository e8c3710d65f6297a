"""The list's facets and search. The `team` fixture also checks the stored counts against a rebuild."""

import random
from urllib.parse import urlencode

import pytest

from memories.actions import archiving
from memories.actions.record import record
from memories.facets.models import FacetTotal
from memories.schemas import RecordArguments
from streams.tenancy import in_team, writing
from tests.support.teams import API, WEB

WORDS = ["restore cache", "restore feed", "invoice cache", "deploy"]


@pytest.fixture
def get(team, sign_in):
    client = sign_in("member")
    return lambda query="": client.get(f"/t/{team.slug}/memories/?{query}").context


def listed(page):
    return [card.slug for card, _ in page["rows"]]


def generate(team, dice, count):
    authors = [team.owner.principal, team.teammate.principal]
    places = [{"repository": API}] * 5 + [{"repository": WEB}, {"scope": "global"}, {"scope": "personal"}]
    with writing(team.id):
        for number in range(count):
            author, title = dice.choice(authors), f"{dice.choice(WORDS)} {number}"
            given = {
                "kind": dice.choice(["gotcha", "gotcha", "todo"]),
                "tags": dice.sample(["a", "b", "c"], dice.randrange(4)),
                "anchors": dice.choice([[], [], ["a.py"]]),
                **dice.choice(places),
            }
            memory, _ = record(author, RecordArguments.parse({"title": title, "body": title, **given}))
            if dice.random() < 0.3:
                archiving.archive(author, memory.slug)


def test_every_count_is_what_a_click_gives_whatever_is_chosen_and_whoever_looks(
    team, sign_in, settings, monkeypatch
):
    settings.EMBEDDING_MODEL = "none"
    monkeypatch.setattr("memories.views.listing.MAX_MATCHES", 16)
    monkeypatch.setattr("memories.views.listing.PAGE_SIZE", 100)
    dice, clicked = random.Random(0), set()
    generate(team, dice, 60)
    clients = [sign_in(role) for role in ("owner", "member", "viewer")]
    for start in ["", "", "q=restore", "q=restroe+cache", "archived=1", "archived=1&q=cache"] * 3:
        client, address = dice.choice(clients), f"/t/{team.slug}/memories/?"
        page = client.get(address + start).context
        for _ in range(4):
            options = [
                (facet, one) for facet, some in page["facets"].items() for one in some if not one.chosen
            ]
            if not options:
                break
            facet, option = dice.choice(options)
            page = client.get(address + option.query).context
            assert len(listed(page)) == page["page"].paginator.count == option.number, option.query
            clicked.add(facet)
    assert clicked == page["facets"].keys()


def test_counts_follow_changes_and_leave_out_others_personal_memories(team, get, owner):
    slug = owner.record(tags=["before"], repository=API)
    owner.record("Mine", tags=["private"], scope="personal")
    owner.call("revise_memory", slug=slug, expected_version=1, tags=["after"])
    owner.call("refile_memory", slug=slug, scope="repository", repository=WEB)
    facets = get()["facets"]
    assert [(one.value, one.number) for one in facets["tag"] + facets["repository"]] == [
        ("after", 1),
        (WEB, 1),
    ]
    with in_team(team.id):
        assert not FacetTotal.objects.filter(value__in=["before", API]).exists()


def test_a_search_lists_every_memory_with_its_words_beyond_those_ranked_by_meaning(
    get, owner, settings, monkeypatch
):
    settings.EMBEDDING_MODEL = "none"
    monkeypatch.setattr("memories.search.ranking._RANKED_BY_MEANING", 2)
    weakest = owner.record("Notes", body="Among many other things, there is a cache.", repository=WEB)
    for number in range(5):
        owner.record(f"Cache {number}", repository=API)
    assert (
        listed(get("q=cache"))[5:] == listed(get(urlencode({"q": "cache", "repository": WEB}))) == [weakest]
    )


def test_archived_memories_are_found_by_body_typo_and_meaning_but_never_recalled(team, get, owner):
    slug = owner.record(
        "Rotate the TLS certificate", body="Run certbot renew before it expires each quarter."
    )
    other = owner.record("Deploys go out on Tuesdays")
    team.work()
    for archived in (slug, other):
        owner.call("archive_memory", slug=archived)
    for text in ("certbot", "certbto", "our SSL cert is about to lapse"):
        assert listed(get(urlencode({"q": text, "archived": 1}))) == [slug], text
        assert listed(get(urlencode({"q": text}))) == []
        recalled = owner.call("recall", query=text)
        assert recalled["results"] == recalled["leads"] == []
