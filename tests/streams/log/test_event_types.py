import uuid
from pathlib import Path

import pytest

from accounts.audit import audit_log
from streams import log
from streams.log.payloads import EVENT_TYPES, EventPayload, payload_of, stored_as
from streams.log.replay import rebuild
from streams.models import Event
from streams.refusals import Unavailable
from streams.tenancy import in_team, writing
from tests.support.teams import API, ScratchTeam


@pytest.fixture
def types_of_this_test():
    before = dict(EVENT_TYPES)
    yield
    EVENT_TYPES.clear()
    EVENT_TYPES.update(before)


def test_no_stored_name_has_changed_and_no_version_has_fallen():
    """Logs hold these names for ever. Add a line for a new type, and never change or remove one."""
    lines = Path(__file__).with_name("stored_events.txt").read_text().splitlines()

    assert {f"{name} {payload.schema_version}" for name, payload in EVENT_TYPES.items()} == set(lines)


def test_every_payload_class_with_no_subclass_declares_its_own_stored_type():
    def leaves(base):
        for child in base.__subclasses__():
            yield from leaves(child) if child.__subclasses__() else [child]

    in_apps = [leaf for leaf in leaves(EventPayload) if leaf.__module__.endswith("events")]

    assert [leaf for leaf in in_apps if "stored_type" not in vars(leaf)] == []


def test_an_old_event_is_upcast_through_each_version_into_a_renamed_class(types_of_this_test):
    @stored_as("Waited", version=3)
    class Delay(EventPayload, frozen=True):
        milliseconds: int

        @classmethod
        def upcast(cls, fields, version):
            if version == 1:
                return {"seconds": fields["minutes"] * 60}
            return {"milliseconds": fields["seconds"] * 1000}

    stored = {1: {"minutes": 2}, 2: {"seconds": 120}, 3: {"milliseconds": 120_000}}

    for version, data in stored.items():
        assert payload_of(Event(type="Waited", schema_version=version, data=data)) == Delay(
            milliseconds=120_000
        )


def test_events_from_a_newer_process_are_listed_without_their_data_and_never_replayed(
    http, types_of_this_test
):
    team = ScratchTeam(http)
    slug = team.owner.record(repository=API)

    @stored_as("MemoryPolished", version=1)
    class Polished(EventPayload, frozen=True):
        shine: int

    @stored_as("TeamPainted", version=1)
    class Painted(EventPayload, frozen=True):
        administrative = True

    with writing(team.id):
        memory = Event.objects.get(type="MemoryRecorded").stream
        log.append(team.operator, uuid.uuid4(), Polished(shine=3), repository=API, subjects=[memory])
        log.append(team.operator, uuid.uuid4(), Painted())
    del EVENT_TYPES["MemoryPolished"], EVENT_TYPES["TeamPainted"]

    last = team.owner.events()[-1]
    assert (last["type"], last["data"]) == ("MemoryPolished", {"slug": slug})
    with in_team(team.id):
        assert audit_log(team.operator).entries[0].summary == "Team painted"
    with pytest.raises(Unavailable, match="A later version of Stoat"):
        rebuild(team.id)
    assert team.owner.get(slug)["slug"] == slug
