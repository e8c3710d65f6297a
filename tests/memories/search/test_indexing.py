"""The index follows every write. The `team` fixture also checks it against a rebuilt one."""

from concurrent.futures import ThreadPoolExecutor

from django.db.models import Q

from memories.search import indexing
from memories.search.models import Posting, SectionEmbedding
from memories.search.places import Corpus
from streams.log.replay import rebuild
from streams.tenancy import in_team, writing
from tests.support.teams import API


def test_a_revision_swaps_the_old_words_for_the_new(words_alone, owner, found):
    slug = owner.record("Install with yarn", tags=["frontend"])
    owner.call(
        "revise_memory", slug=slug, expected_version=1, title="Use pnpm", body="Always.", tags=["tools"]
    )
    assert found(owner, "yarn") == found(owner, "pnpm", tags=["frontend"]) == []
    assert found(owner, "pnpm", tags=["tools"]) == [slug]


def test_an_archived_memory_is_in_nothing_that_recall_reads_until_it_is_restored(team, owner, found):
    slug = owner.record("Install with yarn", tags=["frontend"], repository=API)
    team.work()
    owner.call("archive_memory", slug=slug)
    with in_team(team.id):
        assert Corpus.of(team.operator, Q()).blocks == []
        assert [section.archived for section in SectionEmbedding.objects.all()] == [True]
    owner.call("restore_memory", slug=slug)
    assert found(owner, "yarn", repository=API) == [slug]


def test_a_rebuild_brings_back_a_lost_index(words_alone, team, owner, found):
    slug = owner.record("Install with yarn")
    with writing(team.id):
        Posting.objects.all().delete()
    assert found(owner, "yarn") == []
    rebuild(team.id)
    assert found(owner, "yarn") == [slug]


def test_writers_at_once_lose_no_words_across_blocks(words_alone, owner, found, monkeypatch):
    def write(number):
        slug = owner.record(f"Shared words {number}")
        if number % 3 == 0:
            owner.call("archive_memory", slug=slug)
            return None
        owner.call("revise_memory", slug=slug, expected_version=1, body="Shared again")
        return slug

    monkeypatch.setattr(indexing, "BLOCK_SIZE", 4)
    with ThreadPoolExecutor(6) as writers:
        live = set(writers.map(write, range(24))) - {None}
    assert set(found(owner, "shared again", limit=50)) == live
