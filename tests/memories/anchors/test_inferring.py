"""A memory that is given no anchors is anchored to what its text names."""

import json

from tests.support.clones import APP, EDITED, RETRY
from tests.support.teams import WEB

NOTE = {"title": "Three attempts at most", "body": "After that, `retry()` gives up.", "kind": "gotcha"}


def targets(clone, slug):
    return [anchor["target"] for anchor in clone.get(slug)["anchors"]]


def test_a_memory_is_anchored_to_what_it_names_and_goes_stale_with_it(mine):
    reply = mine.tool("record_memory", **NOTE)

    assert reply["anchored_to"] == targets(mine, reply["slug"]) == [RETRY]
    assert RETRY in reply["notice"]
    assert mine.get(reply["slug"])["trust"] == "trusted"
    mine.write({"src/app.py": EDITED})
    assert mine.get(reply["slug"])["trust"] == "stale"


def test_nothing_is_inferred_if_it_is_declined_given_or_about_more_than_this_repository(mine, owner):
    owner.call("register_repository", repository=WEB)
    cases = [{"anchors": []}, {"scope": "global"}, {"repository": WEB}, {"body": "We retry, then greet."}]
    for case in cases:
        reply = mine.tool("record_memory", **NOTE | case)
        assert ("anchored_to" in reply, targets(mine, reply["slug"])) == (False, []), case

    given = mine.tool("record_memory", **NOTE, anchors=["README.md"])
    assert targets(mine, given["slug"]) == ["README.md"]


def test_a_retry_is_not_doubled_even_if_the_name_has_since_come_to_mean_another_place(mine, owner):
    first = mine.tool("record_memory", **NOTE, idempotency_key="one")

    for files in ({}, {"src/app.py": "", "src/moved.py": APP}, {"src/app.py": APP}):
        mine.write(files)
        for key in ({}, {"idempotency_key": "one"}):
            again = mine.tool("record_memory", **NOTE, **key)
            assert (again["slug"], again["created"], "anchored_to" in again) == (first["slug"], False, False)
    assert len(owner.events(type=["MemoryRecorded"])) == 1


def test_a_queued_memory_is_anchored_to_the_code_as_it_was_and_arrives_once(mine, owner, gateway):
    mine.environment["STOAT_URL"] = gateway.url
    gateway.mode = "down"
    for _ in range(2):
        queued = mine.tool("record_memory", **NOTE)
        assert (queued["queued"], queued["anchored_to"]) == (True, [RETRY])
    mine.write({"src/app.py": EDITED})

    gateway.mode = "up"
    mine.tool("recall")

    assert [result["trust"] for result in mine.tool("recall")["results"]] == ["stale"]
    assert len(owner.events(type=["MemoryRecorded"])) == 1


def test_the_command_says_what_it_anchored_and_has_a_flag_to_decline(mine):
    assert f"Anchored to {RETRY}" in mine.stoat("record", "retry() gives up").stdout

    declined = json.loads(mine.stoat("record", "greet() is polite", "--no-anchors", "--json").stdout)
    assert targets(mine, declined["slug"]) == []
    mine.stoat("revise", "retry-gives-up", "--no-anchors")
    assert targets(mine, "retry-gives-up") == []
