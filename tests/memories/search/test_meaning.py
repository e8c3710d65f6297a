"""Recall with the default model."""

import pytest

from memories.search import hnsw
from memories.search.ranking import search, search_widely
from streams.log.replay import rebuild
from streams.sql import run
from streams.tenancy import in_team
from tests.support.teams import API, WEB

pytestmark = pytest.mark.usefixtures("model")

PARAPHRASE = "ssl cert is outdated"


def pending(agent):
    return agent.call("status")["pending_embeddings"]


def test_a_memory_is_found_by_a_question_that_shares_no_word_with_it(five, owner):
    answer = owner.call("recall", query=PARAPHRASE)
    assert (answer["status"], answer["semantic"], answer["results"][0]["slug"]) == ("FOUND", True, "tls")


def test_a_memory_is_found_by_its_words_before_the_worker_has_run(five, owner, found):
    slug = owner.record("Kafka consumers lag after a rebalance")
    assert pending(owner) == 1
    assert found(owner, "consumer lag") == [slug]


def test_meaning_deep_in_a_long_body_is_found_and_shown(team, owner):
    filler = "Invoices are numbered by year and printed on recycled paper for the archive.\n" * 40
    owner.record("Office handbook", body=f"{filler}{'Run certbot to renew an expired TLS certificate. ' * 8}")
    team.work()
    [result] = owner.call("recall", query="ssl outdated", min_relevance=0.2)["results"]
    assert "certbot" in result["excerpt"]


def test_a_revised_memory_is_no_longer_found_by_its_old_meaning(five, team, owner, found):
    owner.call(
        "revise_memory", slug="tls", expected_version=1, title="Lunch", body="The canteen shuts at two."
    )
    assert found(owner, PARAPHRASE) == []
    team.work()
    assert found(owner, "when does the cafeteria close") == ["tls"]


def test_vectors_outlive_a_rebuild_and_a_refile(five, team, owner, found):
    owner.call("refile_memory", slug="tls", scope="repository", repository=API)
    owner.call("revise_memory", slug="tls", expected_version=2, kind="how-to")
    rebuild(team.id)
    assert pending(owner) == 0
    assert found(owner, PARAPHRASE, repository=API) == ["tls"]
    assert found(owner, PARAPHRASE) == []


def test_a_limited_token_counts_only_the_embeddings_that_it_may_know_of(team, owner):
    owner.record(repository=API)
    owner.record(repository=WEB)
    assert (pending(owner), pending(team.agent(repositories=[API]))) == (2, 1)


def test_a_team_that_outgrows_a_scan_gets_a_graph_and_the_same_answers(
    five, team, owner, found, record_many, monkeypatch
):
    def graph_scans():
        with in_team(team.id):
            search(team.operator, PARAPHRASE, limit=5)
            return run(
                "SELECT pg_stat_get_xact_numscans(oid) FROM pg_class WHERE relname LIKE %(name)s",
                name=f"graph\\_{team.id}\\_%",
            )

    record_many(team, [f"SSL certificate {number} has expired" for number in range(150)], repository=WEB)
    team.work()
    questions = [{}, {"repository": WEB}, {"repository": WEB, "kinds": ["gotcha"]}]
    scanned = [found(owner, PARAPHRASE, **question) for question in questions]
    assert graph_scans() == []
    monkeypatch.setattr(hnsw, "SCAN_LIMIT", 3)
    team.work()
    assert graph_scans()[0][0] > 0
    assert [found(owner, PARAPHRASE, **question) for question in questions] == scanned
    assert scanned[0] == ["tls"]
    owner.call("archive_memory", slug="tls")
    with in_team(team.id):
        [(definition,)] = run(
            "SELECT indexdef FROM pg_indexes WHERE indexname LIKE %(name)s", name=f"graph\\_{team.id}\\_%"
        )
        assert "NOT archived" in definition
        assert len(search_widely(team.operator, PARAPHRASE, limit=5, archived=True).hits) == 1
    assert found(owner, PARAPHRASE) == []
