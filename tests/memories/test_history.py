"""Reading a memory's history, and going back to a version of it."""

import json
from itertools import pairwise

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.search.ranking import search
from streams.tenancy import in_team
from tests.support.teams import WEB


def test_a_version_comes_back_with_its_anchors_and_is_judged_as_it_was(team, owner, make_checkout):
    client = make_checkout(owner, {"app.py": "def run():\n    return 1\n"})
    client.call("record_memory", title="Run", body="Gives 1", kind="todo", anchors=["app.py#run"])
    client.commit({"app.py": "def run():\n    return 2\n"})
    client.call(
        "revise_memory", slug="run", expected_version=1, body="Gives 2", tags=["t"], anchors=["app.py"]
    )
    owner.call("refile_memory", slug="run", scope="global")
    owner.call("archive_memory", slug="run")

    for _ in range(2):
        assert client.stoat("restore", "run", "--version", "1").stdout == "run is at version 6.\n"

    memory = client.call("get_memory", slug="run")
    assert [memory[name] for name in ("body", "tags", "archived", "scope")] == [
        "Gives 1",
        [],
        False,
        "global",
    ]
    assert ([anchor["target"] for anchor in memory["anchors"]], memory["trust"]) == (["app.py#run"], "stale")
    assert owner.refusal("restore_memory", slug="run", version=2, expected_version=5)["current_version"] == 6
    assert owner.refusal("restore_memory", slug="run", version=7)["field"] == "version"
    owner.call("restore_memory", slug="run", version=2, expected_version=6)
    assert client.call("get_memory", slug="run")["trust"] == "trusted"


def test_a_long_history_is_read_in_bounded_pages(team, owner, sign_in):
    slug = owner.record()
    for version in range(1, 6):
        owner.call(
            "revise_memory", slug=slug, expected_version=version, body=f"v{version + 1} {'😀' * 31_000}"
        )

    versions, after = [], 0
    while after is not None:
        reply = owner.get(slug, include_history=True, history_after=after)
        assert len(json.dumps(reply["history"])) < 1_000_000
        versions += [event["version"] for event in reply["history"]]
        after = reply["history_next"]
    assert versions == [1, 2, 3, 4, 5, 6]

    page = sign_in("viewer").get(f"/t/{team.slug}/memories/{slug}/history/", {"upto": 4})
    [(event, [change])] = page.context["versions"]
    assert (event.version, change.old[:2], change.new[:2], page.context["older"]) == (4, "v3", "v4", 3)


def test_recall_follows_a_long_line_of_succession_in_no_more_queries(team, owner):
    def queries_of_recall():
        with CaptureQueriesContext(connection) as captured, in_team(team.id):
            [hit] = search(owner.principal, "zebra", limit=5).memories()
        return len(captured), hit[1].slug

    slugs = [owner.record("Zebra"), *(owner.record(f"Note {number}", repository=WEB) for number in range(12))]
    for number, (earlier, later) in enumerate(pairwise(slugs)):
        owner.call("link_memories", slug=later, relation="supersedes", target=earlier)
        if number == 1:
            queries, _ = queries_of_recall()
    owner.call("archive_memory", slug=slugs[5])

    count, found = queries_of_recall()
    assert (count <= queries, found) == (True, slugs[-1])
    cycle = owner.refusal("link_memories", slug=slugs[0], relation="supersedes", target=slugs[-1])
    assert "already supersedes" in cycle["detail"]
