"""Checkouts with no client, which push their files' git blob ids."""

import json
import os
import re
import subprocess
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from memories.anchors.clientless import listings
from memories.anchors.models import AnchorBlobs, Checkout, ListedFile
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from streams.tenancy import in_team
from tests.support.checkouts import REMOTE
from tests.support.clones import APP, EDITED, FILES, RETRY, Clone, state
from tests.support.teams import API

DOCS = Path(__file__).parents[3] / "docs/clientless.md"
ODD_NAMES = ["café 日本.md", 'say "hi".txt', "it's $HOME %s.txt"]


def run_recipe(folder, agent):
    [recipe] = re.findall(r"```sh\n(files=.*?)```", DOCS.read_text(), re.DOTALL)
    variables = {"STOAT_URL": agent.url, "STOAT_TOKEN": agent.token, "REPOSITORY": API, "NO_PROXY": "*"}
    done = subprocess.run(["sh", "-c", recipe], cwd=folder, env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def push(clone, revision="HEAD", *, whole=False, agent=None):
    """With only the required arguments, unless `whole`."""
    files = {
        line.partition("\t")[2]: line.split()[2] for line in clone.git("ls-tree", "-r", revision).splitlines()
    }
    more = {"total": len(files), "ancestors": clone.git("rev-list", revision).split()} if whole else {}
    arguments = {"repository": API, "commit": clone.git("rev-parse", revision), "files": files, **more}
    return (agent or clone.agent).call("push_file_hashes", **arguments)["checkout"]


def states(agent, checkout, *slugs):
    return [state(agent.get(slug, checkout=checkout)) for slug in slugs]


def record_each(clone, *anchors):
    return [clone.record(anchor, title=f"Note {number}") for number, anchor in enumerate(anchors)]


def test_the_recipe_in_the_docs_gives_a_checkout_that_rest_and_mcp_accept(mine, team):
    names = [*ODD_NAMES, "edited.txt", "gone.txt", "old.txt"]
    mine.push({name: f"{name}\n" for name in names})
    slugs = record_each(mine, *names, RETRY, "README.md#Install")
    mine.git("mv", "old.txt", "src/new.txt")
    mine.git("rm", "--quiet", "gone.txt")
    unanchorable = dict.fromkeys(("tab\there", "new\nline", "back\\slash", os.fsdecode(b"\xff")), "x")
    mine.commit({"edited.txt": "New\n", "src/app.py": APP + "# More\n", **unanchorable})
    blob = mine.git("rev-parse", "HEAD:README.md")
    many = "".join(f"100644 {blob}\tmany/{number}\n" for number in range(2600))
    subprocess.run(["git", "update-index", "--index-info"], cwd=mine.folder, input=many.encode(), check=True)
    mine.git("commit", "--quiet", "--message", "More than one batch")
    agent = team.agent(access="read")

    checkout = run_recipe(mine.folder / "src", agent)

    expected = [*["valid"] * 3, "changed", "missing", "moved", "file_changed", "valid"]
    assert states(agent, checkout, *slugs) == expected
    assert agent.get(slugs[5], checkout=checkout)["anchors"][0]["moved_to"] == "src/new.txt"
    assert states(mine.agent, checkout, slugs[0]) == ["not_reported"]  # it is another token's

    def over_mcp(method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        return agent.request("POST", "/mcp", json=message, headers=accept).json()["result"]

    offered = {tool["name"]: tool["inputSchema"]["properties"] for tool in over_mcp("tools/list")["tools"]}
    assert "checkout" in offered["recall"].keys() & offered["get_memory"].keys()
    arguments = {"repository": API, "path": "edited.txt", "checkout": checkout}
    [result] = over_mcp("tools/call", name="recall", arguments=arguments)["structuredContent"]["results"]
    assert (result["trust"], result["judged"]["commit"]) == ("stale", mine.git("rev-parse", "HEAD"))


def test_the_worker_stores_verdicts_also_for_memories_recorded_after_the_push(mine, owner, team):
    before = mine.record("README.md", title="Before")
    mine.commit({"README.md": "New\n", "src/app.py": EDITED})
    checkout = push(mine)
    team.work()
    mine.switch("HEAD~")
    after = mine.record("src/app.py", title="After")

    assert states(owner, checkout, before, after) == ["changed", "changed"]
    team.work()
    assert [one["slug"] for one in owner.call("list_stale", checkout=checkout)["memories"]] == [after, before]


def test_nothing_is_stale_in_a_partial_listing_or_where_its_code_has_not_arrived(mine, owner):
    old = mine.git("rev-parse", "HEAD")
    merged = mine.push({"README.md": "Merged\n", "added.txt": "Added\n"})
    slugs = record_each(mine, "README.md", "added.txt")
    mine.branch("work")
    mine.commit({"src/app.py": EDITED, "branch.txt": "Branch\n"})
    mine.write({"draft.txt": "Draft\n"})
    unmerged = [mine.record(name, title=name) for name in ("src/app.py", RETRY, "branch.txt", "draft.txt")]

    assert states(owner, push(mine, old), *slugs) == ["behind", "not_listed"]
    assert states(owner, push(mine, old, whole=True), *slugs) == ["behind", "no_history"]
    assert states(owner, push(mine, merged, whole=True), *unmerged) == ["awaiting_merge"] * 4
    mine.git("checkout", "--quiet", "-b", "older", old)
    mine.commit({"README.md": "On a branch that began before\n"})
    assert states(owner, push(mine, whole=True), slugs[0]) == ["no_history"]
    batch = owner.call(
        "push_file_hashes", repository=API, commit="a" * 40, files={}, total=3, ancestors=[merged]
    )
    assert (batch["complete"], states(owner, batch["checkout"], *slugs)) == (False, ["not_listed"] * 2)


def test_a_change_that_awaits_its_merge_applies_in_a_listing_of_its_branch(mine, owner):
    slug = mine.record(RETRY, title="Before")
    mine.branch("work")
    mine.commit({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, title="After", anchors=[RETRY])

    seen = [owner.get(slug, checkout=push(mine, revision)) for revision in ("main", "work")]

    assert [(one["title"], one["trust"]) for one in seen] == [("Before", "trusted"), ("After", "trusted")]


def test_blob_ids_follow_line_endings_filters_and_uncommitted_files_in_a_sha256_repository(owner, tmp_path):
    clone = Clone(tmp_path / "clone", owner, tmp_path / "home")
    clone.folder.mkdir()
    clone.git("init", "--quiet", "--object-format=sha256")
    clone.git("remote", "add", "origin", REMOTE)
    clone.git("config", "filter.upper.clean", "tr a-z A-Z")
    attributes = "*.bat text eol=crlf\n*.up filter=upper\n"
    clone.commit({".gitattributes": attributes, "a.bat": "one\r\n", "a.up": "one\n", "plain.txt": "one\n"})
    clone.write({"b.bat": "two\r\n", "b.up": "two\n"})
    slugs = record_each(clone, "a.bat", "a.up", "plain.txt", "b.bat", "b.up")

    clone.commit({"plain.txt": "one\r\n"})

    assert states(owner, push(clone), *slugs) == ["valid"] * 5
    clone.commit({"b.up": "three\n"})
    assert states(owner, push(clone), slugs[-1]) == ["changed"]
    short = {"repository": API, "commit": "a" * 64, "files": {"a.bat": "a" * 40}}
    assert owner.refusal("push_file_hashes", **short)["field"] == "files"


def test_older_baselines_gain_blob_ids_from_a_client_that_may_write(mine, owner, team, make_clone):
    slugs = []
    for anchor in ("README.md", RETRY):
        taken = hash_anchors(find_checkout(mine.folder), [anchor])
        fingerprints = taken["baselines"][0]["anchors"][0]["fingerprints"]
        del fingerprints["blobs"], fingerprints["earlier_blobs"]
        slugs.append(owner.record(anchor, repository=API, **taken))
    mine.push({"README.md": "New\n"})
    checkout, events = push(mine), owner.events()
    make_clone(team.agent(access="read")).sync()
    team.work()
    assert states(owner, checkout, *slugs) == ["no_blob"] * 2

    mine.sync()

    assert states(owner, checkout, *slugs) == ["changed", "valid"]
    assert owner.events() == events
    team.work()
    assert [one["slug"] for one in owner.call("list_stale", checkout=checkout)["memories"]] == slugs[:1]
    wanted = owner.call("report_checkout", repository=API, id="0" * 32)["wanted"]
    assert [anchor["completed"] for anchor in wanted] == [True, True]
    with in_team(team.id):
        assert AnchorBlobs.objects.count() == 2


def test_listings_are_bounded_and_expire(mine, owner, team, monkeypatch):
    monkeypatch.setattr(listings, "MAX_FILES_PER_TOKEN", 2 * len(FILES))
    slug = mine.record("README.md")
    oldest, _, latest = (push(mine, mine.commit()) for _ in range(3))
    assert states(owner, oldest, slug) + states(owner, latest, slug) == ["not_reported", "valid"]
    monkeypatch.setattr(listings, "MAX_LISTED_FILES", len(FILES))
    more = {"repository": API, "commit": mine.git("rev-parse", "HEAD"), "files": {"x" * 5000: "a" * 40}}
    assert "at most" in owner.refusal("push_file_hashes", **more)["detail"]

    with in_team(team.id):
        Checkout.objects.update(reported_at=timezone.now() - timedelta(days=3))
    team.work()

    assert states(owner, latest, slug) == ["not_reported"]
    with in_team(team.id):
        assert not ListedFile.objects.exists()
