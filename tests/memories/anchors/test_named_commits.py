"""Memories whose author has no client, and names the commit that it worked on."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from memories.review.queries import review_lists
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from streams.tenancy import in_team
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.teams import API


@pytest.fixture
def cloud(team):
    return team.agent(name="cloud")


def record(agent, commit, *anchors, title="Retry gives up"):
    return agent.record(title, repository=API, anchors=list(anchors), commit=commit)


def baseline_events(agent):
    return [event["type"] for event in agent.events() if event["type"].startswith("Baseline")]


def in_review(team):
    with in_team(team.id):
        return [memory.slug for memory in review_lists(team.operator)["unverifiable"]]


def test_the_next_client_that_has_the_commit_takes_the_baseline_there(mine, theirs, cloud, team, make_clone):
    theirs.branch("work")
    commit = theirs.push({"src/app.py": EDITED})
    slug = record(cloud, commit[:7].upper(), RETRY)
    cloud.call("revise_memory", slug=slug, expected_version=1, body="It says that it failed.")
    reader = make_clone(team.agent(access="read"))
    assert (reader.state(slug), mine.state(slug)) == ("no_baseline", "no_baseline")

    mine.git("fetch", "--quiet")
    [result] = mine.tool("recall", query="retry")["results"]

    assert (state(result), result["version"]) == ("awaiting_merge", 2)
    assert theirs.state(slug) == "valid"
    assert baseline_events(cloud) == ["BaselineTaken"]
    mine.push({"src/app.py": EDITED})  # a squash
    assert mine.get(slug)["trust"] == cloud.get(slug)["trust"] == "trusted"
    mine.write({"src/app.py": APP})
    assert mine.state(slug) == "changed"


def test_of_two_clients_at_once_one_counts_and_none_after_new_anchors(mine, cloud, owner, teammate):
    commit = mine.git("rev-parse", "HEAD")
    kept, revised = record(cloud, commit, RETRY), record(cloud, commit, RETRY, title="Another")
    wanted = owner.call("report_checkout", repository=API, id="0" * 32)["wanted"]
    ids = {anchor["slug"]: anchor["id"] for anchor in wanted}
    [baseline] = hash_anchors(find_checkout(mine.folder), [RETRY])["baselines"]

    def send(agent, slug=kept):
        arguments = {"slug": slug, "anchor": ids[slug], "commit": commit, "baseline": baseline}
        return agent.call("report_baseline", repository=API, **arguments)["accepted"]

    wrong = {"repository": API, "slug": kept, "anchor": ids[kept], "baseline": baseline}
    assert owner.refusal("report_baseline", **wrong, commit="1" * 40)["field"] == "commit"
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(send, [owner, teammate])) == [False, True]
    cloud.call("revise_memory", slug=revised, expected_version=1, anchors=["README.md"], commit=commit)
    assert not send(owner, revised)
    assert (mine.state(kept), mine.state(revised)) == ("valid", "valid")


def test_an_anchor_that_was_not_there_is_reported_to_its_author_and_in_review(
    mine, cloud, owner, team, sign_in
):
    commit = mine.git("rev-parse", "HEAD")
    slug = record(cloud, commit, "README.md", "src/app.py#retyr", "src/new.py")
    assert cloud.call("recall", repository=API)["notice"] is None
    mine.commit({"src/new.py": "LATER = 1\n"})

    mine.sync()

    anchors = cloud.get(slug)["anchors"]
    assert [anchor["reason"] for anchor in anchors] == ["no_baseline", "not_at_commit", "not_at_commit"]
    assert "Nearest: retry" in anchors[1]["problem"]
    recorded = cloud.call("record_memory", title="A", body="B", kind="todo", repository=API)
    for reply in (cloud.call("recall", query="unrelated", repository=API), recorded):
        assert slug in reply["notice"]
        assert "There is no file src/new.py" in reply["notice"]
    assert owner.call("recall", repository=API)["notice"] is None
    assert in_review(team) == [slug]
    for page in ("review/", f"memories/{slug}/"):
        assert "There is no file src/new.py" in sign_in("member").get(f"/t/{team.slug}/{page}").text

    cloud.call("revise_memory", slug=slug, expected_version=1, anchors=[RETRY], commit=commit)

    assert (cloud.call("recall", repository=API)["notice"], in_review(team)) == (None, [])
    assert mine.state(slug) == "valid"


def test_a_commit_that_never_arrives_ends_up_in_review_and_a_branch_does_not_pass_for_it(mine, cloud, team):
    mine.git("branch", "abcdef1")
    slug = record(cloud, "abcdef1", RETRY)

    assert (mine.state(slug), in_review(team)) == ("no_baseline", [])
    assert "commit abcdef1" in cloud.get(slug)["anchors"][0]["problem"]
    with mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(days=4)):
        assert in_review(team) == [slug]
        mine.tool("confirm_memory", slug=slug)
        assert in_review(team) == []


def test_a_client_outside_any_checkout_may_name_a_commit_too(mine, tmp_path):
    slug = mine.record(RETRY, repository=API, commit=mine.git("rev-parse", "HEAD"), workdir=str(tmp_path))

    assert mine.state(slug) == "valid"


def test_what_is_no_commit_or_has_no_repository_is_refused(cloud):
    note = {"title": "A", "body": "B", "kind": "todo", "anchors": [RETRY]}

    for place in ({"repository": API, "commit": "HEAD"}, {"scope": "global", "commit": "a" * 40}):
        assert cloud.refusal("record_memory", **note, **place)["field"] == "commit"


def test_a_restored_version_and_an_export_keep_the_baseline_or_the_commit(mine, cloud, owner, make_team):
    taken = record(cloud, mine.git("rev-parse", "HEAD"), RETRY)
    record(cloud, "b" * 40, RETRY, title="Waits")
    mine.sync()
    baselines = owner.call("get_baselines", slug=taken)
    cloud.call("revise_memory", slug=taken, expected_version=1, anchors=[])

    cloud.call("restore_memory", slug=taken, version=1)

    assert owner.call("get_baselines", slug=taken) == baselines
    steps = [memory["history"][0] for memory in owner.call("export_memories")["memories"]]
    assert [step["arguments"].get("commit") for step in steps] == [None, "b" * 40]
    other = make_team().owner
    assert [one["outcome"] for one in other.call("import_memories", steps=steps)["outcomes"]] == ["added"] * 2
    assert other.call("get_baselines", slug=taken) == baselines
