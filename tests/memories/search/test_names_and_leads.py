"""What finds a memory beside its words, and what recall offers when nothing quite matches."""

from concurrent.futures import ThreadPoolExecutor

from memories.search.models import IndexedMemory, Posting, SectionEmbedding
from streams.tenancy import in_team, try_lock, writing
from tests.support.teams import API, WEB


def test_a_version_is_found_by_its_start_and_with_or_without_its_v(words_alone, owner, found):
    pinned = owner.record("The driver is pinned", body="Stay on v3.8.12, and on node-20.11.1-alpine.")
    other = owner.record("The linter is pinned", body="Stay on 4.12.8.")

    for query in ("3.8.12", "v3.8.12", "3.8", "v3.8", "20.11.1", "20.11", "driver 3.8.12"):
        assert found(owner, query)[0] == pinned, query
    assert found(owner, "v4.12")[0] == other
    assert found(owner, "5.9") == []


def test_a_memory_is_found_by_its_slug_and_by_its_present_anchors(either_way, team, owner, found):
    anchors = ["billing/ledger.py#Journal.post_entry", "deploy.sh#L10-L24"]
    slug = owner.record("Amounts are whole cents", slug="zebra-rule", anchors=anchors, repository=API)
    owner.record("Deploys go out on Tuesdays", repository=API)
    team.work()

    for query in (
        "zebra-rule",
        "zebra",
        "post_entry",
        "Journal.post_entry",
        "ledger.py",
        "billing/ledger.py",
    ):
        assert found(owner, query, repository=API)[:1] == [slug], query
    assert found(owner, "L10", repository=API) == []

    owner.call("revise_memory", slug=slug, expected_version=1, anchors=["tax.py#vat_rate"])
    assert (found(owner, "vat_rate", repository=API), found(owner, "post_entry", repository=API)) == (
        [slug],
        [],
    )
    owner.call("revise_memory", slug=slug, expected_version=2, title="Amounts are decimals")
    assert found(owner, "zebra-rule", repository=API) == [slug]


def test_a_search_does_not_give_away_anchors_that_the_caller_cannot_see(words_alone, team, owner, found):
    owner.record("Web note", repository=WEB)
    owner.record("API note", repository=API)
    owner.record("Amounts are cents", scope="global", repository=WEB, anchors=["payroll.py#bonus"])

    assert found(team.agent(repositories=[API]), "payroll bonus", everywhere=True) == []


def test_the_worker_indexes_again_what_an_earlier_version_indexed_and_keeps_its_vectors(team, owner, found):
    slug = owner.record("Amounts are whole cents", anchors=["ledger.py#reconcile"], repository=API)
    team.work()
    with writing(team.id):
        Posting.objects.filter(term="reconcil").delete()
        IndexedMemory.objects.update(names=0)
        stored_rows = list(SectionEmbedding.objects.extra(select={"row": "xmin::text"}).values_list("row"))
    with in_team(team.id), ThreadPoolExecutor(1) as second_worker:
        assert try_lock("reindexing")
        second_worker.submit(team.work).result()
    assert found(owner, "reconcile", repository=API) == []

    team.work()

    assert found(owner, "reconcile", repository=API) == [slug]
    with in_team(team.id):
        assert (
            list(SectionEmbedding.objects.extra(select={"row": "xmin::text"}).values_list("row"))
            == stored_rows
        )


def test_near_misses_come_as_leads_and_never_as_results(team, owner, five):
    question = "the browser test sometimes fails"
    [best, *_] = owner.call("recall", query=question, min_relevance=0)["results"]
    just_above = {"query": question, "min_relevance": best["relevance"] + 0.01}

    missed = owner.call("recall", **just_above)
    assert (missed["status"], missed["results"]) == ("NO_MATCH", [])
    assert missed["leads"] == [{"slug": "flaky", "title": "The checkout test is flaky in Firefox"}]
    assert "flaky" not in [lead["slug"] for lead in owner.call("recall", query=question)["leads"]]
    assert owner.call("recall", query="how long to roast a chicken")["leads"] == []

    successor = owner.record("Playwright waits by itself")
    owner.call("link_memories", slug=successor, relation="supersedes", target="flaky")
    assert [lead["slug"] for lead in owner.call("recall", **just_above)["leads"]] == [successor]


def test_there_are_at_most_three_leads(words_alone, team, owner, record_many):
    record_many(team, [f"Cache note {number}" for number in range(6)])
    record_many(team, [f"Other matter {number}" for number in range(6)])

    missed = owner.call("recall", query="cache payroll invoices")

    assert (missed["status"], len(missed["leads"])) == ("NO_MATCH", 3)


def test_an_empty_plan_or_slug_is_as_if_absent(words_alone, owner, found):
    slug = owner.record("Install with yarn", slug="", plan="", scope="", repository=API)

    assert [slug] == ["install-with-yarn"] == found(owner, "yarn", plan="", path="", repository=API)
    assert owner.call("next_ready", plan="")["nodes"] == []
    assert owner.call("refile_memory", slug=slug, scope="global", plan="")["version"] == 2
