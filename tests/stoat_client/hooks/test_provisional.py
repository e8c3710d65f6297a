"""Memories from commits ask for no upkeep until someone confirms one."""

from memories.review.queries import review_lists
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from stoat_common.commits import COMMIT_TAG
from streams.models import Event
from streams.tenancy import in_team
from streams.tenancy.principal import Principal
from tests.support.clones import EDITED, RETRY


def import_commits(clone, *titles):
    anchoring = hash_anchors(find_checkout(clone.folder), [RETRY])
    shared = {"kind": "decision", "tags": [COMMIT_TAG], "repository": "acme/api", **anchoring}
    steps = [{"type": "MemoryRecorded", "arguments": {"title": one, "body": one, **shared}} for one in titles]
    with clone.logged_in() as server:
        return [outcome["slug"] for outcome in server.call("import_memories", {"steps": steps})["outcomes"]]


def in_review(team):
    team.work()
    with in_team(team.id):
        lists = review_lists(Principal.server(team.id))
        announced = Event.objects.filter(type="AnchorDrifted").count()
        return [memory.slug for memory in lists["drifted"]], lists["duplicates"].count(), announced


def test_they_stay_out_of_the_briefing_check_stop_hook_and_review_until_confirmed(
    mine, owner, team, start_session
):
    slugs = import_commits(mine, *(f"Retry gives up after attempt {number}" for number in range(3)))
    session = start_session(mine)
    assert "Retry gives up" not in session.briefing
    assert session.after_edit("src/app.py").count("Retry gives up") == 2

    mine.push({"src/app.py": EDITED})
    assert mine.get(slugs[0])["trust"] == "stale"
    assert session.stop() == ""
    assert mine.stoat("check").returncode == 0
    assert mine.tool("review_memories")["memories"] == []
    assert in_review(team) == ([], 0, 0)
    assert owner.call("review_memories")["memories"] == []

    version = mine.tool("confirm_memory", slug=slugs[0])["version"]
    assert start_session(mine, "two").briefing.count("Retry gives up") == 1
    mine.push({"src/app.py": EDITED.replace("failed", "broke")})
    assert [memory["slug"] for memory in mine.tool("review_memories")["memories"]] == slugs[:1]
    assert in_review(team) == (slugs[:1], 0, 1)

    mine.tool("confirm_memory", slug=slugs[0], withdraw=version)
    assert mine.get(slugs[0])["provisional"]


def test_a_files_recorded_memories_come_before_its_commits(mine):
    recorded = mine.record(RETRY)
    import_commits(mine, "Retry was chosen later")

    assert [one["slug"] for one in mine.tool("recall", path="src/app.py", limit=1)["results"]] == [recorded]


def test_rewording_one_adopts_it_and_a_tag_alone_makes_none(mine, owner):
    [slug] = import_commits(mine, "Retry gives up")
    mine.tool("revise_memory", slug=slug, expected_version=1, body="After three attempts.")
    tagged = mine.record(RETRY, tags=[COMMIT_TAG])

    assert "provisional" not in owner.get(slug) | owner.get(tagged)
