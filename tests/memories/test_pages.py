from datetime import timedelta

import pytest

from memories.anchors.models import CachedTrust
from streams.tenancy import in_team
from tests.support.plans import WorkedPlan
from tests.support.teams import API, WEB


@pytest.fixture
def get(team, sign_in):
    client = sign_in("member")
    return lambda page, /, **query: client.get(f"/t/{team.slug}/{page}", query)


@pytest.fixture
def post(team, sign_in):
    client = sign_in("member")
    return lambda page, **form: client.post(f"/t/{team.slug}/{page}", form)


def listed(response):
    return [card.slug for card, _ in response.context["rows"]]


def facet(response, name):
    return {option.value: option.number for option in response.context["facets"][name]}


def in_review(get, name):
    return [sorted(card.slug for _, card in group) for _, group in get("review/", show=name).context["rows"]]


@pytest.mark.parametrize("q", ["", "restore"])
def test_each_facet_counts_and_narrows_with_a_query_and_without(get, owner, teammate, q):
    first = owner.record("Restore one", repository=API, tags=["ci", "slow"], anchors=["a.py"])
    second = teammate.record("Restore two", repository=WEB, tags=["ci"], kind="how-to")
    third = teammate.record("Restore three")
    everything = get("memories/", q=q)
    assert facet(everything, "kind") == {"gotcha": 2, "how-to": 1}
    assert facet(everything, "scope") == {"repository": 2, "global": 1}
    assert facet(everything, "repository") == {API: 1, WEB: 1}
    assert facet(everything, "tag") == {"ci": 2, "slow": 1}
    assert facet(everything, "author") == {teammate.email: 2, owner.email: 1}
    assert facet(everything, "trust") == {"unanchored": 2, "unverified": 1}
    for chosen, expected in [
        ({"kind": "how-to"}, second),
        ({"scope": "global"}, third),
        ({"repository": API}, first),
        ({"tag": ["ci", "slow"]}, first),
        ({"author": teammate.email, "tag": "ci"}, second),
        ({"trust": "unverified"}, first),
    ]:
        assert listed(get("memories/", q=q, **chosen)) == [expected], chosen


def test_pages_of_the_list_hold_each_memory_once_and_the_newest_first(get, owner, monkeypatch):
    monkeypatch.setattr("memories.views.listing.PAGE_SIZE", 2)
    slugs = [owner.record(f"Note {number}") for number in range(5)]
    assert [slug for page in (1, 2, 3) for slug in listed(get("memories/", page=page))] == slugs[::-1]


def test_an_archived_memory_is_listed_apart_until_it_is_restored(get, post, owner):
    slug = owner.record("Old news")
    post(f"memories/{slug}/archive/", reason="Out of date")
    assert (listed(get("memories/")), listed(get("memories/", archived=1, q="NEWS"))) == ([], [slug])
    assert "Out of date" in get(f"memories/{slug}/history/").text
    post(f"memories/{slug}/restore/")
    assert listed(get("memories/")) == [slug]


def test_a_person_files_and_refiles_a_memory(team, post, owner):
    owner.call("register_repository", repository=API)
    WorkedPlan(team, owner, "id: a, kind: task")
    post(
        "memories/-/new/",
        title="Note",
        body="One\r\nTwo",
        kind="todo",
        tags="A, b",
        place=f"repository:{API}",
    )
    memory = owner.get("note")
    assert (memory["body"], memory["tags"], memory["repository"]) == ("One\nTwo", ["a", "b"], API)
    for place, filed in [("plan:ship", ("plan", "ship")), ("global:", ("global", None))]:
        post("memories/note/refile/", place=place)
        assert (owner.get("note")["scope"], owner.get("note")["plan"]) == filed


def test_a_refused_memory_names_the_cause_and_keeps_the_text(post, owner):
    body = f"Keep this line.\nThe token is {owner.token}"
    form = post("memories/-/new/", title="Note", body=body, kind="todo", place="global:").context["form"]
    assert "line 2" in form.errors["body"][0].lower()
    assert form["body"].value() == body
    assert owner.events() == []


def test_an_edit_leaves_alone_what_the_person_did_not_touch(post, owner):
    slug = owner.record("Note", body="\nOne\nTwo\n", tags=["a,b"])
    post(f"memories/{slug}/vouch/", version=1)
    before = owner.get(slug)
    as_a_browser_sends_it = before["body"].replace("\n", "\r\n")
    post(
        f"memories/{slug}/edit/",
        title="Note",
        body=as_a_browser_sends_it,
        tags='["a,b"]',
        kind="todo",
        version=1,
    )
    after = owner.get(slug)
    assert after["kind"] == "todo"
    assert [after[name] for name in ("body", "tags", "vouched_by")] == [
        before["body"],
        ["a,b"],
        before["vouched_by"],
    ]


def test_emptying_the_tags_removes_them(post, owner):
    slug = owner.record("Note", tags=["ci"])
    post(f"memories/{slug}/edit/", title="Note", body="Note", tags="", kind="gotcha", version=1)
    assert owner.get(slug)["tags"] == []


def test_a_memory_shows_its_anchors_on_the_default_branch_and_in_checkouts(get, sample):
    states = get("memories/retry-ceiling/").context["states"]
    assert [(place.branch, [anchor.state for anchor in judged.anchors]) for place, judged in states] == [
        ("main", ["changed", "valid"]),
        ("refunds", ["valid", "valid"]),
    ]
    assert "billing/amounts.py#split" in get("memories/split-in-cents/").text


def test_a_memory_comes_to_review_after_two_weeks_unmerged(team, get, sample):
    for days, expected in [(13, []), (2, [["invoice-numbers"]])]:
        with in_team(team.id):
            verdict = CachedTrust.objects.get(of_team_view=True, memory__slug="invoice-numbers")
            verdict.awaiting_merge, verdict.since = True, verdict.since - timedelta(days=days)
            verdict.save()
        assert in_review(get, "unmerged") == expected


def test_a_contradiction_leaves_review_when_it_is_unlinked_or_one_side_is_archived(get, post, owner):
    one, other = owner.record("Port is 5432"), owner.record("Port is 5433")
    link = {"slug": one, "relation": "contradicts", "target": other}
    owner.call("link_memories", **link)
    assert in_review(get, "contradictions") == [[one, other]]
    assert post(f"memories/{other}/unlink/?review=contradictions", **link).url.endswith("show=contradictions")
    assert in_review(get, "contradictions") == []
    owner.call("link_memories", **link)
    post(f"memories/{other}/archive/")
    assert in_review(get, "contradictions") == []


def test_duplicates_are_found_once_and_stay_dismissed_until_reworded(team, get, post, owner):
    older = owner.record("Restore fails until the NuGet cache is cleared", slug="older")
    newer = owner.record("Restore fails unless the NuGet cache is cleared", slug="newer")
    owner.record("Invoices have no gaps")
    team.work()
    assert in_review(get, "duplicates") == [[newer, older]]
    post(f"review/{newer}/differs-from/{older}/")
    owner.call("revise_memory", slug=older, expected_version=1, tags=["ci"])
    team.work()
    assert in_review(get, "duplicates") == []
    owner.call(
        "revise_memory", slug=older, expected_version=2, title="Restore fails till the NuGet cache is cleared"
    )
    team.work()
    assert in_review(get, "duplicates") == [[newer, older]]
    post(f"memories/{newer}/link/", relation="supersedes", target=older)
    assert in_review(get, "duplicates") == []


def test_a_new_memory_has_no_place_until_one_is_chosen(get, post, owner):
    assert '<option value="" selected>' in get("memories/-/new/").text
    form = post("memories/-/new/", title="Note", body="Text", kind="todo", place="").context["form"]
    assert (form.errors, owner.events()) == ({"place": ["Choose where this belongs."]}, [])


def test_a_long_list_of_links_comes_a_page_at_a_time(get, owner, monkeypatch):
    monkeypatch.setattr("memories.presentation.MAX_LINKS", 2)
    hub, *others = (owner.record(f"Note {number}") for number in range(4))
    for other in others:
        owner.call("link_memories", slug=other, relation="contradicts", target=hub)

    first = owner.get(hub)
    rest = owner.get(hub, links_after=first["links_next"])

    assert [[link["source"] for link in page["links"]] for page in (first, rest)] == [others[:2], others[2:]]
    assert (first["contradicts"], rest["links_next"]) == (others[:2], None)
    assert "?links_after=2" in get(f"memories/{hub}/").text
    assert [link.source for link in get(f"memories/{hub}/", links_after=2).context["memory"].links] == others[
        2:
    ]


def test_recall_review_the_briefing_and_pages_agree_on_what_is_superseded(get, owner):
    old, middle, new, rival = (
        owner.record(title, repository=API) for title in ("Yarn", "Npm", "Pnpm", "Bun")
    )
    owner.call("link_memories", slug=middle, relation="supersedes", target=old)
    owner.call("link_memories", slug=new, relation="supersedes", target=middle)
    owner.call("link_memories", slug=rival, relation="contradicts", target=old)

    for archived, successors, current in [(middle, [new], {new, rival}), (new, [], {old, rival})]:
        owner.call("archive_memory", slug=archived)
        assert {one["slug"] for one in owner.call("recall", repository=API)["results"]} == current
        assert {one["slug"] for one in owner.call("briefing", repository=API)["memories"]} == current
        assert get(f"memories/{old}/").context["memory"].superseded_by == successors
        assert in_review(get, "contradictions") == ([] if successors else [[rival, old]])


def test_a_tag_with_a_comma_outlasts_an_edit_of_the_others(team, owner, sign_in):
    person, slug = sign_in(), owner.record(tags=["a,b", "old"])
    page = f"/t/{team.slug}/memories/{slug}/edit/"
    shown = person.get(page).context["form"].initial
    owner.call("revise_memory", slug=slug, expected_version=1, tags=["a,b", "old", "theirs"])

    person.post(page, {**shown, "tags": shown["tags"].replace("old", "new")})

    assert owner.get(slug)["tags"] == ["a,b", "theirs", "new"]
