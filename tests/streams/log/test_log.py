from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import DatabaseError

from memories.actions import archiving
from memories.models import Memory
from streams import log
from streams.log.replay import rebuild
from streams.models import Event
from streams.tenancy import in_team, writing
from tests.support.teams import API


def stored(team, *columns):
    with in_team(team.id):
        return list(Event.objects.order_by("position").values_list(*columns))


def test_a_reader_that_follows_racing_writers_misses_no_event(team, owner):
    seen, cursor = [], 0
    with ThreadPoolExecutor(6) as pool:
        writes = [pool.submit(owner.record, f"Note {chr(0x4E00 + number)} x{number}") for number in range(60)]
        while len(seen) < len(writes):
            feed = owner.call("events", after=cursor, wait=30)
            assert feed["events"]
            seen, cursor = seen + feed["events"], feed["cursor"]

    assert {event["data"]["slug"] for event in seen} == {write.result() for write in writes}
    assert stored(team, "position") == [(position,) for position in range(1, log.head(team.id) + 1)]


def test_a_refused_write_leaves_no_gap_and_no_side_effect(team, owner):
    owner.record("Taken")
    before = log.head(team.id)

    owner.refusal("record_memory", title="x", body="x", kind="todo", slug="taken", repository=API)

    assert log.head(team.id) == before
    assert owner.call("list_repositories") == {"repositories": []}


def test_a_failed_step_inside_a_write_takes_only_its_own_events_with_it(team, owner):
    kept, undone = owner.record("Kept"), owner.record("Undone")

    with writing(team.id):
        with suppress(ZeroDivisionError), writing(team.id):
            archiving.archive(team.operator, undone)
            raise ZeroDivisionError
        archiving.archive(team.operator, kept)

    assert [event["data"]["slug"] for event in owner.events(type="MemoryArchived")] == [kept]
    assert (owner.get(kept)["archived"], owner.get(undone)["archived"]) == (True, False)


@pytest.mark.parametrize(
    "tamper",
    [lambda events: events.update(actor={}), lambda events: events.update(text={}), lambda e: e.delete()],
)
def test_stored_events_cannot_be_changed(team, owner, tamper):
    owner.record()

    with pytest.raises(DatabaseError, match="append-only"), writing(team.id):
        tamper(Event.objects.filter(type="MemoryRecorded"))


def test_what_people_wrote_is_only_in_the_erasable_part_of_an_event(team, owner):
    slug = owner.record("zq title", body="zq body", tags=["zq-tag"])
    owner.call("revise_memory", slug=slug, expected_version=1, title="zq again")
    owner.call("link_memories", slug=owner.record("Other"), relation="explains", target=slug)
    owner.call("archive_memory", slug=slug, reason="zq reason")

    with writing(team.id):
        log.erase(Memory.objects.get(slug=slug).id)
    rebuild(team.id)

    assert "zq" not in str(stored(team, "data", "text")) + str(team.snapshots()) + str(owner.events())


def test_a_rebuild_restores_snapshots_that_were_damaged(team, owner):
    slug = owner.record(body="The truth")
    with writing(team.id):
        Memory.objects.update(body="Damaged")

    rebuild(team.id)

    assert owner.get(slug)["body"] == "The truth"
