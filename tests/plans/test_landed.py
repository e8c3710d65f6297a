"""Nodes that are done when an anchor holds on the default branch."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from plans.models import Watch
from stoat_server.administration.repositories import fold_repository
from streams.models import Event
from streams.operations.registry import OPERATIONS
from streams.tenancy import in_team
from tests.stoat_server.administration.conftest import Administrator
from tests.stoat_server.administration.test_redaction import redact
from tests.support.plans import WorkedPlan, plan_text
from tests.support.runs import running, scripted_worker
from tests.support.teams import API, WEB

PROPS = "Directory.Packages.props"
BUMPED = f"{PROPS}#Acme.Core contains 7.0.0"
AFTER = "id: after, kind: task, needs: [bump]"


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


def landed(holds=BUMPED, key="bump", **more):
    return {"id": key, "kind": "landed", "repository": API, "holds": holds, **more}


def pinned(version):
    item = f'<PackageVersion Include="Acme.Core" Version="{version}" />'
    return {PROPS: f"<Project><ItemGroup>\n{item}\n</ItemGroup></Project>\n"}


def test_a_bump_is_done_once_it_is_on_the_default_branch_and_a_revert_undoes_it(team, owner, mine, theirs):
    plan = WorkedPlan(team, owner, landed(), AFTER)
    assert (plan.statuses()["bump"], plan.node("bump")["origin"]) == ("unknown", None)
    assert "Nobody has reported" in plan.node("bump")["reason"]
    assert "stoat sync" in plan.node("bump")["reason"]
    assert (
        plan.refusal("report_node", "bump", claim=plan.claim("bump"), note="x", done=True)["field"] == "done"
    )
    plan.end_claim("bump")

    mine.branch("bump")
    mine.write(pinned("7.0.0"))
    mine.sync()
    commit = mine.push()
    mine.sync()
    assert (plan.ready(), len(plan.events("NodeObserved"))) == (["bump"], 1)

    with ThreadPoolExecutor() as pool:
        parked = pool.submit(plan.call, "await_node", "after", timeout=50)
        mine.git("push", "--quiet", "origin", "HEAD:main")
        mine.sync()
    node = plan.node("bump")
    assert (parked.result()["ready"], node["status"], node["origin"]) == (True, "done", "observed")
    assert (node["evidence"]["commit"], node["evidence"]["token"]) == (commit, owner.name)
    theirs.sync()  # a clone from before the bump
    assert plan.node("bump") == node

    theirs.pull()
    theirs.push(pinned("6.0.0"))
    theirs.sync()
    mine.sync()
    late = owner.call("report_landed", repository=API, commit=commit, findings={BUMPED: "holds"})
    assert (late["accepted"], plan.statuses()) == (False, {"bump": "failed", "after": "blocked"})
    assert "no longer" in plan.node("bump")["reason"]

    theirs.push(pinned("7.0.0"))
    theirs.sync()
    plan.complete("after")
    theirs.push(pinned("8.0.0"))
    theirs.sync()
    assert owner.call("get_plan", plan="ship")["done"]


def test_anchors_are_judged_without_a_baseline(team, owner, mine):
    endings = ("-beta", "-RC1", "-1", "-a", ".1", "rc1", ".dev1", "1")
    versions = ["17.0.0", *(f"7.0.0{ending}" for ending in endings)]
    files = {
        "requirements.txt": "".join(f"p{index}=={version}\n" for index, version in enumerate(versions))
        + "capped>=6,<7.0.0\nexact==7.0.0\nnoted==6.0.0  # 7.0.0 is next\n",
        "order.py": "class Order:\n    def lock(self): ...\n",
        "broken.json": "{",
    }
    expected = {
        **{f"requirements.txt#p{index} contains 7.0.0": "ready" for index in range(len(versions))},
        "requirements.txt#capped contains 7.0.0": "ready",
        "requirements.txt#noted contains 7.0.0": "ready",
        "requirements.txt#exact contains 7.0.0": "done",
        "README.md": "done",
        "new.py": "ready",
        "src/app.py#retry": "done",
        "src/app.py#backoff": "ready",
        "src/app.py#retry lacks sleep(": "unknown",
        "order.py#Order.lock lacks sleep(": "done",
        "src/app.py#retry lacks range(": "ready",
        "src/app.py#retyr lacks sleep(": "ready",
        "src/ap.py lacks sleep(": "ready",
        "setup.py is absent": "done",
        "setpu.py is absent": "unknown",
        "order.py#Order.unlcok is absent": "unknown",
        "README.md is absent": "ready",
        "src is absent": "ready",
        "order.py#Order.unlock is absent": "done",
        "order.py#lock is absent": "ready",
        "broken.json#lodash is absent": "unknown",
    }
    plan = WorkedPlan(team, owner, *(landed(holds, f"n{index}") for index, holds in enumerate(expected)))

    mine.push(
        {
            "setup.py": "",
            "order.py": "class Order:\n    def lock(self): sleep(1)\n    def unlock(self): ...\n",
        }
    )
    mine.git("rm", "--quiet", "setup.py")
    mine.push(files)
    mine.sync()

    assert dict(zip(expected, plan.statuses().values(), strict=True)) == expected


def test_what_an_old_team_view_never_had_is_not_removed(team, owner, mine, theirs, make_clone):
    theirs.push({"legacy.py": "OLD = 1\n"})
    plan = WorkedPlan(team, owner, landed("legacy.py is absent"))

    mine.sync()  # it has not fetched since
    assert plan.statuses()["bump"] == "unknown"
    assert "Check the spelling" in plan.node("bump")["reason"]
    theirs.sync()
    assert plan.statuses()["bump"] == "ready"

    theirs.git("rm", "--quiet", "legacy.py")
    theirs.push({"new.py": "NEW = 1\n"})
    make_clone(owner, "--depth=1").sync()  # as in CI, with no history
    assert plan.statuses()["bump"] == "done"


@pytest.mark.parametrize(
    "holds",
    ["../x", "a.py#L1-L3", "a.py contains", "a.py has 7.0.0", "a.py contains " + "x" * 201, "https://a.b/c"],
)
def test_a_bad_anchor_is_refused_with_its_line(owner, holds):
    refused = owner.refusal("save_plan", yaml=plan_text("id: a, kind: task", landed(holds)))

    assert "line 4: holds:" in refused["detail"]


def test_an_edit_or_a_reopening_is_judged_again_even_by_a_recall_with_no_other_news(team, owner, mine):
    plan = WorkedPlan(team, owner, landed("README.md"), AFTER)
    for _ in range(2):
        mine.tool("recall", query="anything")
    assert plan.statuses()["bump"] == "done"

    plan.reopen("bump")
    assert plan.statuses()["bump"] == "unknown"
    mine.tool("recall", query="anything")
    assert plan.statuses()["bump"] == "done"

    assert plan.save_losing_progress(landed("NEWS.md"), AFTER)["reset"] == ["bump"]
    assert plan.statuses()["bump"] == "unknown"
    mine.tool("recall", query="anything")
    assert (plan.statuses()["bump"], owner.call("get_team_view", repository=API)["awaited"]) == ("ready", [])


def test_a_fork_a_reader_and_another_repositorys_token_report_nothing(team, owner, mine, make_clone):
    mine.sync()
    plan = WorkedPlan(team, owner, landed(), f"id: web, kind: task, repository: {WEB}")
    fork = make_clone(owner, url=f"https://github.com/someone/{API.rpartition('/')[2]}")
    fork.git("config", "stoat.repository", API)
    fork.push(pinned("7.0.0"))
    fork.sync()
    commit = mine.git("rev-parse", "HEAD")
    mine.push(pinned("7.0.0"))
    reader, other = team.agent(access="read"), team.agent(repositories=[WEB])
    make_clone(reader).sync()
    report = {"repository": API, "commit": commit, "findings": {BUMPED: "holds"}}

    assert [agent.refusal("report_landed", **report)["status"] for agent in (reader, other)] == [403, 404]
    assert BUMPED not in str([agent.call("get_team_view", repository=WEB) for agent in (reader, other)])
    assert plan.statuses()["bump"] != "done"


def test_a_token_limited_to_the_repository_completes_the_node_and_learns_only_its_anchor(
    team, owner, mine, make_clone
):
    elsewhere = landed("unseen.txt", "unseen-web", repository=WEB)
    plan = WorkedPlan(team, owner, landed(key="unseen-bump", title="Unseen"), elsewhere, slug="unseen-plan")
    limited = team.agent(repositories=[API])
    commit = mine.push(pinned("7.0.0"))
    view = limited.call("report_team_view", repository=API, branch="main", commit=commit)

    assert make_clone(limited).stoat("sync", STOAT_SESSION="ci").returncode == 0

    node = plan.node("unseen-bump")
    assert (view["awaited"], node["status"], node["evidence"]["token"]) == ([BUMPED], "done", limited.name)
    assert limited.refusal("get_plan", plan=plan.slug)["status"] == 404
    reads = [limited.call(operation) for operation in ("list_plans", "next_ready", "status")]
    reads.append(limited.request("POST", "/api/v1/call/get_journal", json={"session": "ci"}).text)
    assert "unseen" not in str([view, reads, limited.events(after=0)]).lower()


def test_a_disputed_team_view_completes_nothing(team, owner, mine):
    mine.record("README.md")
    commit = mine.push(pinned("7.0.0"))
    mine.sync()
    owner.call("dispute_team_view", repository=API, disputes=commit, commit="f" * 40)
    plan = WorkedPlan(team, owner, landed())

    mine.sync()
    reported = owner.call("report_landed", repository=API, commit=commit, findings={BUMPED: "holds"})

    assert (reported["accepted"], owner.call("get_team_view", repository=API)["awaited"]) == (False, [])
    assert plan.statuses()["bump"] == "unknown"
    assert mine.stoat("sync").returncode == 0  # which asks the remote, and so settles the dispute
    assert plan.statuses()["bump"] == "done"


def test_redaction_reaches_the_anchor_that_clients_are_sent(team, owner, mine):
    secret = "zqhjkmnpqrtvwx"
    slug = owner.record("Signing in to staging", body=f"Use {secret}")
    plan = WorkedPlan(
        team, owner, landed(f"README.md contains {secret}"), landed(f"src/app.py lacks {secret}", "b")
    )
    mine.push({"src/app.py": f"{secret} = 1\n"})
    mine.push({"src/app.py": "clean = 1\n"})
    mine.sync()
    plan.claim("bump")

    redact(Administrator(team, "admin"), slug=slug, secret=secret)
    plan.reopen("b")

    assert plan.node("bump")["holds"] == "README.md contains REDACTED"
    with in_team(team.id):
        stored = [*Watch.objects.values(), *Event.objects.values()]
    assert secret not in str([stored, team.snapshots(), owner.call("get_team_view", repository=API)])
    mine.sync()
    assert plan.statuses()["b"] == "unknown"  # and not done, though the file lacks the word REDACTED


def test_a_partial_clone_leaves_the_anchor_to_a_full_one_which_may_know_a_new_name(
    team, owner, mine, make_clone
):
    plan = WorkedPlan(team, owner, landed(), f"id: web, kind: task, repository: {WEB}")
    remote = mine.git("remote", "get-url", "origin").removeprefix("file://")
    mine.git("-C", remote, "config", "uploadpack.allowFilter", "true")
    partial = make_clone(owner, "--filter=blob:none")
    mine.push(pinned("7.0.0"))
    partial.git("fetch", "--quiet")
    partial.sync()
    assert plan.statuses()["bump"] == "unknown"

    fold_repository(team.operator, API, WEB)
    mine.sync()

    assert plan.statuses()["bump"] == "done"


def test_an_idle_sync_reads_nothing_of_plans(team, owner, mine):
    WorkedPlan(team, owner, landed())
    mine.sync()
    mine.sync()
    principal = owner.principal

    with CaptureQueriesContext(connection) as captured:
        view = OPERATIONS["get_team_view"].call(principal, {"repository": API})

    assert (view.awaited, [query for query in captured if "plans_" in query["sql"]]) == ([], [])


def test_a_plan_can_add_a_flag_and_remove_it_again(team, owner, mine):
    plan = WorkedPlan(
        team,
        owner,
        landed("src/app.py#FLAG", "add"),
        landed("src/app.py#FLAG is absent", "drop", needs="add"),
    )
    mine.sync()
    mine.push({"src/app.py": "FLAG = True\n"})
    mine.sync()
    assert plan.statuses() == {"add": "done", "drop": "ready"}

    mine.push({"src/app.py": "OTHER = 1\n"})
    mine.sync()

    assert owner.call("get_plan", plan="ship")["done"]


def test_a_run_reports_by_itself_and_hands_the_landed_commit_on(team, owner, mine, tmp_path):
    plan = WorkedPlan(team, owner, landed("core.txt contains 7.0.0"), AFTER)
    script = """
if node == "bump":
    sh("echo 7.0.0 > core.txt && git add . && git commit -m Bump && git push origin HEAD:main")
    call("report_node", {**held, "note": "Pushed the bump"})
else:
    (shared / "handed").write_text(json.dumps(data["earlier_work"]))
    finish(no_changes=True)
"""
    with running(mine, "ship", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 0, run.output

    commit = mine.git("rev-parse", "origin/main")
    assert (plan.node("bump")["evidence"]["commit"], len(plan.events("NodeClaimed"))) == (commit, 2)
    assert all(text in (tmp_path / "handed").read_text() for text in (commit, "Pushed the bump"))
