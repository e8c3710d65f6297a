"""The GitLab CI recipe of the docs, run in checkouts that are made as GitLab's runner makes them."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from accounts.actions.repositories import add_alias
from tests.support.clones import EDITED, RETRY, Clone
from tests.support.plans import WorkedPlan

REPOSITORY = "code.example.com/acme/apps/api"
JOB_TOKEN = "made-up-job-token"
JOB_REMOTE = f"https://gitlab-ci-token:{JOB_TOKEN}@code.example.com/gitlab/acme/apps/api.git"
DOCS = (Path(__file__).parents[3] / "docs/trust.md").read_text()
RECIPE = yaml.safe_load(re.search(r"```yaml\n(# \.gitlab-ci\.yml.*?)```", DOCS, re.DOTALL)[1])


@pytest.fixture
def mine(team, owner, make_clone, settings):
    settings.GITLAB_URL, settings.EMBEDDING_MODEL = "https://code.example.com/gitlab", "none"
    clone = make_clone(owner, url="git@code.example.com:acme/apps/api.git")
    clone.record(RETRY, slug="retry", title="Retry “gives up”")
    add_alias(team.operator, REPOSITORY, JOB_REMOTE)
    return clone


@pytest.fixture
def run_job(team, mine, tmp_path_factory):
    """Returns the job's exit status and its report."""

    def run(name, access, depth, branch=None, **variables):
        agent = team.agent(access=access, repositories=[REPOSITORY])
        job = Clone(tmp_path_factory.mktemp("build"), agent, tmp_path_factory.mktemp("home"))
        mine.git("push", "--quiet", "--force", "origin", "HEAD:refs/pipelines/1")
        job.git("init", "--quiet")
        job.git("remote", "add", "origin", JOB_REMOTE)
        job.git("config", f"url.{mine.git('remote', 'get-url', 'origin')}.insteadOf", JOB_REMOTE)
        branch = branch if depth else "*"
        branches = [f"+refs/heads/{branch}:refs/remotes/origin/{branch}"] if branch else []
        shallow = [f"--depth={depth}"] if depth else []
        job.git("fetch", "--quiet", *shallow, "origin", "+refs/pipelines/1:refs/pipelines/1", *branches)
        job.git("checkout", "--quiet", "--force", mine.git("rev-parse", "HEAD"))
        done = subprocess.run(
            ["sh", "-ec", "\n".join(RECIPE[name]["script"])],
            cwd=job.folder,
            env=job.environment | variables,
            capture_output=True,
            text=True,
        )
        assert JOB_TOKEN not in done.stdout + done.stderr
        report = job.folder / RECIPE[".stoat"]["artifacts"]["reports"]["codequality"]
        assert report.read_text(), done.stderr
        return done.returncode, json.loads(report.read_text())

    return run


def test_a_merge_request_gets_a_code_quality_report_of_what_it_made_stale(mine, run_job):
    mine.record("README.md", title="Stale on main")
    base = mine.git("rev-parse", "HEAD")
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    target = mine.push({"README.md": "Other\n"})
    mine.git("checkout", "--quiet", "-b", "feature", base)
    mine.commit({"other.txt": "x"})
    assert run_job("stoat-check", "read", 20, **variables) == (0, [])

    mine.commit({"src/app.py": EDITED})
    status, [finding] = run_job("stoat-check", "read", 0, **variables)
    assert (status, finding["check_name"]) == (1, "stoat/stale-memory")
    assert finding["location"] == {"path": "src/app.py", "lines": {"begin": 4}}
    assert finding["severity"] in ("minor", "major")
    assert all(text in finding["description"] for text in ("Retry “gives up”", "stoat confirm retry"))

    mine.commit({"src/app.py": "\n\n" + EDITED})
    mine.switch(target)
    mine.git("merge", "--quiet", "--no-edit", "feature")  # a merged result
    variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = target
    status, [later] = run_job("stoat-check", "read", 2, **variables)
    assert (status, later["location"]["lines"]["begin"]) == (1, 6)
    assert later["fingerprint"] == finding["fingerprint"]


def test_the_default_branchs_job_moves_the_team_view_and_completes_a_landed_node(team, owner, mine, run_job):
    bump = {"id": "bump", "kind": "landed", "repository": REPOSITORY, "holds": "core.txt contains 7.0.0"}
    plan = WorkedPlan(team, owner, bump, "id: core, kind: task, repository: github.com/acme/core")

    for depth, version, status in (0, "6.0.0", "ready"), (1, "7.0.0", "done"):
        mine.commit({"core.txt": version})
        commit = mine.push()
        assert run_job("stoat-sync", "write", depth, "main") == (0, [])
        assert (plan.statuses()["bump"], plan.node("bump")["evidence"]["commit"]) == (status, commit)

    assert JOB_TOKEN not in str([owner.events(after=0), team.snapshots()])


def test_a_report_lists_each_anchor_that_is_gone_or_cannot_be_judged(mine):
    mine.record("src/app.py#greet", "src/app.py#LIMIT", title="Two")
    mine.commit({"a.json": '{"name": 1}'})
    mine.record("a.json#name", title="Unreadable")
    mine.git("rm", "--quiet", "src/app.py")
    mine.write({"a.json": "{"})

    done = mine.stoat("check", "--format", "gitlab")

    report = json.loads(done.stdout)
    assert [finding["location"]["path"] for finding in report] == ["src/app.py"] * 3 + ["a.json"]
    assert {finding["location"]["lines"]["begin"] for finding in report} == {1}
    assert (len({finding["fingerprint"] for finding in report}), report[-1]["severity"]) == (4, "info")
    assert "2 memories have gone stale" in done.stderr
