import json
import re

import psycopg
import pytest

from memories.anchors.schemas import CheckoutName
from memories.anchors.trust import trust_reports
from memories.models import Memory
from streams.operations.registry import OPERATIONS
from streams.tenancy import in_team
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.plans import plan_text
from tests.support.teams import API

QUERY = "retry gives up"


@pytest.fixture
def statements(monkeypatch):
    """Every SELECT that is sent. Django's own capture misses the named SQL."""
    sent, execute = [], psycopg.Cursor.execute

    def recording(cursor, query, *arguments, **options):
        if re.match(r"\s*(SELECT|WITH)", str(query)):
            sent.append(str(query))
        return execute(cursor, query, *arguments, **options)

    monkeypatch.setattr(psycopg.Cursor, "execute", recording)
    return sent


def test_an_edit_makes_a_memory_stale_in_that_checkout_only(mine, theirs):
    slug = mine.call("record_memory", title="Retry gives up", body="Soon.", kind="gotcha", anchors=[RETRY])[
        "slug"
    ]
    assert theirs.call("recall", query=QUERY)["status"] == "FOUND"

    theirs.write({"src/app.py": EDITED})

    stale = theirs.call("recall", query=QUERY)
    [result] = stale["results"]
    assert (stale["status"], result["slug"], result["trust"]) == ("FALLBACK_REQUIRED", slug, "stale")
    assert (result["integrity"], result["score"], state(result)) == (0, 0, "changed")
    assert mine.call("recall", query=QUERY)["status"] == "FOUND"


def test_results_name_the_checkout_and_the_commit_that_judged_them(mine, owner):
    mine.record(RETRY)
    head = mine.git("rev-parse", "HEAD")

    local, remote = mine.tool("recall", query=QUERY), owner.call("recall", query=QUERY, repository=API)

    assert local["checkout"] == {
        "repository": API,
        "path": str(mine.folder),
        "branch": "main",
        "commit": head,
    }
    for reply, against in ((local, "checkout"), (remote, "team_view")):
        judged = reply["results"][0]["judged"]
        assert (reply["status"], judged["against"], judged["commit"]) == ("FOUND", against, head)


def test_a_stale_result_carries_a_short_diff_of_the_anchored_code_alone(mine):
    mine.record(RETRY)
    mine.commit({"src/app.py": EDITED.replace("Hello", "Hi")})

    [anchor] = mine.tool("recall", query=QUERY)["results"][0]["anchors"]

    assert anchor["diff"].splitlines()[2] == "@@ -5,4 +5,4 @@"
    assert anchor["diff"].endswith('-    return "gave up"\n+    return "failed"')
    assert "Hi" not in anchor["diff"]


def test_diffs_stay_short_however_much_changed(mine):
    names = [f"file{number}.txt" for number in range(12)]
    mine.commit(dict.fromkeys(names, "an old line of some length\n" * 500))
    slug = mine.record(*names)
    mine.write(dict.fromkeys(names, "a new line\n" * 500))

    anchors = mine.get(slug)["anchors"]

    assert anchors[0]["diff"].endswith(f"see `stoat diff {slug}`")
    assert len(json.dumps(anchors)) < 7000


def test_a_weak_intact_match_does_not_hide_a_stale_best_match(mine):
    best = mine.record(RETRY)
    weak = mine.record("README.md", title="The installer may retry a download on a slow mirror")
    mine.write({"src/app.py": EDITED})

    reply = mine.tool("recall", query="retry gives up after three attempts", min_relevance=0)

    assert reply["status"] == "FALLBACK_REQUIRED"
    assert [(one["slug"], one["trust"]) for one in reply["results"]] == [(best, "stale"), (weak, "trusted")]


def test_integrity_is_the_share_of_intact_anchors(mine):
    slug = mine.record(RETRY, "src/app.py#greet", "README.md#Install", "README.md")
    mine.write({"src/app.py": EDITED})

    memory = mine.get(slug)

    assert (memory["integrity"], memory["trust"]) == (0.75, "stale")
    assert [anchor["state"] for anchor in memory["anchors"]] == ["changed", "valid", "valid", "valid"]


def test_a_teammates_new_anchor_counts_at_once_with_no_worker(mine, theirs):
    theirs.write({"src/app.py": EDITED})
    theirs.sync()

    slug = mine.record(RETRY)

    assert theirs.state(slug) == "changed"


def test_an_edit_of_the_same_size_straight_after_a_recall_counts(mine):
    slug = mine.record(RETRY)
    for content, expected in [(APP.replace("done", "gone"), "changed"), (APP, "valid")] * 3:
        mine.write({"src/app.py": content})
        assert mine.state(slug) == expected


def test_a_change_to_what_the_symbol_uses_is_noted_without_lowering_integrity(mine):
    slug = mine.record(RETRY, title="A failing action is run again")
    mine.write({"src/app.py": APP.replace("LIMIT = 3", "LIMIT = 5")})

    memory = mine.get(slug)

    assert (memory["integrity"], memory["anchors"][0]["changed_uses"]) == (1, ["LIMIT"])
    assert "it uses LIMIT, which changed" in mine.stoat("show", slug).stdout


def test_recall_by_path_finds_what_is_anchored_in_a_file_or_a_folder(mine):
    mine.commit({"src/app.pyi": "x: int\n", "src2/other.py": "y = 1\n"})
    retry, stub = mine.record(RETRY), mine.record("src/app.pyi", title="A stub")
    other = mine.record("src2/other.py", title="Something else")
    mine.record(title="Not anchored")

    def found(path, **arguments):
        return {one["slug"] for one in mine.tool("recall", path=path, **arguments)["results"]}

    assert (
        found("src/app.py")
        == found(str(mine.folder / "src/app.py"))
        == found("app.py", workdir="src")
        == {retry}
    )
    assert found("src") == found("./src/") == found(".", workdir="src") == {retry, stub}
    assert found(".") == {retry, stub, other}
    assert found("src", query="stub") == {stub}
    assert found("nowhere") == set()
    assert mine.refusal("recall", path="../x").startswith("path: ")


def test_recall_by_path_follows_a_move(mine):
    slug = mine.record(RETRY)
    mine.git("mv", "src", "lib")

    assert [one["slug"] for one in mine.tool("recall", path="lib")["results"]] == [slug]


def test_a_memory_recorded_in_a_worktrees_subfolder_is_found_in_the_main_checkout(mine, tmp_path):
    mine.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    slug = mine.record("app.py#retry", workdir=str(tmp_path / "tree/src"))
    (tmp_path / "tree/src/app.py").write_text(EDITED)

    here = mine.tool("recall", query=QUERY)
    there = mine.tool("recall", query=QUERY, workdir=str(tmp_path / "tree"))

    assert (here["status"], here["results"][0]["slug"]) == ("FOUND", slug)
    assert here["results"][0]["anchors"][0]["target"] == RETRY
    assert (there["status"], there["checkout"]["path"]) == ("FALLBACK_REQUIRED", str(tmp_path / "tree"))


def test_the_memories_that_come_with_a_claim_are_judged_in_the_claimers_checkout(mine, owner):
    slug = mine.record(RETRY)
    node = f"id: fix, kind: task, title: Retry gives up too soon, repository: {API}"
    owner.call("save_plan", yaml=plan_text(node, slug="retries"))
    mine.write({"src/app.py": EDITED})

    [memory] = mine.tool("claim_node", plan="retries", node="fix")["memories"]

    assert (memory["slug"], state(memory)) == (slug, "changed")


def test_judging_takes_a_constant_number_of_queries_and_none_without_anchors(mine, team, owner, statements):
    mine.record(title="Plain")
    for number in range(4):
        mine.record(RETRY, "README.md", title=f"Anchored {number}")
    principal, counts = owner.principal, []

    with in_team(team.id):
        plain, *anchored = Memory.objects.order_by("created_at")
    for memories in ([plain], anchored[:1], anchored):
        with in_team(team.id):
            statements.clear()
            trust_reports(principal, memories, CheckoutName(repository=API))
            counts.append(len(statements))

    assert counts == [0, 4, 4]


def test_a_recall_with_a_checkout_repeats_no_query(mine, owner, statements):
    mine.record(RETRY)
    arguments = {"query": QUERY, "repository": API, "checkout": {"repository": API}}

    principal = owner.principal
    for extra in ({}, {"path": "src"}):
        statements.clear()
        reply = OPERATIONS["recall"].call(principal, arguments | extra)

        assert len(reply.results) == 1
        assert sum("accounts_repositoryname" in statement for statement in statements) == 1
        assert len(set(statements)) == len(statements)
