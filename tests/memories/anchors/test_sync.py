import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memories.anchors import checkouts, findings
from memories.anchors.models import TEAM, Checkout
from memories.anchors.team_view import reset_team_view
from stoat_client.anchors import sync as syncing
from stoat_client.anchors.cache import anchored_paths
from stoat_client.connection import Server
from stoat_client.errors import Unreachable
from stoat_client.fingerprints import sources
from stoat_client.git import find_checkout
from streams.tenancy import in_team
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.teams import API


@pytest.fixture
def server(theirs):
    with theirs.logged_in() as server:
        yield server


def test_one_edit_parses_one_file_and_no_edit_parses_none(mine, monkeypatch):
    files = {f"module{number}.py": f"def f{number}():\n    return {number}\n" for number in range(5)}
    mine.commit(files)
    mine.record(*(f"module{number}.py#f{number}" for number in range(5)))
    mine.commit({"module0.py": "", "module1.py": "def f1():\n    return None\n"})
    mine.sync()
    parsed, read_outline = [], sources.read_outline
    monkeypatch.setattr(
        sources, "read_outline", lambda *given: parsed.append(given[1]) or read_outline(*given)
    )

    mine.sync()
    assert parsed == []
    mine.write({"module2.py": "def f2():\n    return None\n"})
    mine.sync()
    assert parsed == ["module2.py"] * 2  # as it is, and as it was, to weigh the change


def test_reports_and_anchors_travel_in_batches(mine, theirs, owner, monkeypatch):
    names = [f"file{number}.txt" for number in range(7)]
    mine.push({name: name for name in names})
    slug = mine.record(*names)
    mine.push({names[0]: "other"})
    theirs.pull()
    monkeypatch.setattr("stoat_client.anchors.reporter.BATCH_FINDINGS", 2)
    monkeypatch.setattr(checkouts, "WANTED_PAGE_SIZE", 3)

    for memory in (theirs.get(slug), owner.get(slug)):
        assert [anchor["state"] for anchor in memory["anchors"]] == ["changed", *["valid"] * 6]


def test_a_lost_or_damaged_cache_changes_no_answer(mine):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})
    for path in (mine.home / "anchors/checkouts").iterdir():
        path.write_text('{"cut off')
    assert mine.state(slug) == "changed"

    shutil.rmtree(mine.home)
    mine.write({"src/app.py": APP})
    assert mine.state(slug) == "valid"


def test_a_report_whose_reply_was_lost_does_not_outlive_the_edit(mine, monkeypatch):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})
    mine.sync()
    call = Server.call

    def losing_the_reply(*arguments, **options):
        call(*arguments, **options)
        raise Unreachable("Lost.")

    mine.write({"src/app.py": APP})
    with monkeypatch.context() as patch:
        patch.setattr(Server, "call", losing_the_reply)
        assert "Lost." in mine.refusal("recall")
    mine.write({"src/app.py": EDITED})

    assert mine.state(slug) == "changed"


def test_processes_that_report_one_checkout_at_once_agree(mine, theirs):
    slug = mine.record(RETRY)
    theirs.write({"src/app.py": EDITED})

    with ThreadPoolExecutor() as pool:
        memories = list(pool.map(lambda _: theirs.call("get_memory", slug=slug), range(4)))

    assert [state(memory) for memory in memories] == ["changed"] * 4


def test_a_sync_that_runs_out_of_time_leaves_anchors_unverified(mine, theirs, teammate, server):
    slug = mine.record(RETRY)
    theirs.sync()
    theirs.write({"src/app.py": EDITED})

    name = syncing.synced_checkout_name(server, find_checkout(theirs.folder), seconds=0)

    assert state(teammate.get(slug, checkout=name)) == "not_reported"
    assert theirs.state(slug) == "changed"


def test_the_anchored_paths_are_known_without_the_network(mine, theirs, server):
    checkout = find_checkout(theirs.folder)
    slug = mine.record(RETRY)
    assert anchored_paths(server.login, checkout) is None

    theirs.record("README.md", title="Readme")
    assert anchored_paths(server.login, checkout) == {"src/app.py", "README.md"}
    theirs.tool("revise_memory", slug=slug, expected_version=1, anchors=[])
    assert anchored_paths(server.login, checkout) == {"README.md"}


def test_a_home_folder_that_cannot_be_written_changes_no_answer(mine, theirs):
    slug = mine.record(RETRY)
    (theirs.home / "anchors").write_text("in the way")

    assert theirs.state(slug) == "valid"
    theirs.write({"src/app.py": EDITED})
    assert theirs.state(slug) == "changed"


def test_a_report_too_dear_to_store_at_once_is_never_half_trusted_and_arrives_whole(mine, owner, monkeypatch):
    names = [f"file{number}.txt" for number in range(4)]
    mine.push({name: name for name in names})
    slug, checkout = mine.record(*names), {"repository": API, "id": "0" * 32}
    ids = [anchor["id"] for anchor in owner.call("report_checkout", **checkout)["wanted"]]
    owner.call("report_checkout", **checkout, findings={key: {"state": "valid"} for key in ids})
    dear = {"state": "moved", "moved_to": "a.txt", "changed_uses": ["name " * 300] * 50}

    reply = owner.call("report_checkout", **checkout, findings=dict.fromkeys(ids, dear))

    assert len(reply["wanted"]) == 3
    assert owner.get(slug, checkout=checkout)["trust"] == "unverified"
    mine.push(dict.fromkeys(names, "other"))
    monkeypatch.setattr(findings, "REQUEST_BUDGET", 1)
    for memory in (mine.get(slug), owner.get(slug)):
        assert [anchor["state"] for anchor in memory["anchors"]] == ["changed"] * 4


def test_names_in_a_report_are_stored_without_secrets_or_invisible_characters(mine, owner):
    slug, checkout = mine.record(RETRY), {"repository": API, "id": "0" * 32}
    [wanted] = owner.call("report_checkout", **checkout)["wanted"]
    finding = {"state": "moved", "moved_to": "a\u200b.py", "changed_uses": [f"key {owner.token}"]}

    owner.call("report_checkout", **checkout, findings={wanted["id"]: finding})

    [anchor] = owner.get(slug, checkout=checkout)["anchors"]
    assert (anchor["moved_to"], anchor["changed_uses"][0].strip()) == ("a.py", "key")


def test_a_recall_is_one_request_until_either_side_has_news(mine, theirs, owner, gateway):
    theirs.environment["STOAT_URL"] = gateway.url
    slug = mine.record(RETRY)

    def recall():
        gateway.requests.clear()
        return sorted(state(memory) for memory in theirs.tool("recall", path=".")["results"])

    recall()
    assert (recall(), gateway.operations) == (["valid"], ["recall"])
    mine.record(title="An event that concerns no anchor")
    assert (recall(), gateway.operations) == (["valid"], ["recall"])
    mine.record("README.md", title="A teammate's new anchor")
    assert recall() == ["valid", "valid"]
    theirs.write({"src/app.py": EDITED})
    assert recall() == ["changed", "valid"]

    commit = theirs.commit()
    assert (recall(), gateway.operations) == (["changed", "valid"], ["recall"])
    assert owner.get(slug)["trust"] == "trusted"
    theirs.git("push", "--quiet", "origin", "HEAD")
    recall()
    assert (owner.get(slug)["trust"], owner.get(slug)["judged"]["commit"]) == ("stale", commit)


def test_a_recall_repairs_a_team_view_or_a_checkout_that_the_server_has_dropped(mine, team, owner):
    slug = mine.record(RETRY)
    mine.tool("recall")

    reset_team_view(team.operator, API)
    mine.tool("recall")
    assert owner.get(slug)["trust"] == "trusted"

    with in_team(team.id):
        Checkout.objects.exclude(owner=TEAM).delete()
    assert [state(memory) for memory in mine.tool("recall")["results"]] == ["valid"]
